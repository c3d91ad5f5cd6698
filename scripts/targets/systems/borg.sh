# shellcheck shell=bash disable=SC2034,SC2154
# Borg 1, with repositories in local folders.

# shellcheck source=scripts/targets/backups.sh
. "$scripts/backups.sh"

readonly KEYS='compression encryption'

prepare() {
  prepare_program borgbackup
}

version() {
  in_root borg --version | sed s/borg/Borg/
}

cases() {
  echo borg
  [[ $input == */sparse.img ]] || echo borg:compression={none,zstd-3}
}

create() {
  run_borg / init --encryption "$(setting encryption repokey)" "$1"
}

back_up() {
  run_borg "$3" create --compression "$(setting compression lz4 | tr - ,)" "$1::$2" data
}

# run_borg DIRECTORY ARGUMENT...
run_borg() {
  logged in_root env -C "$1" HOME=/work BORG_PASSPHRASE=scratch borg "${@:2}"
}
