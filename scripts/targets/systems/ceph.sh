# shellcheck shell=bash disable=SC2034,SC2154
# One monitor and one BlueStore OSD on a file. Files are cut into objects of 4 MiB, as by RBD.

readonly KEYS='compression block-size'

prepare() {
  unpack ceph-mon ceph-osd python3-rados iproute2
}

version() {
  in_root ceph-osd --version | awk '{ print "Ceph", $3 }'
}

cases() {
  echo ceph ceph:compression={lz4,zstd:1,deflate:5,off} ceph:block-size=8k{,\,compression=lz4}
}

measure() {
  local codec mode=force rules
  codec=$(setting compression snappy)
  case $codec in
    snappy | lz4) ;;
    zstd | zstd:1) codec=zstd ;;
    deflate:5) codec=zlib ;;
    off) codec=snappy mode=none ;;
    *) die 2 "Ceph's codecs are snappy, lz4, zstd:1, deflate:5 and off, not $codec." ;;
  esac
  case $(setting block-size 64k) in
    64k) rules=ssd ;;
    8k) rules=hdd ;;
    *) die 2 "Ceph's block-size is 64k on SSD and 8k on HDD." ;;
  esac
  cat >"$work/ceph.conf" <<EOF
[global]
fsid = $(</proc/sys/kernel/random/uuid)
mon_host = v2:127.0.0.1:3300
public_addr = 127.0.0.1
auth_cluster_required = none
auth_service_required = none
auth_client_required = none
run_dir = /work
log_file = /work/\$name.log
mon_cluster_log_to_file = false
mon_data = /work/mon
mon_data_avail_crit = 0
osd_data = /work/osd
osd_pool_default_size = 1
osd_pool_default_pg_autoscale_mode = off
osd_crush_chooseleaf_type = 0
# The default scheduler first runs a benchmark.
osd_op_queue = wpq
bluestore_block_size = $(disk_bytes 4)
bluestore_debug_enforce_settings = $rules
bluestore_compression_mode = $mode
bluestore_compression_algorithm = $codec
EOF
  logged in_root store
  echo "data $(jq .allocated "$work/statfs.json") 0.5"
}

store() {
  export CEPH_CONF=/work/ceph.conf
  local uuid
  uuid=$(</proc/sys/kernel/random/uuid)
  ip link set lo up
  mkdir /work/mon /work/osd
  ceph-mon -i a --mkfs
  ceph-mon -i a
  timeout 120 ceph osd new "$uuid"
  ceph-osd -i 0 --mkfs --osd-uuid "$uuid"
  ceph-osd -i 0
  timeout 120 ceph osd pool create data 1
  PYTHONPATH=/scripts python3 - <<'EOF'
import rados
from runs import files, pieces

OBJECT = 4 << 20
with rados.Rados(conffile="", conf={"rados_osd_op_timeout": "120"}) as cluster:
    with cluster.open_ioctx("data") as pool:
        for number, file in enumerate(files("/input/data")):
            for offset, data in pieces(file, OBJECT):
                pool.write(f"{number}.{offset // OBJECT}", data, offset % OBJECT)
EOF
  ceph daemon osd.0 dump_pool_statfs 1 | tee /work/statfs.json
}
