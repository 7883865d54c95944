#!/usr/bin/env bats
# aarch64, cross-built and run under qemu-user. The emulator orders memory as its host does.
# shellcheck disable=SC2154 # `run` sets $stderr
load common

TOOL_PREFIX=aarch64-linux-gnu-
# Every extension, with a cheap algorithm for pointer authentication.
MACHINE=(-cpu 'max,pauth-impdef=on')

setup_file() {
    type "${TOOL_PREFIX}gcc" qemu-aarch64 &>/dev/null || return 0
    build_port --host="${TOOL_PREFIX%-}" --disable-static CFLAGS='-O2 -mbranch-protection=standard'
}

setup() {
    needs "${TOOL_PREFIX}gcc" qemu-aarch64
}

emulated() {
    local libc
    libc=$(realpath "$("${TOOL_PREFIX}gcc" -print-file-name=libc.so.6)")
    timeout -k 5 "$TIME_LIMIT" qemu-aarch64 -L "${libc%/lib/*}" "${MACHINE[@]}" "$@"
}

preloaded() {
    [[ -f $LIBRARY ]] || fail "$LIBRARY is not built" || return
    TCALLOC_OPTIONS=$1 emulated -E LD_PRELOAD="$LIBRARY" "${@:2}"
}

@test "aarch64: random calls follow the model" {
    follows_the_model
}

@test "aarch64: so they do on the first processors, which have no single-instruction atomics" {
    MACHINE=(-cpu cortex-a53)
    passes "" "$BIN/model/random" 3 300 4
}

@test "aarch64: and with pages of 16 and 64 KiB" {
    emulated "$BIN/process/trivial"
    for page in 16384 65536; do
        MACHINE=(-cpu cortex-a53 -p "$page")
        emulated -E LD_SHOW_AUXV=1 "$BIN/process/trivial" | grep -E "^AT_PAGESZ: +$page$" ||
            skip "this qemu cannot change the page size"
        passes guard=50 "$BIN/model/random" 5 200 4
        segfaults guard=1 "$BIN/guards/helper" touch write 48 48
        says 'guard: buffer overflow .* at offset 48$'
    done
}

@test "aarch64: bad frees are stopped" {
    stops_bad_frees
}

# The processor ignores an address's top byte, and the maps must not.
@test "aarch64: a tagged or 52-bit pointer is refused" {
    for bit in 51 56; do
        for size in 48 20000; do
            aborts "" "$BIN/misuse/helper" flipped_bit "$size" free "$bit"
            says "^tcalloc: free\(\): invalid pointer $output"
        done
    done
}

@test "aarch64: the NEON validator is chosen, and agrees with a byte loop" {
    "${TOOL_PREFIX}gcc" -O2 -Wall -Wextra -Werror -D_GNU_SOURCE -o "$BATS_TEST_TMPDIR/patterns" \
        -I"$TOP_SRCDIR"/{test,include} -iquote "$TOP_SRCDIR/src" -iquote "$TOP_BUILDDIR" \
        "$TOP_SRCDIR/test/debug/patterns.c" "$TOP_BUILDDIR/src/debug/.libs/pattern.o" \
        "$BIN/support/.libs/libsupport.a"
    run -0 emulated "$BATS_TEST_TMPDIR/patterns" chosen_agrees
    equal "$output" neon
}

@test "aarch64: debug mode finds damage" {
    finds_damage
}

@test "aarch64: traces get through signed return addresses" {
    traces_the_stack
}

@test "aarch64: leaks are found" {
    succeeds leaks "$BIN/debug/helper" two_places
    says 'leaks: 5307 bytes in 5 blocks lost'
}

@test "aarch64: a guard stops at the instruction, and names no direction that it was not told" {
    for access in read write; do
        segfaults guard=1 "$BIN/guards/helper" touch "$access" 48 5 freed
        says "guard: ($access|access) after free in .* at offset 5$"
        shows detected "$BIN/guards/helper" '^touch_block scenario_touch main'
        shows allocated "$BIN/guards/helper" '^make_block scenario_touch main'
        segfaults guard=1 "$BIN/guards/helper" touch "$access" 4096 4096
        says "guard: buffer overflow by (a $access|an access) in"
    done
    passes guard=1,log=/dev/null "$BIN/guards/helper" every_call
}

@test "aarch64: start-up, thread exit and fork" {
    for first in atexit atfork keys; do
        passes "" "$BIN/process/early" "$first"
    done
    passes "" "$BIN/process/helper" has_the_smallest_stack
    # Not fork_storm: qemu itself fails if a forked child starts a thread.
    passes "" "$BIN/model/random" 6 300 2 fork
}
