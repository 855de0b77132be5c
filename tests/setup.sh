#!/bin/sh
# Usage: setup.sh GROUP...
# Installs the packages of those groups of packages.txt that are missing, and says which.
set -euf

list="$(dirname "$0")/packages.txt"

wanted() {
    for group in "$@"; do
        sed -n "s/^$group  *//p" "$list"
    done | tr -s ' ' '\n' | sort -u
}

alternatives() {
    echo "$1" | tr '|' ' '
}

is_installed() {
    for name in $(alternatives "$1"); do
        dpkg-query -W -f '${db:Status-Status}\n' "$name" 2>/dev/null | grep -qx installed && return
    done
    return 1
}

# The first alternative that apt can install, or else the last, for apt to complain about.
choose() {
    for name in $(alternatives "$1"); do
        LC_ALL=C apt-cache policy "$name" 2>/dev/null | grep -q 'Candidate: [0-9]' && break
    done
    echo "$name"
}

apt_get() {
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@"
}

# PostgreSQL's package would make a database and start its server. The tests run their own.
NO_CLUSTER=/etc/postgresql-common/createcluster.d/ptrace-setup.conf
hold_back_postgresql() {
    trap '$sudo rm -f $NO_CLUSTER' EXIT
    trap 'exit 1' HUP INT TERM
    $sudo mkdir -p "${NO_CLUSTER%/*}"
    echo "create_main_cluster = false" | $sudo tee $NO_CLUSTER >/dev/null
}

install_missing() {
    set --
    for package in $missing; do
        set -- "$@" "$(choose "$package")"
    done
    apt_get install -y --no-install-recommends "$@" >/dev/null
}

if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. You need the equivalents of:"
    wanted "$@" | xargs
    exit 0
fi

missing=
for package in $(wanted "$@"); do
    is_installed "$package" || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

sudo=
if [ "$(id -u)" -ne 0 ]; then
    sudo=sudo
    if ! command -v sudo >/dev/null; then
        echo "Missing packages:$missing. There is no sudo here: run 'make setup' as root." >&2
        exit 1
    fi
fi

echo "Installing missing packages:$missing"
case "$missing " in *" postgresql "*) hold_back_postgresql ;; esac
if ! install_missing 2>/dev/null; then
    echo "Updating apt's package lists, and trying again"
    apt_get update
    install_missing
fi
