#!/bin/sh
# Usage: run.sh [NAME...]
# Runs cases in a guest of each kernel in $KERNELS, and gathers the recordings that they made.
set -eu

here=$(dirname "$(realpath "$0")")
guests=${here%/tests/guest}/build/guest

# Leaves a folder like those of tests/recordings.
finish_recordings() (
    cd "$1"
    export PYTHONPATH="$here/.."
    "${PYTHON:-/usr/bin/python3}" -B "$here/checks.py" >checks.txt || exit
    "${PYTHON:-/usr/bin/python3}" "$here/../recordings/trim_kallsyms.py" ./[!f]*.data futex.data \
        fmt-pipe.data fmt-threads.data/* ref/* <kallsyms >trimmed || exit
    mv trimmed kallsyms
    find ref -name '*.txt' -size +32k -exec zstd -q --rm -12 {} +
    chmod -R a+rX .
)

mkdir -p "$guests"
log=$guests/log
: >"$log"
for series in ${KERNELS:-6.1 6.12}; do
    made=$guests/$series/out/recordings
    rm -rf "$made"
    {
        "$here/boot.sh" "$series" "$here/inside.sh" "$@" || echo "FAILED to run Linux $series"
        if [ -e "$made/modules" ]; then
            if finish_recordings "$made"; then
                mkdir -p "$guests/recordings"
                rm -rf "${guests:?}/recordings/$series"
                mv "$made" "$guests/recordings/$series"
            else
                echo "FAILED to check the recordings of Linux $series"
            fi
        fi
    } | tee -a "$log"
done
passed=$(grep -c '^passed' "$log" || true) failed=$(grep -c '^FAILED' "$log" || true)
echo "$passed passed, $failed failed"
[ "$failed" = 0 ]
