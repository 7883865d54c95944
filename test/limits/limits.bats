#!/usr/bin/env bats
# Tight places: little address space, few system calls, and buffers that grow slowly.
load ../harness/common

HELPER=$BIN/limits/helper
IN_256_MIB=(prlimit --as=$((256 << 20)) --stack=$((8 << 20)))

@test "three quarters of RLIMIT_AS can be had in any tier, and again as one block" {
    skip_in_debug_build
    for size in 64 1024 16384 100000 $((3 << 20)) $((17 << 20)) $((40 << 20)); do
        passes "" "${IN_256_MIB[@]}" "$HELPER" fills_address_space "$size"
    done
}

@test "under RLIMIT_AS, what one thread frees serves the next" {
    skip_in_debug_build
    passes_on_both "" "${IN_256_MIB[@]}" "$HELPER" fills_address_space_in_turns
}

@test "with no address space left, every call fails cleanly and the heap stays whole" {
    passes_on_both "" "${IN_256_MIB[@]}" "$HELPER" runs_on_with_nothing_left
}

@test "with no address space left, a large block can still shrink" {
    skip_in_debug_build
    passes_on_both "" "${IN_256_MIB[@]}" "$HELPER" shrinks_with_nothing_left
}

@test "so can a block of any size and kind, and its new size is then right for a sized free" {
    local scenario=("${IN_256_MIB[@]}" "$HELPER" shrinks_every_size_with_nothing_left)
    passes debug=0 "${scenario[@]}"
    passes debug=0 "${scenario[@]}" in_heap
    passes debug,stack_depth=0 "${scenario[@]}"
    succeeds debug=0,guard=1,guard_pool=4m "${scenario[@]}"
}

@test "under seccomp, only memory calls, futex, write and exit are made" {
    passes_on_both "" "$HELPER" runs_under_seccomp
}

@test "under seccomp, a bad free is still reported" {
    run --separate-stderr preloaded "" "$HELPER" frees_twice_under_seccomp
    ((status != STATUS_SKIPPED)) || skip "$output"
    says '^tcalloc: free\(\): double free'
}

@test "under a filter that kills on mincore, the footprint is read elsewhere or is null" {
    succeeds stats,stats_format=json "$HELPER" forbids_mincore
    says '"footprint":\{.*"large":10[0-9]{6},'
    succeeds stats,stats_format=json "$HELPER" forbids_mincore and-proc
    says '"footprint":null'
    passes leak_exit_code=9 "$HELPER" forbids_mincore
}

@test "locked pages keep nothing else from being purged, and calloc still clears them" {
    skip_in_debug_build
    passes_on_both "" "$HELPER" frees_locked_blocks 2000
    passes_on_both "" "$HELPER" frees_locked_blocks 20
}

@test "a small program can call mlockall under the usual RLIMIT_MEMLOCK, and go on" {
    skip_in_debug_build
    passes "" "$HELPER" locks_all_as_a_small_daemon
}

@test "nothing is faulted in for huge pages once the process has turned them off" {
    passes "" "$HELPER" turns_huge_pages_off
}

@test "a buffer that grows in small steps is copied a bounded number of times" {
    skip_in_debug_build
    passes_on_both "" "$HELPER" grows_in_steps 1 16 $((4 << 20))
    passes_on_both "" "$HELPER" grows_in_steps 1 4096 $((128 << 20))
}

@test "buffers that grow in each other's way are copied a bounded number of times" {
    skip_in_debug_build
    passes_on_both "" "$HELPER" grows_in_steps 4 64 $((1 << 20))
    passes_on_both "" "$HELPER" grows_in_steps 3 1024 $((24 << 20))
    passes "" "$HELPER" grows_in_steps 2 65536 $((128 << 20))
}

@test "a huge buffer that is filled and freed again and again is reused, with the purge thread" {
    skip_in_debug_build
    passes purge_thread "$HELPER" refills_one_huge_buffer
}

@test "blocks that are resized at random come to reuse their gaps" {
    skip_in_debug_build
    passes "" "$HELPER" resizes_at_random
}

@test "the gaps that alignment leaves do not become resident" {
    skip_in_debug_build
    passes "" "$HELPER" aligns_beyond_the_size
}

@test "large blocks start on different cache lines, and are counted exactly" {
    skip_in_debug_build
    for size in $((64 << 10)) $((256 << 10)) $((1 << 20)) $((20 << 20)) $((40 << 20)); do
        passes_on_both "" "$HELPER" starts_arrays_on_different_lines "$size"
    done
}

@test "malloc_trim leaves a slight cache alone, so that a loop of them faults no pages in" {
    skip_in_debug_build
    passes "" "$HELPER" trims_in_a_loop
}
