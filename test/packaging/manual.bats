#!/usr/bin/env bats
# The manual pages are complete and well formed.
# shellcheck disable=SC2154 # `run` sets $stderr
load common

PAGES=("$TOP_SRCDIR"/man/*.3)

# entries SECTION: the first word of each tagged paragraph there, in all the pages.
entries() {
    sed -n "/^\.SH $1/,/^\.SH/p" "${PAGES[@]}" | grep -A1 -E '^\.T[PQ]$' |
        grep -oP '^\.B[IR]? \K\w+' | sort
}

@test "section 3 describes each exported function" {
    diff <(defined_names --dynamic "$SHIPPED" | grep '^tcalloc_') <(entries DESCRIPTION)
}

@test "tcalloc(3) describes each option that help lists" {
    succeeds help true
    diff <(grep -oP '^  \K\w+(?==)' <<<"$stderr" | sort) <(entries OPTIONS)
}

@test "the synopses agree with the header" {
    skip_without groff
    for page in "${PAGES[@]}"; do
        groff -man -Tascii -P-cbou -rLL=200n "$page" | sed -n '/^SYNOPSIS/,/Link with/p' | sed '1d;$d'
    done >synopsis.c
    $TEST_CC -fsyntax-only -Werror -std=c11 -I"$TOP_SRCDIR/include" synopsis.c
    diff <(grep -oP 'tcalloc_\w+(?=\()' synopsis.c | sort) <(entries DESCRIPTION | grep -v _private_)
}

@test "groff has no warning about a page" {
    skip_without groff
    for page in "$TOP_SRCDIR"/man/*.[13]; do
        equal "$(groff -man -Tutf8 -ww -z "$page" 2>&1)" ""
    done
}
