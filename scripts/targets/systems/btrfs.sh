# shellcheck shell=bash disable=SC2034,SC2154
# The host kernel's Btrfs on a loop device, measured with compsize.

readonly KEYS='compress-force max_inline'

prepare() {
  unpack btrfs-progs btrfs-compsize mount
}

version() {
  echo "Btrfs of Linux $(uname -r | cut -d. -f1,2)"
}

cases() {
  echo btrfs:compress-force={zstd:3,zstd:1,zlib:3,no}
}

measure() {
  local limit
  limit=$(find "$input" -type f -size +0 -printf '%S\n' |
    awk '$1 < 1 { sparse = 1 } END { print sparse ? 1 : 0.5 }')
  truncate -s "$(disk_bytes 1)" "$work/disk"
  logged in_root store \
    "compress-force=$(setting compress-force zstd:3),max_inline=$(setting max_inline 2k)"
  awk -v limit="$limit" '$1 == "TOTAL" { real = $3 } END { print "data", real, limit }' "$work/log"
}

# store MOUNT_OPTIONS
store() {
  mkdir /work/mnt
  mkfs.btrfs --quiet --sectorsize 4096 /work/disk
  # A commit in the middle of a file would start new extents there.
  mount -o "loop,commit=300,$1" /work/disk /work/mnt
  PYTHONPATH=/scripts python3 - <<'EOF'
import os
from runs import files, pieces

for number, file in enumerate(files("/input/data")):
    with open(f"/work/mnt/{number}", "wb") as copy:
        for offset, data in pieces(file, 1 << 20):
            os.pwrite(copy.fileno(), data, offset)
        copy.truncate(os.fstat(file.fileno()).st_size)
EOF
  sync --file-system /work/mnt
  compsize --bytes /work/mnt
  umount /work/mnt
}
