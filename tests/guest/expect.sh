# shellcheck shell=dash
# What a case may call. It runs under `set -e` in an empty folder, and undoes what would harm others.

fail() {
    echo "$*"
    exit 1
}

# expect WHAT EXPECTED FOUND
expect() {
    [ "$2" = "$3" ] || fail "$1: expected '$2', found '$3'"
}

# expect_between WHAT LEAST MOST FOUND
expect_between() {
    [ $(($2 <= $4 && $4 <= $3)) = 1 ] || fail "$1: expected $2 to $3, found $4"
}

# expect_lines COUNT PATTERN FILE
expect_lines() {
    expect "lines of $3 that match '$2'" "$1" "$(grep -cE -- "$2" "$3")"
}

# expect_text PATTERN FILE
expect_text() {
    grep -qE -- "$1" "$2" || fail "$2 lacks '$1'"
}

# cell FILE KEY COLUMN: from a CSV table without quotes, in the first row that has a cell KEY.
cell() {
    tr -d '\r' <"$1" | awk -F, -v key="$2" -v column="$3" '
        { for (i = 1; i <= NF; i++) if ($i == column) at = i }
        at { for (i = 1; i <= NF; i++) if ($i == key) { print $at; exit } }'
}

# truth FILE PATTERN KEY: from the workload's truth line that matches.
truth() {
    sed -n "/^truth .*$2/s/.* $3=\([^ ]*\).*/\1/p" "$1"
}

# set_sysctl NAME VALUE
set_sysctl() {
    echo "$2" >"/proc/sys/kernel/$1"
}

unprivileged() {
    /usr/bin/setpriv --reuid 1000 --regid 1000 --clear-groups "$@"
}
