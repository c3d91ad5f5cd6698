# shellcheck shell=bash disable=SC2034,SC2154
# OpenZFS as a kernel module in a guest, on files. zdb reads the exported pool.

readonly KEYS='recordsize volblocksize compression dedup ashift layout width'

prepare() {
  prepare_guest linux-headers-amd64 diffutils gcc libc6-dev make \
    {zfs-dkms,zfsutils-linux,lib{nvpair3,uutil3,zfs7,zpool7}linux}/"$SUITE-backports"
  echo "Building the ZFS module, which takes some minutes." >&2
  logged in_root build_module "$(guest_kernel)"
}

build_module() {
  local headers=/usr/src/linux-headers-$1
  # Debug information is slow to build, and needs more tools.
  sed -i /CONFIG_DEBUG_INFO/d "$headers/include/config/auto.conf"
  cd /usr/src/zfs-* || return
  nice ./configure --with-config=kernel --disable-dependency-tracking \
    --with-linux="${headers%-amd64}-common" --with-linux-obj="$headers"
  nice make -C module -j "$(nproc)"
  cp module/{spl,zfs}.ko "/usr/lib/modules/$1"
  depmod "$1"
  rm -r /usr/src/*
}

version() {
  in_root modinfo -k "$(guest_kernel)" -F version zfs | sed 's/-.*//; s/^/OpenZFS /'
}

cases() {
  if [[ -d $input ]]; then
    echo zfs zfs:recordsize={16k,1m} zfs:ashift=9 zfs:dedup=on zfs:layout=mirror \
      zfs:layout=raidz1,width=3 zfs:layout=raidz2,width=6 \
      zfs:compression={zstd,zstd\,dedup=on,gzip-6,off}
  else
    echo zfs zfs:compression=off zfs:volblocksize=16k{,\,dedup=on,\,compression=off}
  fi
}

measure() {
  local layout width copies=1 disk
  [[ -f $input || -z $(setting volblocksize) ]] || die 2 "volblocksize needs a file, not a tree."
  layout=$(setting layout stripe)
  width=$(setting width 1)
  if [[ $layout == mirror ]]; then
    width=$(setting width 2)
    copies=$width
  fi
  mkdir "$work/disks"
  for disk in $(seq "$width"); do
    truncate -s "$(disk_bytes 3)" "$work/disks/$disk"
  done
  in_guest store "${layout#stripe}" "$(setting volblocksize)" -o ashift="$(setting ashift 12)" \
    -O recordsize="$(setting recordsize 128k)" -O compression="$(setting compression lz4)" \
    -O dedup="$(setting dedup off)"
  logged in_root zdb -e -p /work/disks -P -bbb pool
  figures "$copies"
  if [[ $(setting dedup) == on ]]; then
    logged in_root zdb -e -p /work/disks -P -DD pool
    # An entry can be in both the table and its log, so the totals of -DD may count it twice.
    in_root zdb -e -p /work/disks -DDDDD pool | grep -oP 'cksum=\S+' | sort -u |
      awk 'END { print "entries", NR, 0.1 }'
  fi
}

# figures COPIES: zdb counts every reference to a deduplicated block, but one side of a mirror.
figures() {
  local limit=0.7
  [[ ! $(setting compression lz4) =~ ^(lz4|on|off)$ ]] || limit=0.1
  awk -v copies="$1" -v limit="$limit" '
    /bp allocated:/ { all = $3 * copies }
    /bp deduped:/ { deduped = $3 * copies }
    /L0 (ZFS plain file|zvol object)$/ { data += $4 * copies }
    END {
      printf "data %.0f %s\n", data - deduped, limit
      printf "metadata %.0f 25\nraw %.0f 2\n", all - data, all - deduped
    }' "$work/log"
}

# store LAYOUT VOLBLOCKSIZE ZPOOL_OPTION...
store() {
  local size
  size=$(stat -c %s /input/data)
  modprobe zfs
  zpool create -o cachefile=none -m /run/pool "${@:3}" pool ${1:+"$1"} /work/disks/*
  if [[ $2 ]]; then
    zfs create -s -V "$size" -b "$2" -o volmode=dev pool/volume
    until [[ -b /dev/zd0 ]]; do sleep 0.2; done
    write_volume /dev/zd0
  elif [[ -d /input/data ]]; then
    write_tree /run/pool
  else
    truncate -s "$size" /run/pool/file
    write_volume /run/pool/file
  fi
  zpool export pool
}
