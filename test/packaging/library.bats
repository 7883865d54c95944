#!/usr/bin/env bats
# What the built libraries export and depend on.
load ../harness/common

ARCHIVE=${SHIPPED%.so}.a

# The malloc ABI, and whatever the header declares.
public_names() {
    {
        cat "$BATS_TEST_DIRNAME/exports.txt"
        $TEST_CC -E -P "$TOP_SRCDIR/include/tcalloc.h" | grep -oE '\btcalloc_\w+\(' | tr -d '('
    } | sort
}

defined_names() {
    nm --defined-only --extern-only "$@" | awk 'NF == 3 { print $3 }' | sort -u
}

@test "the shared library exports the malloc ABI and the header's functions, and nothing else" {
    diff <(public_names) <(defined_names --dynamic "$SHIPPED")
}

@test "the archive has the same C functions, no C++ operator, and only prefixed names besides" {
    [[ -f $ARCHIVE ]] || skip "this build has no static library"
    diff <(public_names | grep -v '^_Z') <(defined_names "$ARCHIVE" | grep -v '^tc_')
}

@test "the only run-time dependency is the C library" {
    needed=$(objdump -p "$SHIPPED" | awk '$1 == "NEEDED" && $2 !~ /^ld-linux/ { print $2 }')
    equal "$needed" libc.so.6
}

@test "the library cannot be unloaded" {
    readelf --dynamic "$SHIPPED" | grep -q NODELETE
}

@test "thread-local storage is initial-exec, and a few words" {
    equal "$(nm --dynamic "$SHIPPED" | grep -c __tls_get_addr)" 0
    bytes=$(readelf --wide --segments "$SHIPPED" | awk '$1 == "TLS" { print $6 }')
    ((bytes > 0 && bytes <= 64)) || fail "$bytes bytes"
}

@test "the stack is not executable" {
    equal "$(readelf --wide --segments "$SHIPPED" | awk '$1 == "GNU_STACK" { print $7 }')" RW
}
