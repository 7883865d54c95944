#!/usr/bin/env bats
# The dynamic linker: its locks, and programs that are started by it or in a namespace.
# shellcheck disable=SC2154 # `run` sets $stderr
load ../harness/common

HELPER=$BIN/process/helper
PLUGIN=$BIN/process/.libs/plugin.so
ARCHIVE=$TOP_BUILDDIR/src/.libs/libtcalloc.a
TIME_LIMIT=60
SETTINGS=(guard=20 debug=1 profile_active=1 purge_thread=1 leaks=1 check_every=1000 stats=1)

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

@test "any mode comes on, and takes its first traces, under a lock that dl_iterate_phdr waits for" {
    echo 'leak:libc' >suppressions
    for options in unwinder=auto unwinder=libunwind,suppressions=suppressions; do
        for setting in "${SETTINGS[@]}"; do
            succeeds "debug=0,profile_interval=4k,$options" "$HELPER" sets_option_under_lock "$setting"
            equal "$output" 0
        done
    done
}

@test "so it does while dlopen waits too, and a thread that cannot be started is refused" {
    for setting in "${SETTINGS[@]}"; do
        succeeds debug=0,profile_interval=4k "$HELPER" sets_option_under_lock "$setting" "$PLUGIN"
        if [[ $setting == purge_thread=1 ]]; then
            equal "$output" 16 # EBUSY
            says 'purge_thread: cannot start the thread while another is held up in dlopen'
        else
            equal "$output" 0
        fi
    done
}

@test "a child that was forked during dl_iterate_phdr takes any option, and names its leaks" {
    for setting in "${SETTINGS[@]}"; do
        succeeds profile_interval=4k "$HELPER" sets_option_in_child "$setting"
        [[ $setting != leaks=1 ]] || says ' lose_a_block .*:[0-9]+ '
    done
}

@test "so does the child of a program that has a stale copy of the dynamic linker's state" {
    $TEST_CC -g -fno-pie -no-pie -pthread -o copier "$BIN"/process/loader.o \
        "$BIN/support/.libs/libsupport.a" -Wl,--no-as-needed "$LIBRARY" -x c - <<<'#include <link.h>
        int version(void) { return _r_debug.r_version; }'
    succeeds "" ./copier sets_option_in_child leaks=1
    says ' lose_a_block .*:[0-9]+ '
}

@test "so does the child of a program that links the archive" {
    [[ -f $ARCHIVE ]] || skip "this build has no static library"
    $TEST_CC -pthread -o linked "$BIN"/process/loader.o "$BIN/support/.libs/libsupport.a" "$ARCHIVE"
    run -0 --separate-stderr timeout "$TIME_LIMIT" ./linked sets_option_in_child leaks=1
    says ' lose_a_block .*:[0-9]+ '
}

@test "dlopen of a library that is loaded already does not wait for such a callback" {
    passes "" "$HELPER" opens_loaded_library_under_lock
}

@test "a fault under such a lock is reported with modules and offsets" {
    aborts debug "$HELPER" frees_twice_under_lock
    says 'double free'
    says '#0 +\(.*/helper\+0x[0-9a-f]+\)'
    says 'names are missing'
}

@test "the archive does not trace the unwinder's own calls" {
    [[ -f $ARCHIVE && $LIBRARY_CFLAGS == *-O2* ]] || skip "this takes an optimised archive"
    $TEST_CXX -I"$TOP_SRCDIR/include" -c "$BATS_TEST_DIRNAME/throws.cc"
    for flag in -pie -static; do
        $TEST_CXX $flag -pthread throws.o "$ARCHIVE"
        for setting in debug=1 guard=1; do
            timeout 10 ./a.out "$setting"
        done
    done
}

@test "a program that the dynamic linker was run for has its frames named" {
    linker=$(readelf --wide --segments "$HELPER" | sed -n 's/.*interpreter: \(.*\)]/\1/p')
    run -0 --separate-stderr env TCALLOC_OPTIONS=debug "$linker" --preload "$LIBRARY" "$HELPER" \
        loses_a_block_beside_a_running_thread
    says ' lose_a_block .*:[0-9]+ \(.*/process/helper\+0x'
}

@test "a leak check in a pid namespace with the outer /proc stops every thread, and names frames" {
    unshare -rpf true || skip "no pid namespace can be made here"
    run -0 --separate-stderr unshare -rpf env LD_PRELOAD="$LIBRARY" TCALLOC_OPTIONS=debug "$HELPER" \
        loses_a_block_beside_a_running_thread
    equal "$output" 1
    says 'leak: 777 bytes'
    says ' lose_a_block .*:[0-9]+ '
}

@test "a thread that ends while a leak check reads /proc does not spoil the check" {
    passes debug "$HELPER" checks_for_leaks_while_threads_end
}
