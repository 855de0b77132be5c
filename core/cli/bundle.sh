#!/bin/sh
# bundle.sh PLUGIN_SYMBOL... -- FILE...
# Writes the C source that lists the bundled plugins and embeds the files.
set -eu

echo '#include "base/embedded.h"'
echo '#include "host/bundled.h"'

plugins=
while [ "$1" != -- ]; do
    echo "extern const pt_plugin $1;"
    plugins="$plugins&$1, "
    shift
done
shift
echo "const pt_plugin *const bundled_plugins[] = {${plugins}NULL};"

files=
index=0
for path in "$@"; do
    index=$((index + 1))
    name=embedded_$index
    printf '__asm__(".pushsection .rodata; %s: .incbin \\"%s\\"; %s_end: .byte 0; .popsection");\n' \
        "$name" "$path" "$name"
    echo "extern const char ${name}[], ${name}_end[];"
    files="$files{\"$path\", $name, ${name}_end}, "
done
echo "const struct embedded_file embedded_files[] = {$files{0}};"
