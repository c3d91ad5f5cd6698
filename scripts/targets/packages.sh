# shellcheck shell=bash disable=SC2154
# Unpacks Debian packages into $root, a folder of the cache, and runs programs from there.

readonly SUITE=trixie
readonly KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg

debian_mirror() {
  # shellcheck disable=SC2016
  apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p | grep . ||
    die 1 "apt knows no Debian mirror; run apt-get update, or set DEBIAN_MIRROR."
}

# unpack PACKAGE...: with all that they depend on. No package's scripts are run.
unpack() {
  local apt=$work/apt mirror suite package
  [[ -f $KEYRING ]] || die 1 "$KEYRING is missing; install debian-archive-keyring."
  mirror=${DEBIAN_MIRROR:-$(debian_mirror)}
  mkdir -p "$apt"/{lists,archives}/partial "$apt/empty"
  touch "$apt/status"
  for suite in "$SUITE" "$SUITE-backports"; do
    echo "deb [signed-by=$KEYRING] $mirror $suite main contrib"
  done >"$apt/sources.list"
  # The host's settings stay, for its proxy, but not its hooks.
  printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >"$apt/apt.conf"
  local options=(-qq -c "$apt/apt.conf" -o Dir::State="$apt" -o Dir::State::status="$apt/status"
    -o Dir::Cache="$apt" -o Dir::Etc::SourceList="$apt/sources.list"
    -o Dir::Etc::SourceParts="$apt/empty" -o APT::Sandbox::User=root)
  logged apt-get "${options[@]}" update --error-on=any
  logged apt-get "${options[@]}" install --download-only --no-install-recommends \
    base-files bash coreutils dash findutils gawk grep python3 sed tar "$@"
  for package in "$apt"/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$root"
  done
  ln -s gawk "$root/usr/bin/awk"
  mkdir -p "$root"/{input,mnt,scripts,work}
  rm -r "$apt"
}

# job FUNCTION ARGUMENT...: prints a script that makes that call.
job() {
  echo 'set -euo pipefail'
  declare -f "$1"
  echo "${*@Q}"
}

# in_root COMMAND...: a program of $root, or a function that calls no other. It sees $work as /work,
# this folder as /scripts and any $input as /input/data. It has no network, and its mounts and
# processes end with it.
in_root() {
  if declare -F "$1" >/dev/null; then set -- bash -c "$(job "$@")"; fi
  # shellcheck disable=SC2016
  unshare --mount --net --pid --fork --kill-child sh -ec '
    root=$1 work=$2 scripts=$3 input=$4
    shift 4
    mount --rbind /dev "$root/dev"
    mount -t proc proc "$root/proc"
    mount -t sysfs -o ro sysfs "$root/sys"
    mount --bind "$work" "$root/work"
    mount --bind -o ro "$scripts" "$root/scripts"
    if [ -n "$input" ]; then
      mount -t tmpfs tmpfs "$root/input"
      if [ -d "$input" ]; then mkdir "$root/input/data"; else touch "$root/input/data"; fi
      mount --bind -o ro "$input" "$root/input/data"
    fi
    exec chroot "$root" env -i PATH=/usr/sbin:/usr/bin LC_ALL=C "$@"
  ' sh "$root" "$work" "$scripts" "${input-}" "$@"
}
