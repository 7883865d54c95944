#!/usr/bin/env bats
# The thread caches' bins of spans, while threads swap blocks, sleep, end and fork.
load ../harness/common
load ../kernel/common

SPAN_BINS=$BIN/model/span_bins

@test "medium and repeated spans are neither shared nor lost" {
    for arenas in "${ARENA_COUNTS[@]}"; do
        runs_on plain "arenas=$arenas" "$SPAN_BINS" 1 500 fork stall watch
    done
}

@test "nor are they with pages of 64 KiB" {
    runs_on pages-64k "" "$SPAN_BINS" 2 300 watch
}

@test "nor under the options that change what is cached" {
    for options in cache_budget=0 cache_budget=1m strategy=speed,membarrier debug=1; do
        runs_on plain "$options" "$SPAN_BINS" 3 300 fork
    done
    runs_on plain "profile=$BATS_TEST_TMPDIR/spans,profile_interval=64k" "$SPAN_BINS" 5 300 fork
    runs_on plain "" MALLOC_MMAP_THRESHOLD_=266240 "$SPAN_BINS" 4 300 fork
}
