#!/bin/sh
# Usage: arm64.sh FOLDER [NAME...]
# Cross-compiles into FOLDER, and runs the unit tests and tests/cli (or its test_NAME.py) under
# qemu-user. That has no perf events, so the tests that trace are skipped.
set -eu

mkdir -p "$1/emulated/tests/unit"
build=$(cd "$1" && pwd)
shift
root=$build/sysroot triplet=aarch64-linux-gnu

if [ ! -e "$root/complete" ] || [ -n "$(find tests/packages.txt -newer "$root/complete")" ]; then
    rm -rf "$root"
    tests/builds/sysroot.sh arm64 "$root"
    touch "$root/complete"
fi

# The compiler has a C library of its own, which must not mix with the sysroot's.
export PLUGIN_CC="$triplet-gcc --sysroot=$root -B$root/usr/lib/$triplet \
-isystem $root/usr/include/$triplet -isystem $root/usr/include"
EMULATOR="$(command -v qemu-aarch64) -L $root"
export EMULATOR
PKG_CONFIG_SYSROOT_DIR=$root PKG_CONFIG_LIBDIR=$root/usr/lib/$triplet/pkgconfig:$root/usr/share/pkgconfig \
    make BUILD="$build" CC="$PLUGIN_CC" CFLAGS=-O1 WERROR=1 test-programs "$build/ptrace.1"

for program in "$build/ptrace" "$build"/tests/unit/*_test; do
    wrapper=$build/emulated/${program#"$build"/}
    printf '#!/bin/sh\nexec %s %s "$@"\n' "$EMULATOR" "$program" >"$wrapper"
    chmod +x "$wrapper"
done

for name in "$@"; do
    set -- "$@" "tests/cli/test_$name.py"
    shift
done
[ $# -gt 0 ] || set -- tests/unit tests/cli
PTRACE=$build/emulated/ptrace "$PYTHON" -m pytest -q -n auto "$@"
