#!/usr/bin/env bats
# Calls on blocks whose slabs are being recast and purged.
load ../harness/common

@test "threads use survivors and new blocks while others recast, trim and fork" {
    for arenas in "${ARENA_COUNTS[@]}"; do
        passes_on_both "debug=0,arenas=$arenas" "$BIN/recast/busy" 1 400 fork stall
    done
    passes debug=0,strategy=memory,purge_thread,membarrier "$BIN/recast/busy" 2 400 fork stall
}

@test "a survivor has its own size wherever recasts overtake the lookup" {
    run env TCALLOC_OPTIONS=debug=0,huge_pages=off timeout "$TIME_LIMIT" \
        "$BIN/recast/inside" measures_a_survivor_during_recasts
    ((status != STATUS_SKIPPED)) || skip "$output"
    ((status == 0)) || fail "$output"
}
