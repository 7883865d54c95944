#!/usr/bin/env bats
# musl, as in an Alpine container: preloaded, linked and static.
# shellcheck disable=SC2154 # `run` sets $status and $stderr
load common

HELPER=$BIN/process/helper
PLUGINS=$BIN/process/.libs

setup_file() {
    command -v musl-gcc >/dev/null || return 0
    # Unlike a compiler built for musl, the wrapper does not ask for the index that traces need.
    build_port CC=musl-gcc CFLAGS=-O2 LDFLAGS=-Wl,--eh-frame-hdr
}

setup() {
    needs musl-gcc
}

@test "musl: random calls follow the model, from threads that fork" {
    follows_the_model fork
}

@test "musl: bad frees are stopped" {
    stops_bad_frees
}

@test "musl: start-up and exit, among libraries that allocate" {
    for options in "" debug; do
        passes "$options" LD_PRELOAD="$SHIPPED:$PLUGINS/lifetime.so" "$BIN/process/trivial"
        passes "$options" LD_PRELOAD="$PLUGINS/lifetime.so:$SHIPPED" "$BIN/process/trivial"
    done
}

@test "musl: threads that end strand no cache" {
    passes "" "$HELPER" allocates_in_destructors 4
    passes "" "$HELPER" has_the_smallest_stack
}

@test "musl: forks leave the heap whole, among other libraries' handlers" {
    for libraries in "$SHIPPED:$PLUGINS/"{atfork,guarded}.so "$PLUGINS/atfork.so:$SHIPPED"; do
        passes "" LD_PRELOAD="$libraries" "$HELPER" fork_storm 10
    done
}

@test "musl: fork does not deadlock against stdio, a later handler, or the malloc that it interrupts" {
    TIME_LIMIT=60 passes "" "$HELPER" fork_against_stdio 100
    TIME_LIMIT=60 passes "" "$HELPER" fork_in_signal_handler
    TIME_LIMIT=60 passes "" LD_PRELOAD="$PLUGINS/last_handler.so:$SHIPPED" "$HELPER" every_tier_during_fork
}

@test "musl: the thread that forked can end in the child" {
    TIME_LIMIT=60 passes "" "$HELPER" forking_thread_ends
}

@test "musl: debug mode finds damage" {
    finds_damage
}

@test "musl: reports have traces" {
    traces_the_stack
}

@test "musl: leaks are found, and other threads are stopped for the scan" {
    succeeds leaks "$BIN/debug/helper" two_places
    says 'leak: 5000 bytes in 1 block'
    says 'leak: 300 bytes in 3 blocks'
    passes leak_exit_code=23 "$BIN/debug/helper" correct_with_threads
    passes debug=0,quarantine=256k "$BIN/debug/helper" everything_at_once
}

@test "musl: guards stop reads and writes" {
    for access in read write; do
        segfaults guard=1 "$BIN/guards/helper" touch "$access" 48 5 freed
        says "guard: $access after free in .* at offset 5$"
        shows detected "$BIN/guards/helper" '^touch_block'
    done
    passes guard=1,stack_depth=0,guard_pool=1m "$BIN/guards/helper" carries_on
}

@test "musl: a program links with the shared library, or statically" {
    cd "$BATS_TEST_TMPDIR"
    for how in "-Wl,-rpath,${SHIPPED%/*}" -static; do
        link=(musl-gcc "$how" -L"${SHIPPED%/*}" '-Wl,--fatal-warnings,-u,malloc,-u,tcalloc_check_heap')
        libraries=("$BIN/support/.libs/libsupport.a" -ltcalloc)
        "${link[@]}" -o random "$BIN"/model/{random,shadow}.o "${libraries[@]}"
        "${link[@]}" -o misuse "$BIN"/misuse/*.o "${libraries[@]}"
        for options in stats stats,debug; do
            TCALLOC_OPTIONS=$options timeout "$TIME_LIMIT" ./random 1 100 4 fork 2>log
            was_served log
        done
        run --separate-stderr ./misuse twice_at_once 48 free
        says "^tcalloc: free\(\): double free of $output"
        TCALLOC_OPTIONS=debug run --separate-stderr ./misuse stale_write_then_exit 48 17
        says 'write after free .* at offset 17$'
        # musl's own heap must stay apart from ours: it is used under locks that fork takes last.
        run -1 grep __libc_malloc <(nm "${SHIPPED%.so}.a")
    done
}

@test "musl: the tcalloc command runs a program, with the checked memcpy too" {
    musl-gcc -o "$TOP_BUILDDIR/tools/tcalloc" -iquote "$TOP_BUILDDIR" -iquote "$TOP_SRCDIR/include" \
        -iquote "$TOP_SRCDIR/tools" "$TOP_SRCDIR"/tools/{common,library,main}.c \
        "$BATS_TEST_DIRNAME/launcher.c"
    run -0 --separate-stderr "$TOP_BUILDDIR/tools/tcalloc" --leaks --memcpy "$BIN/debug/helper" \
        two_places
    says 'leak: 5000 bytes in 1 block'
    says 'leak: 300 bytes in 3 blocks'
}
