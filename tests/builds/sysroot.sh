#!/bin/sh
# Usage: sysroot.sh ARCHITECTURE FOLDER
# Unpacks another architecture's builds of the libraries in packages.txt into FOLDER. apt keeps its
# state in there too, so the machine's own packages are not touched.
set -eu

mkdir -p "$2/apt/lists/partial" "$2/apt/archives/partial"
architecture=$1 root=$(cd "$2" && pwd)
libraries=$(sed -n 's/^build  *//p' "$(dirname "$0")/../packages.txt" | tr ' ' '\n' | grep -e '-dev$')

private_apt() {
    apt-get -qq -o Dir::State="$root/apt" -o Dir::State::status="$root/apt/status" \
        -o Dir::Cache="$root/apt" -o APT::Sandbox::User="$(id -un)" \
        -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" "$@"
}

: >"$root/apt/status"
private_apt update
# shellcheck disable=SC2086 # one word a package
private_apt install --download-only -y --no-install-recommends $libraries libcmocka-dev libstdc++6
for package in "$root"/apt/archives/*.deb; do
    dpkg-deb -x "$package" "$root"
done
rm -rf "$root/apt"

# An absolute link would lead to this machine's libraries.
find "$root" -type l -lname '/*' | while read -r link; do
    ln -sfnr "$root$(readlink "$link")" "$link"
done
# Newer releases keep everything in /usr, and leave this link to a package that is not needed here.
[ -e "$root/lib" ] || ln -s usr/lib "$root/lib"
