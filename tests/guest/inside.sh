# shellcheck shell=dash
# Usage, in a guest: inside.sh [NAME...]
# Runs the named cases, or all. The name "recordings" stands for recordings.sh.

run_case() {
    mkdir -m 777 "/tmp/$1"
    (cd "/tmp/$1" && timeout 600 sh -ec ". /guest/expect.sh; . $2") >/tmp/log 2>&1
}

show_failure() {
    cat /tmp/log
    find "/tmp/$1" -type f ! -name '*.data' -exec head -v -n 8 {} +
}

if [ $# = 0 ]; then
    for file in /guest/cases/*.sh; do
        set -- "$@" "$(basename "$file" .sh)"
    done
    set -- "$@" recordings
fi
for name in "$@"; do
    file=/guest/cases/$name.sh start=$(date +%s) verdict=passed
    [ "$name" != recordings ] || file=/guest/recordings.sh
    run_case "$name" "$file" || verdict=FAILED
    echo "$verdict $name on $(uname -r), $(($(date +%s) - start)) s"
    [ $verdict = passed ] || show_failure "$name" | cut -c-200 | sed 's/^/    /'
done
