#!/bin/sh
# Usage: kernel.sh SERIES FOLDER
# Fetches Debian's newest kernel of a series, such as 6.1, without installing it. FOLDER gets
# vmlinuz and, numbered in the order in which they load, the modules that a guest needs.
set -eu

series=$1 folder=$2
modules="virtio_ring virtio virtio_pci_legacy_dev virtio_pci_modern_dev virtio_pci virtio_blk
    netfs fscache 9pnet 9pnet_virtio 9p"
[ ! -e "$folder/vmlinuz" ] || exit 0

package=$(apt-cache search --names-only "^linux-image-${series}[.][0-9]+(-[0-9]+|[+]deb[0-9]+)-amd64$" |
    cut -d' ' -f1 | sort -V | tail -1)
if [ -z "$package" ]; then
    echo "apt knows no Linux $series for amd64. Debian 12 has it, after apt-get update." >&2
    exit 1
fi

echo "Fetching $package"
rm -rf "$folder"
mkdir -p "$folder/modules" "$folder/package"
cd "$folder/package"
apt-get -qq -o APT::Sandbox::User=root download "$package"
dpkg-deb --fsys-tarfile ./*.deb | tar -x --wildcards './boot/vmlinuz-*' '*/drivers/virtio/*' \
    '*/virtio_blk.ko*' '*/kernel/fs/*' '*/net/9p/*'
order=10
for module in $modules; do
    order=$((order + 1))
    file=$(find . -name "$module.ko*")
    [ -z "$file" ] || xz -dcf "$file" >"../modules/$order-$module.ko"
done
mv boot/vmlinuz-* ../vmlinuz
cd ..
rm -r package
