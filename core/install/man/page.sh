#!/bin/sh
# Usage: page.sh VERSION [EMULATOR...] PTRACE
# Writes the man page. Its reference is the binary's own --help, if the binary can run here.
set -eu
unset PTRACE_PATH

here=$(dirname "$0") version=$1
shift

# What --help says of each command in the overview, after a line "@ COMMAND".
helps() {
    "$@" --help | sed -n 's/^  \([a-z][a-z-]*\( [a-z][a-z-]*\)\{0,1\}\)\( [A-Z.]*\)\{0,1\}\(  .*\)\{0,1\}$/\1/p' |
        while read -r command; do
            echo "@ $command"
            # shellcheck disable=SC2086 # a command may be two words
            "$@" $command --help
        done
    echo @
    "$@" scripts
}

sed "s/@VERSION@/$version/; /^@REFERENCE@/,\$d" "$here/ptrace.1.in"
# Only its output tells: a shell that cannot execute a file tries it as a script.
if "$@" --version 2>/dev/null | grep -q '^ptrace '; then
    text=$(helps "$@")
    printf '%s\n' "$text" | awk -f "$here/reference.awk"
else
    echo "ptrace cannot run here, so its man page lacks the commands. Set EMULATOR to add them." >&2
fi
sed '1,/^@REFERENCE@/d' "$here/ptrace.1.in"
