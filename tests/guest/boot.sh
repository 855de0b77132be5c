#!/bin/sh
# Usage: boot.sh SERIES SCRIPT [ARGUMENT...]
# Runs a shell script as root in an emulated Debian kernel (6.1 or 6.12), and passes on its output
# and status. The guest has ptrace, perf, trace-cmd, busybox, the workloads, /dev/disk-scratch and no
# network. What it writes to /mnt lands in build/guest/SERIES/out.
set -eu

here=$(dirname "$(realpath "$0")")
project=${here%/tests/guest}
folder=$project/build/guest/$1 script=$2
root=$folder/root
"$project/tests/setup.sh" guest
"$here/kernel.sh" "$1" "$folder/kernel"
shift 2

add_programs() {
    destination=$root$1
    shift
    mkdir -p "$destination"
    cp -L "$@" "$destination"
    ldd "$@" 2>/dev/null | grep -o '/[^ ]* (' | cut -d' ' -f1 | sort -u |
        xargs -r cp -L --parents -t "$root"
}

rm -rf "$root"
mkdir -p "$folder/out"
(cd "$project/tests" && "${PYTHON:-/usr/bin/python3}" -B -m support.workloads)
add_programs /bin "$(command -v busybox)"
add_programs /usr/bin "${PTRACE:-$project/build/ptrace}" /usr/bin/perf /usr/bin/trace-cmd /usr/bin/setpriv
# ptrace loads it only when it counts, so ldd does not list it.
add_programs /usr/lib /usr/lib/x86_64-linux-gnu/libbpf.so.1
add_programs /opt/work/bin "$project"/build/workloads/*
cp -r "$here" "$root/guest"
cp -r "$folder/kernel/modules" "$root/modules"
cp "$here/init.sh" "$root/init"
cp "$script" "$root/script"
printf '%s\n' "$@" >"$root/arguments"
(cd "$root" && find . | cpio -o -H newc -R 0:0 --quiet) >"$folder/initrd"
truncate -s 16M "$folder/disk"
rm -rf "$root" "$folder/out/status"

nice timeout --foreground "${GUEST_TIMEOUT:-900}" qemu-system-x86_64 -accel tcg -smp 4 -m 1536 \
    -nic none -display none -monitor none -no-reboot \
    -serial "file:$folder/console.log" -serial stdio \
    -kernel "$folder/kernel/vmlinuz" -initrd "$folder/initrd" \
    -append "console=ttyS0 quiet panic=-1 tsc=reliable cryptomgr.notests" \
    -drive "file=$folder/disk,format=raw,if=virtio" \
    -virtfs "local,path=$folder/out,mount_tag=out,security_model=none" </dev/null || true
rm "$folder/initrd" "$folder/disk"
if [ ! -s "$folder/out/status" ]; then
    echo "The guest stopped before its script did; see $folder/console.log" >&2
    exit 1
fi
exit "$(cat "$folder/out/status")"
