#!/usr/bin/env bats
# Seeded random calls against the shadow model, and producers against consumers.
load ../harness/common

MILLISECONDS=700

@test "random calls from one thread" {
    passes_on_both "" "$BIN/model/random" 1 "$MILLISECONDS" 1
}

@test "random calls from many threads" {
    for arenas in "${ARENA_COUNTS[@]}"; do
        passes_on_both "arenas=$arenas" "$BIN/model/random" 2 "$MILLISECONDS" 4
    done
    passes_on_both "" "$BIN/model/random" 3 "$MILLISECONDS" 20
}

@test "random calls from threads that fork" {
    for arenas in "${ARENA_COUNTS[@]}"; do
        passes_on_both "arenas=$arenas" "$BIN/model/random" 4 "$MILLISECONDS" 4 fork
    done
}

@test "random calls under each option" {
    use_library checked
    for options in debug strategy=speed strategy=memory,huge_pages=off cache_budget=64k \
        purge_thread,membarrier limit=4g,soft_limit=4m; do
        passes "$options" "$BIN/model/random" 5 "$MILLISECONDS" 4 fork
    done
    passes "" MALLOC_PERTURB_=165 MALLOC_MMAP_THRESHOLD_=65536 MALLOC_TRIM_THRESHOLD_=0 \
        "$BIN/model/random" 6 "$MILLISECONDS"
}

@test "threads change sizes and take naps, so that slabs are recast and caches taken back" {
    for arenas in "${ARENA_COUNTS[@]}"; do
        passes_on_both "debug=0,arenas=$arenas" "$BIN/model/phases" 1 "$MILLISECONDS" fork stall
    done
}

@test "and they go on while debug mode is turned on" {
    passes_on_both debug=0 "$BIN/model/phases" 2 "$MILLISECONDS" fork stall debug
}

@test "producers hand blocks to consumers" {
    for arenas in "${ARENA_COUNTS[@]}"; do
        passes_on_both "arenas=$arenas" "$BIN/model/handoff" 1 500
    done
}

@test "one producer feeds many consumers, and many feed one" {
    passes_on_both "" "$BIN/model/handoff" 2 1000 1 8
    passes_on_both "" "$BIN/model/handoff" 3 120 8 1
}

# The short form of ./dev soak's run. It ends before RSS has quite settled, hence the allowance.
# Huge pages would make steps too large for so small a heap.
@test "RSS levels off while threads start, end and fork" {
    # Debug mode's records take far longer than this run to reach their level.
    # The level is higher when threads preempt each other. On one CPU, no change of load moves it.
    passes debug=0,huge_pages=off taskset -c "$(first_cpu)" "$BIN/model/random" 7 0 4 level 2048
    run awk -v percent=30 -f "$BATS_TEST_DIRNAME/level.awk" <<<"$output"
    equal "$status ${output%%:*}" "0 RSS is level"
}

@test "the check of RSS sees steady growth" {
    run awk -f "$BATS_TEST_DIRNAME/level.awk" < <(seq -f 'rss %g' 1000 1399)
    equal "$status $output" "1 RSS grows: 1049, 1149, 1249 and 1349 KiB by quarter"
}
