#!/usr/bin/env bats
# User heaps, as a correct program sees them.
load common

in_each_mode() {
    use_library checked
    for mode in "${MODES[@]}"; do
        passes "$mode" "$@"
    done
}

@test "a block of any size goes by free, a sized free, delete or a reset, and is counted until then" {
    in_each_mode "$HELPER" blocks_of_every_size
}

@test "blocks have the alignment that was asked for" {
    in_each_mode "$HELPER" alignments
}

@test "realloc keeps a block in its heap, and tcalloc_heap_realloc brings it to another" {
    in_each_mode "$HELPER" realloc_keeps_or_changes_the_heap
}

@test "a request that cannot be met sets errno and loses nothing" {
    in_each_mode "$HELPER" bad_requests_lose_nothing
}

@test "malloc never hands out a place in a heap" {
    passes_on_both "" "$HELPER" malloc_never_gets_its_places
}

@test "an empty heap costs under a KiB, and one with a few blocks a page more" {
    passes "" "$HELPER" many_heaps_are_cheap
}

@test "a long-lived heap reuses what is freed, and gives back its empty slabs" {
    passes "" "$HELPER" freed_places_are_used_again
    passes_on_both "" "$HELPER" empty_slabs_leave_a_living_heap
}

@test "a freed place is parked for the next block of its class" {
    passes_on_both "" "$HELPER" the_place_freed_last_is_used_first
}

@test "a parked place hides none of the free places before it" {
    passes_on_both "" "$HELPER" gaps_before_parked_places_are_used
}

@test "malloc_trim purges the pages between a heap's blocks" {
    passes_on_both "" "$HELPER" trim_purges_between_survivors
}

@test "purged slabs go with their heap, whatever the threshold for mappings" {
    passes_on_both "" "$HELPER" purged_slabs_go_with_their_heap
    passes_on_both "" MALLOC_MMAP_THRESHOLD_=20000 "$HELPER" purged_slabs_go_with_their_heap
}

@test "heaps count against the limit, and their free pages serve others" {
    passes_on_both limit=16m "$HELPER" the_limit_holds
}

@test "the statistics count a heap's blocks" {
    passes_on_both "" "$HELPER" statistics_count_its_blocks
    passes debug=1 "$HELPER" statistics_count_its_blocks
}

@test "the walk and the bounds know a heap's blocks" {
    in_each_mode "$HELPER" the_walk_visits_its_blocks
    in_each_mode "$HELPER" bounds_are_exact
}

@test "the profile samples a heap's blocks, and forgets them with the heap" {
    passes "profile=$BATS_TEST_TMPDIR/p,profile_interval=4k" "$HELPER" profiled
    read -r full empty _ < <(awk 'FNR == 1 { print $4 }' "$BATS_TEST_TMPDIR"/p.*.heap | xargs)
    ((full > 3600000 && full < 4400000 && empty < 20000)) || fail "$full bytes, and then $empty"
}

@test "a heap's blocks can leak, and keep other blocks from leaking" {
    succeeds "" "$HELPER" leaks
    # shellcheck disable=SC2154 # `run` sets it
    equal "$(grep -oE '\b(111|222) bytes' <<<"$stderr" | uniq | xargs)" "222 bytes 111 bytes"
}

@test "random calls from several threads keep every block and count right" {
    in_each_mode "$BIN/heaps/random" 1 4000 4
    use_library shipped
    passes "" "$BIN/heaps/random" 2 20000 4
}

@test "a child can use every heap, whatever other threads were doing at the fork" {
    in_each_mode "$BIN/heaps/random" 3 4000 3 fork
    use_library shipped
    passes "" "$BIN/heaps/random" 4 40000 3 fork
}

@test "a child mends the heap that a thread was in the middle of changing" {
    passes_on_both "" "$HELPER" forks_in_mid_call 150
}

@test "shards change owner among threads that work in bursts, end and fork" {
    passes_on_both "" "$BIN/heaps/owners" 1 40 2500
    passes_on_both "" "$BIN/heaps/owners" 2 40 2500 fork
    passes_on_both membarrier "$BIN/heaps/owners" 3 40 1000 fork
}

@test "another thread can use a heap whose owner stands still at any instruction" {
    passes_on_both "" "$HELPER" stopped_owner use
}

@test "or check it" {
    passes "" "$HELPER" stopped_owner check
}

@test "or fork, and the child mends it" {
    passes_on_both "" "$HELPER" stopped_owner fork
}
