#!/usr/bin/env bats
# configure turns an unsupported target down, in plain words and before it compiles anything.
# shellcheck disable=SC2154 # `run` sets $output
load common

setup_file() {
    link_sources
}

# refuses REASON CONFIGURE_ARGUMENT...
refuses() {
    cd "$BATS_TEST_TMPDIR" || return
    run -1 "$SOURCES/configure" "${@:2}"
    [[ $output == *"error: libtcalloc needs 64-bit, little-endian Linux"*"$1" ]] ||
        fail "no mention of '$1' in:" "$output"
    [[ $output != *"C compiler works"* ]] || fail "refused late:" "$output"
}

@test "a 32-bit, big-endian or foreign target is refused by name" {
    for host in i686-pc-linux-gnu x86_64-pc-linux-gnux32 aarch64-unknown-linux-gnu_ilp32 \
        aarch64_be-unknown-linux-gnu riscv64-unknown-linux-gnu x86_64-pc-freebsd13 \
        aarch64-apple-darwin22; do
        refuses "the target is $host" --host="$host"
    done
}

@test "so is one that only the compiler's flags choose" {
    [[ $(uname -m) == x86_64 ]] || skip "these flags are x86's"
    refuses "has 32-bit pointers or longs" --build=x86_64-linux-gnu CC="$TEST_CC -m32"
    refuses "has 32-bit pointers or longs" --build=x86_64-linux-gnu CC="$TEST_CC" CFLAGS=-mx32
}

@test "and big-endian aarch64 under the little-endian name" {
    needs aarch64-linux-gnu-gcc
    refuses "is big-endian" --host=aarch64-linux-gnu CFLAGS=-mbig-endian
}
