#!/bin/busybox sh
# shellcheck shell=dash
# A guest's first process: mounts what tracing needs, runs /script, and powers off.
/bin/busybox --install -s /bin
export PATH=/usr/bin:/bin:/opt/work/bin HOME=/root
mkdir -p /proc /sys /dev /mnt /root /tmp
chmod 1777 /tmp
chmod 755 /
mount -t proc none /proc
mount -t sysfs none /sys
mount -t devtmpfs none /dev
mount -t debugfs none /sys/kernel/debug
mount -t tracefs none /sys/kernel/tracing
mount -t cgroup2 none /sys/fs/cgroup
hostname guest
for module in /modules/*; do
    insmod "$module"
done
ln -s vda /dev/disk-scratch
mount -t 9p -o trans=virtio,version=9p2000.L,msize=512000 out /mnt || poweroff -f

set --
while IFS= read -r argument; do
    [ -z "$argument" ] || set -- "$@" "$argument"
done </arguments
cd /tmp || poweroff -f
{
    sh /script "$@" </dev/null 2>&1
    echo $? >/mnt/status
} | {
    stty -opost <&3
    cat >&3
    stty opost <&3 # waits until all is sent
} 3<>/dev/ttyS1
sync
poweroff -f
