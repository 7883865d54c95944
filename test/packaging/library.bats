#!/usr/bin/env bats
# What the built libraries export and depend on. Taking a name from a list needs a new soname.
load common

EXPORTS=$BATS_TEST_DIRNAME/exports.txt

@test "the shared library exports the listed names, and nothing else" {
    diff <(sort "$EXPORTS") <(defined_names --dynamic "$SHIPPED")
}

@test "so does libtcalloc-memcpy" {
    diff <(sort "$BATS_TEST_DIRNAME/exports-memcpy.txt") <(defined_names --dynamic "$MEMCPY")
}

@test "the header declares the listed tcalloc_ functions, and no others" {
    diff <(grep '^tcalloc_' "$EXPORTS" | sort) \
        <($TEST_CC -E -P "$TOP_SRCDIR/include/tcalloc.h" | grep -oP '\btcalloc_\w+(?=\()' | sort)
}

@test "the header stands alone in every strict C and C++" {
    for standard in c89 c99 c11 c17 c++98 c++11 c++14 c++17 c++2a; do
        $TEST_CC -fsyntax-only -std="$standard" -pedantic -Wall -Wextra -Werror \
            -x "${standard%%[0-9]*}" "$TOP_SRCDIR/include/tcalloc.h"
    done
}

@test "the archive has the same names, and only prefixed ones besides" {
    skip_without_archive
    diff <(sort "$EXPORTS") <(defined_names "$ARCHIVE" | grep -v '^tc_' |
        sort -u - <(defined_names "$ARCHIVE" | grep -xFf "$EXPORTS"))
}

@test "the sonames are those of release 1" {
    equal "$(dynamic_entry SONAME "$SHIPPED")" libtcalloc.so.1
    equal "$(dynamic_entry SONAME "$MEMCPY")" libtcalloc-memcpy.so.1
}

@test "the only run-time dependency is the C library" {
    equal "$(dynamic_entry NEEDED "$SHIPPED")" libc.so.6
    equal "$(dynamic_entry NEEDED "$MEMCPY")" "libtcalloc.so.1 libc.so.6"
}

@test "the libraries cannot be unloaded, and have no run path" {
    for library in "$SHIPPED" "$MEMCPY"; do
        readelf --dynamic "$library" | grep -q NODELETE
        equal "$(dynamic_entry RPATH "$library")$(dynamic_entry RUNPATH "$library")" ""
    done
}

@test "thread-local storage is initial-exec, and a few words" {
    equal "$(nm --dynamic "$SHIPPED" | grep -c __tls_get_addr)" 0
    bytes=$(readelf --wide --segments "$SHIPPED" | awk '$1 == "TLS" { print $6 }')
    ((bytes > 0 && bytes <= 64)) || fail "$bytes bytes"
}

@test "the stack is not executable" {
    for library in "$SHIPPED" "$MEMCPY"; do
        equal "$(readelf --wide --segments "$library" | awk '$1 == "GNU_STACK" { print $7 }')" RW
    done
}
