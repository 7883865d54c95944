#!/usr/bin/env bats
# Under scripts/on-glibc, the tests really are on the glibc that it fetched.
load ../harness/common

@test "a test program runs on the fetched glibc" {
    passes "" "$BIN/later_glibc/helper" version
    equal "$output" "${GLIBC_VERSION:?run this through scripts/on-glibc}"
    echo "# glibc $output" >&3
}

@test "so do the machine's own programs, started by a shell" {
    passes "" sh -c 'getconf GNU_LIBC_VERSION'
    equal "$output" "glibc $GLIBC_VERSION"
}
