# shellcheck shell=bash disable=SC2034,SC2154
# restic, with repositories in local folders.

# shellcheck source=scripts/targets/backups.sh
. "$scripts/backups.sh"

readonly KEYS=compression

prepare() {
  prepare_program restic
}

version() {
  in_root restic version | cut -d ' ' -f 1,2
}

cases() {
  echo restic
  [[ $input == */sparse.img ]] || echo restic:compression={off,max}
}

create() {
  run_restic / -r "$1" init
}

back_up() {
  run_restic "$3" -r "$1" backup --tag "$2" data
}

# run_restic DIRECTORY ARGUMENT...
run_restic() {
  logged in_root env -C "$1" HOME=/work TMPDIR=/work RESTIC_PASSWORD=scratch \
    restic --compression "$(setting compression auto)" "${@:2}"
}
