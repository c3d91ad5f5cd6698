# shellcheck shell=bash disable=SC2154
# What backup programs share. Each defines these, with paths as in_root sees them:
#   create REPOSITORY
#   back_up REPOSITORY NAME DIRECTORY   stores the entry "data" of that directory

prepare_program() {
  unpack "$1"
  # Backups hold the names of owners.
  echo root:x:0:0::/root:/bin/sh >"$root/etc/passwd"
  echo root:x:0: >"$root/etc/group"
}

# Each repository draws a random chunker, so a figure is the mean of five.
measure() {
  local number first second
  cp -a "$input" "$work/data"
  for number in {1..5}; do create "/work/repository$number"; done
  first=$(back_up_day 1)
  logged in_root insert_bytes
  second=$(back_up_day 2)
  "$dedupscan" diff -f json "$work"/day{1,2}.dds >"$work/two-days.json" || : >"$work/two-days.json"
  echo "repository ${first%% *} 3"
  echo "two-days ${second%% *} 5 ${second#* }"
}

# back_up_day DAY: saves a scan too. Prints the mean, least and greatest size of the repositories.
back_up_day() {
  local number
  "$dedupscan" scan -t "$target" --save "$work/day$1.dds" "$work/data" >/dev/null || true
  for number in {1..5}; do
    back_up "/work/repository$number" "day$1" /work
    find "$work/repository$number" -type f -printf '%s\n' | jq -s add
  done >"$work/sizes"
  echo "Sizes after day $1: $(paste -sd ' ' "$work/sizes")" >>"$work/log"
  jq -rs '"\(add / length | round) \(min) \(max)"' "$work/sizes"
}

# One insertion in 2% of the files, and one more for each 16 MiB. Other files keep inode and times.
insert_bytes() {
  PYTHONPATH=/scripts python3 - <<'EOF'
import os, random
from runs import files

seeded = random.Random(1)
for file in files("/work/data"):
    size = os.fstat(file.fileno()).st_size
    for _ in range(int(0.02 + size / (16 << 20) + seeded.random())):
        offset = seeded.randint(0, size)
        with open(file.name, "r+b") as edited:
            edited.seek(offset)
            rest = edited.read()
            edited.seek(offset)
            edited.write(seeded.randbytes(seeded.randint(1, 400)) + rest)
EOF
}

time_case() {
  local backups=() scans=()
  for _ in 1 2 3; do
    rm -rf --one-file-system "$work"
    mkdir "$work"
    create /work/repository
    backups+=("$(microseconds back_up /work/repository day1 /input)")
    scans+=("$(microseconds "$dedupscan" scan -t "$target" "$input")")
  done
  awk -v name="${input##*/} $target" -v backup="$(median "${backups[@]}")" \
    -v scan="$(median "${scans[@]}")" 'BEGIN {
      printf "%s: backup %.2f s, scan %.2f s, %.2f times as fast\n",
        name, backup / 1e6, scan / 1e6, backup / scan
    }'
}

# microseconds COMMAND...: caches $input first, since Borg drops what it reads from the cache.
microseconds() {
  local start
  find "$input" -type f -exec cat {} + >/dev/null
  start=${EPOCHREALTIME/./}
  "$@" >/dev/null
  echo $((${EPOCHREALTIME/./} - start))
}

median() {
  printf '%s\n' "$@" | sort -n | sed -n "$((($# + 1) / 2))p"
}
