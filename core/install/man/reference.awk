# Turns the --help of every command into roff. The lists of options that commands share are written
# once, at the end.

function escaped(text,    out, i, c) {
    for (i = 1; i <= length(text); i++) {
        c = substr(text, i, 1)
        out = out (c in ESCAPES ? ESCAPES[c] : c)
    }
    return "\\&" out
}

function put(line) {
    if (heading == "" || heading == "Example" || heading == "Options")
        print line
    else if (owner[heading] == command)
        shared[heading] = shared[heading] line "\n"
}

function end_block() {
    if (verbatim)
        put(".EE\n.RE")
    verbatim = 0
}

function start_list(title) {
    heading = title
    if (title == "Example" || title == "Options")
        return
    if (!(title in owner)) {
        owner[title] = command
        order[++count] = title
    }
    if (users[title] != "")
        users[title] = users[title] ", "
    users[title] = users[title] command
}

function put_lists(section, wanted,    i, title) {
    print ".SH " section
    for (i = 1; i <= count; i++) {
        title = order[i]
        if ((owner[title] != "") != wanted)
            continue
        print ".SS " escaped(title)
        if (wanted)
            print escaped("For " users[title] ".")
        printf "%s", shared[title]
    }
}

BEGIN {
    ESCAPES["\\"] = "\\e"; ESCAPES["-"] = "\\-"; ESCAPES["'"] = "\\(aq"; ESCAPES["`"] = "\\(ga"
    ESCAPES["\""] = "\\(dq"; ESCAPES["~"] = "\\(ti"; ESCAPES["^"] = "\\(ha"
    print ".SH COMMANDS"
}

/^@/ { end_block(); command = substr($0, 3); heading = ""; after_blank = 1; next }
/^Usage: / { print ".SS " escaped(substr($0, 8)); next }
/^$/ { end_block(); after_blank = 1; next }
# Before the example, a line that ends in a colon is prose.
/^Example:$/ || ((heading != "" || command == "") && /^[A-Z].*:$/) { start_list(substr($0, 1, length($0) - 1)); next }
command == "" && !/^ / { next }

/^ / && (heading == "" || heading == "Example") {
    put((verbatim++ ? "" : ".PP\n.RS 4\n.EX\n") escaped(substr($0, 3)))
    next
}
heading == "" { end_block(); put((after_blank ? ".PP\n" : "") escaped($0)); after_blank = 0; next }

/^  [^ ]/ {
    entry = substr($0, 3)
    gap = index(entry "  ", "  ")
    put(".TP\n.B " escaped(substr(entry, 1, gap - 1)))
    $0 = substr(entry, gap)
}
NF { sub(/^ +/, ""); put(escaped($0)) }

END {
    put_lists("SHARED OPTIONS", 1)
    put_lists("HANDLERS", 0)
}
