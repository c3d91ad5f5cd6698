# shellcheck shell=bash disable=SC2154
# Runs a function under Debian's kernel in QEMU, with the files that in_root sees and no network.

# prepare_guest PACKAGE...
prepare_guest() {
  unpack qemu-system-x86 linux-image-amd64 busybox-static kmod mount "$@"
  logged in_root make_initramfs
}

guest_kernel() {
  ls "$root/usr/lib/modules"
}

make_initramfs() {
  local kernel
  kernel=$(ls /usr/lib/modules)
  depmod "$kernel"
  mkdir -p /work/initramfs/host
  cd /work/initramfs || return
  cp /usr/bin/busybox .
  # Kernel threads open files from outside the chroot.
  ln -s host/work work
  cat >init <<'EOF'
#!/busybox sh
for module in /*.ko*; do /busybox insmod "$module"; done
/busybox mount -t 9p -o trans=virtio,msize=512000,cache=loose root /host
/busybox mount -t 9p -o trans=virtio,msize=512000 work /host/work
/busybox mount -t devtmpfs dev /host/dev
/busybox mount -t proc proc /host/proc
/busybox mount -t sysfs sys /host/sys
/busybox mount -t tmpfs run /host/run
PATH=/usr/sbin:/usr/bin /busybox chroot /host bash /work/job && /busybox touch /host/work/done
/busybox poweroff -f
EOF
  chmod +x init
  # Numbered, so that they load in order.
  modprobe -S "$kernel" --show-depends -a 9pnet_virtio 9p virtio_blk |
    awk '$1 == "insmod" && !seen[$2]++ { print 10 + n++, $2 }' |
    while read -r number module; do cp "$module" "$number-${module##*/}"; done
  find . | busybox cpio -o -H newc >/boot/initramfs
}

# in_guest FUNCTION ARGUMENT...: it may call the two writers below. Any $work/disk is /dev/vda.
in_guest() {
  local disk=()
  [[ ! -e $work/disk ]] || disk=(-drive 'file=/work/disk,format=raw,if=virtio,cache=unsafe')
  if [[ -d $input ]]; then
    tar -c --sparse --sort=name -f "$work/tree.tar" -C "$input" .
  else
    in_root python3 /scripts/runs.py /input/data >"$work/runs"
  fi
  { declare -f write_tree write_volume && job "$@"; } >"$work/job"
  # Emulation takes seconds, while nested KVM can hang without a word.
  # Without no_timer_check, the kernel may panic on a busy host.
  logged in_root qemu-system-x86_64 -nodefaults -nic none -display none -serial stdio -no-reboot \
    -accel tcg -m 2G "${disk[@]}" -kernel "/boot/vmlinuz-$(guest_kernel)" \
    -initrd /boot/initramfs -append 'console=ttyS0 quiet panic=-1 no_timer_check' \
    -virtfs local,path=/,mount_tag=root,security_model=none,multidevs=remap,readonly=on \
    -virtfs local,path=/work,mount_tag=work,security_model=none </dev/null
  logged test -e "$work/done"
}

# write_tree DIRECTORY
write_tree() {
  tar -x -b 2048 --numeric-owner --warning=no-timestamp -f /work/tree.tar -C "$1"
}

# write_volume FILE [direct]: in order and without the holes. It flushes only at the end, since
# each flush makes VDO pack worse. dd's direct writes would flush after every run.
write_volume() {
  python3 - "$@" <<'EOF'
import mmap, os, sys

direct = os.O_DIRECT if "direct" in sys.argv[2:] else 0
source = os.open("/input/data", os.O_RDONLY)
volume = os.open(sys.argv[1], os.O_WRONLY | direct)
aligned = memoryview(mmap.mmap(-1, 1 << 20))
for line in open("/work/runs"):
    start, end = map(int, line.split())
    for offset in range(start, end, len(aligned)):
        data = os.pread(source, min(end - offset, len(aligned)), offset)
        if direct:
            data += bytes(-len(data) % 4096)
        aligned[: len(data)] = data
        os.pwrite(volume, aligned[: len(data)], offset)
os.fdatasync(volume)
EOF
}
