#!/usr/bin/env bats
# fork: no hang, no false report and no block handed out twice.
# shellcheck disable=SC2154 # `run` sets $stderr
load ../harness/common

HELPER=$BIN/process/helper
# It is marked to start first, as we are; the last so marked wins. So the order of loading
# decides whether its handlers run inside ours or around them.
HANDLERS=$BIN/process/.libs/atfork.so
# Forks in a storm. The shorter run on a later glibc only looks for what that changes.
STORM=100
[[ -z ${GLIBC_VERSION-} ]] || STORM=25

# in_every_mode VERDICT... ARGUMENT...: the options go after the words that say what to expect.
in_every_mode() {
    local words=1 options
    [[ $1 != during_fork ]] || words=2
    TIME_LIMIT=60 "${@:1:words}" "" "${@:words+1}"
    use_library checked
    for options in "" debug guard=2 "profile=$BATS_TEST_TMPDIR/heap,profile_interval=4k"; do
        TIME_LIMIT=60 "${@:1:words}" "$options" "${@:words+1}"
    done
}

# during_fork passes|aborts OPTIONS SCENARIO...
during_fork() {
    TIME_LIMIT=60 "$1" "$2" LD_PRELOAD="$LIBRARY:$BIN/process/.libs/last_handler.so" "$HELPER" "${@:3}"
}

@test "8 threads churn through many forks whose handlers allocate" {
    skip_in_debug_build
    [[ -z ${GLIBC_VERSION-} ]] || skip "once, on the machine's glibc, is enough"
    passes "" LD_PRELOAD="$SHIPPED:$HANDLERS" "$HELPER" fork_storm "${FORKS:-300}"
}

@test "forks leave the heap whole with either order of handlers and any number of arenas" {
    for arenas in "${ARENA_COUNTS[@]}"; do
        passes "arenas=$arenas" LD_PRELOAD="$CHECKED:$HANDLERS" "$HELPER" fork_storm "$STORM"
        passes "arenas=$arenas" LD_PRELOAD="$HANDLERS:$CHECKED" "$HELPER" fork_storm "$STORM"
    done
}

@test "fork does not deadlock against getline and fflush" {
    in_every_mode passes "$HELPER" fork_against_stdio 60
}

@test "fork does not deadlock against popen" {
    in_every_mode passes "$HELPER" fork_against_popen 100
}

@test "fork does not deadlock against the registration of many handlers" {
    in_every_mode during_fork passes new_handlers_during_fork
}

@test "several threads fork at once, and their handlers allocate" {
    TIME_LIMIT=60 passes "" LD_PRELOAD="$CHECKED:$HANDLERS" "$HELPER" forks_at_once 50
}

@test "a later handler waits for a thread that allocates in every tier" {
    in_every_mode during_fork passes every_tier_during_fork
}

@test "a later handler waits for a thread that inspects and trims the heap" {
    in_every_mode during_fork passes other_calls_during_fork
}

@test "memory that is freed during a long fork is reused" {
    during_fork passes debug=0 long_fork_reuses_memory
}

@test "memory that is freed during a fork goes back to the kernel afterwards" {
    use_library checked
    during_fork passes debug=0 much_is_freed_during_fork
}

@test "a child's first handler may allocate and free, though a lost thread held every lock" {
    in_every_mode during_fork passes first_handler_after_reader
}

@test "a vfork child that allocates during a fork leaves its parent's locks alone" {
    use_library checked
    during_fork passes "" vfork_during_fork
}

@test "a child's heap is whole wherever the fork finds a thread in the side heap" {
    during_fork passes debug=0 fork_between_steps tiers 29
    during_fork passes debug=0 fork_between_steps slab 1
}

@test "the heap rests during a fork, at whichever instruction of a call the fork began" {
    during_fork passes debug=0 heap_rests_during_fork 3
    during_fork passes debug=0 heap_rests_during_fork 11 without_cache
}

@test "a report handler may wait for another thread's fork" {
    TIME_LIMIT=60 passes_on_both debug,stack_depth=0 "$HELPER" report_handler_waits_for_fork
}

@test "the limit holds during a fork" {
    during_fork passes limit=32m limit_holds_during_fork
}

@test "a request at the limit waits for the frees that a fork has put off" {
    during_fork passes debug=0,limit=32m shortage_outwaits_fork
}

@test "a double free during a fork is reported" {
    for size in "${TIER_SIZES[@]}"; do
        for age in old new; do
            during_fork aborts "" double_free_during_fork "$size" "$age"
            says '^tcalloc: free\(\): .*double free'
        done
    done
    during_fork aborts "" double_free_and_reuse_during_fork
    says '^tcalloc: free\(\): .*double free'
}

@test "a debug block that is freed during a fork keeps the stack of that call" {
    during_fork aborts debug stale_write_after_fork
    says 'write after free in .* at offset 0$'
    grep -A 1 'freed by' <<<"$stderr" | grep -q free_first_block || fail "$stderr"
}

@test "a signal handler that interrupted malloc may fork" {
    TIME_LIMIT=60 passes_on_both "" "$HELPER" fork_in_signal_handler
}

@test "it may do so at any instruction, in a process with threads" {
    during_fork passes debug=0 fork_from_every_step
}

@test "fork does not deadlock against a library that allocates under the lock that its handlers take" {
    passes "" LD_PRELOAD="$SHIPPED:$BIN/process/.libs/guarded.so" "$HELPER" fork_storm "$STORM"
}

@test "a child gets back the caches of the threads that it lost, generation after generation" {
    passes_on_both debug=0 "$HELPER" forks_in_generations
}

@test "it gets no block twice, wherever the fork finds those threads" {
    passes_on_both debug=0 "$HELPER" forks_beside_busy_caches
}
