#!/usr/bin/env bats
# The ends of a thread's life, and threads with unusual needs.
load ../harness/common

HELPER=$BIN/process/helper

@test "a thread's first call may come in any round of key destructors" {
    skip_in_debug_build
    for round in 0 1 4; do
        passes_on_both "" "$HELPER" allocates_in_destructors "$round"
    done
}

@test "the caches of threads that die without their destructor are reclaimed" {
    skip_in_debug_build
    passes_on_both "" "$HELPER" exits_without_destructors
}

@test "the C library may free after a thread's last destructor" {
    passes_on_both "" "$HELPER" libc_frees_last
}

@test "a thread that inherits a stack does not inherit a cache" {
    passes_on_both "" "$HELPER" detached_threads_reuse_stacks
}

@test "the smallest stack is enough" {
    passes_on_both "" "$HELPER" has_the_smallest_stack
}

@test "a SCHED_FIFO thread and an ordinary one share a CPU and a lock" {
    TIME_LIMIT=60 passes arenas=1 "$HELPER" realtime_shares_a_cpu
}

@test "a thread opens the library, allocates, closes it and exits" {
    timeout "$TIME_LIMIT" "$HELPER" opens_and_closes "$SHIPPED"
}

@test "a block from another namespace of dlmopen is named as foreign, with that cause" {
    for size in 100 1000000; do
        aborts "" "$HELPER" frees_a_block_of_another_namespace "$BIN/process/.libs/plugin.so" "$size"
        says '^tcalloc: free\(\): invalid pointer 0x'
        says 'another namespace of dlmopen'
    done
}
