# shellcheck shell=bash disable=SC2154
# What the tests of options share.
load ../harness/common

HELPER=$BIN/options/helper

# with_options OPTIONS [NAME=VALUE...]: leaves the values in force, and any complaint, in $stderr.
with_options() {
    succeeds "help=1,$1" "${@:2}" "$HELPER" hello
    equal "$output" hello
}

# in_force NAME=VALUE...
in_force() {
    local setting
    for setting in "$@"; do
        grep -qF -- "  $setting  " <<<"$stderr" || fail "$setting is not in force:" "$stderr" || return
    done
}

# sets OPTIONS NAME=VALUE...: without complaint. Only the heading of the help is not indented.
sets() {
    with_options ""
    local heading
    heading=$(sed '/^  /d' <<<"$stderr")
    with_options "$1"
    in_force "${@:2}"
    equal "$(sed '/^  /d' <<<"$stderr")" "$heading"
}

# uses_arenas COUNT OPTIONS [NAME=VALUE...] COMMAND...: COUNT are allowed, and no more in use.
uses_arenas() {
    succeeds "stats=1,$2" "${@:3}"
    says "^  arenas +[0-9]+ of $1\$"
    local used
    used=$(arenas_used <<<"$stderr")
    ((used >= ($1 > 1 ? 2 : 1) && used <= $1)) || fail "$used arenas in use, of $1"
}

needs_arenas() {
    ((MAX_ARENAS > 1)) || skip "this build has one arena"
}
