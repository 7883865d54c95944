#!/usr/bin/env bats
# Start-up and exit, among libraries that allocate at awkward moments.
load ../harness/common

TRIVIAL=$BIN/process/trivial
PLUGINS=$BIN/process/.libs

# beside PLUGIN OPTIONS LAST_LINE: runs the trivial program with PLUGIN loaded first, then last.
beside() {
    for order in "$SHIPPED:$PLUGINS/$1" "$PLUGINS/$1:$CHECKED"; do
        TIME_LIMIT=60 succeeds "$2" LD_PRELOAD="$order" "$TRIVIAL"
        [[ $output == *RSS* && $output == *"${3-}"* ]] || fail "incomplete output: $output"
        [[ $2 == *stats* || -z $stderr ]] || fail "$stderr"
    done
}

# usual_rss PRELOAD: a mean, as where the libraries land changes how many pages get mapped.
usual_rss() {
    for _ in {1..41}; do
        LD_PRELOAD=$1 "$TRIVIAL"
    done | awk '{ sum += $2 } END { print int(sum / NR) }'
}

# system_calls PRELOAD
system_calls() {
    strace -qq -o "$BATS_TEST_TMPDIR/trace" -E LD_PRELOAD="$1" "$TRIVIAL" >/dev/null
    grep -vc '^brk' "$BATS_TEST_TMPDIR/trace"
}

@test "constructors allocate and destructors free while other threads still allocate" {
    for _ in {1..20}; do
        beside lifetime.so "" "destructor ran"
    done
}

@test "the work at exit is safe while other threads still allocate" {
    for _ in {1..3}; do
        beside lifetime.so stats "destructor ran"
        beside lifetime.so debug "destructor ran"
    done
}

@test "another library wraps mmap, open and getenv and allocates inside them" {
    beside wrappers.so ""
    beside wrappers.so "stats,log=$BATS_TEST_TMPDIR/log"
    was_served "$BATS_TEST_TMPDIR/log"
}

@test "100 exit and fork handlers and 40 keys come before the first malloc" {
    for first in atexit atfork keys; do
        TIME_LIMIT=60 passes_on_both "" "$BIN/process/early" "$first"
    done
}

@test "options apply even if the first malloc comes before the environment is set" {
    TIME_LIMIT=60 succeeds stats,debug,purge_thread,arenas=1 "$BIN/process/early" keys
    says '^  arenas +1 of 1$'
}

@test "a trivial program's RSS is within 512 KiB of glibc's" {
    skip_in_debug_build
    [[ $(xargs <<<"$LIBRARY_CFLAGS") == "-g -O2" ]] || skip "half of it is code, whose size these flags change"
    ours=$(usual_rss "$SHIPPED")
    theirs=$(usual_rss "")
    ((ours > 0 && ours <= theirs + 512)) || fail "$ours KiB against $theirs KiB"
}

# The baseline preloads a library that does nothing, which leaves out the loader's calls.
@test "start-up makes only a handful of system calls" {
    skip_in_debug_build
    strace -qq -o /dev/null true || skip "ptrace is not allowed"
    baseline=$(system_calls "$PLUGINS/plugin.so")
    ours=$(system_calls "$SHIPPED")
    ((ours <= baseline + 10)) || fail "$((ours - baseline)) more calls:" "$(cat "$BATS_TEST_TMPDIR/trace")"
}
