# shellcheck shell=bash disable=SC2034,SC2154
# dm-vdo in a guest. A file is written as the volume. A tree goes onto ext4 and has no limit, since
# its figure depends on when the file system flushes.

readonly KEYS='compression dedup'

prepare() {
  prepare_guest vdo e2fsprogs util-linux
}

version() {
  echo "dm-vdo of Linux $(guest_kernel | grep -o '^[0-9.]*')"
}

cases() {
  echo vdo vdo:compression=off
  [[ -d $input ]] || echo vdo:dedup=off
}

measure() {
  local limit=2
  [[ ! -d $input ]] || limit=
  truncate -s "$(disk_bytes 5)" "$work/disk"
  in_guest store "$(disk_bytes 1)" "$(setting compression on)" "$(setting dedup on)"
  [[ $(statistic dedupeAdviceTimeouts) == 0 ]] ||
    die 1 "VDO's index timed out and missed duplicates; try again on a less busy machine."
  echo "data $(($(statistic dataBlocksUsed) * 4096)) $limit"
}

statistic() {
  grep -oP "\b$1 : \K\d+" "$work/log"
}

# store LOGICAL_BYTES COMPRESSION DEDUP
store() {
  local volume=/dev/mapper/vdo blocks
  modprobe -a dm-vdo ext4 crc32c_generic
  blocks=$(($(blockdev --getsize64 /dev/vda) / 4096))
  vdoformat --logical-size="$(($1 / 1024))K" --slab-bits=15 /dev/vda
  dmsetup create vdo --noudevsync --table \
    "0 $(($1 / 512)) vdo V4 /dev/vda $blocks 4096 32768 16380 compression $2 deduplication $3"
  dmsetup mknodes
  while [[ $(dmsetup status vdo) == *opening* ]]; do sleep 0.2; done
  if [[ -d /input/data ]]; then
    mkfs.ext4 -q -E nodiscard,lazy_itable_init=1,lazy_journal_init=1 "$volume"
    mount -o noinit_itable "$volume" /mnt
    write_tree /mnt
    sync --file-system /mnt
    fstrim /mnt
    umount /mnt
  else
    write_volume "$volume" direct
  fi
  dmsetup status vdo
  dmsetup message vdo 0 stats
}
