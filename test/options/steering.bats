#!/usr/bin/env bats
# What an operator can steer: the limit, the purge thread, caches and the strategy.
load common

setup() {
    skip_in_debug_build
}

@test "at the limit every tier fails with ENOMEM, and freed memory serves the next" {
    passes_on_both limit=64m "$HELPER" limit_holds_in_every_tier
}

@test "the cache of a sleeping thread does not make a request fail" {
    passes_on_both debug=0,limit=64m "$HELPER" a_sleepers_cache_leaves_room_under_the_limit
}

@test "the limit holds for calloc, the aligned calls and realloc" {
    passes_on_both limit=64m "$HELPER" limit_holds_for_every_call
}

@test "the limit leaves out pages purged inside slabs, with or without a trim" {
    passes_on_both limit=64m "$HELPER" limit_leaves_out_pages_purged_inside_slabs 0
    passes_on_both limit=64m "$HELPER" limit_leaves_out_pages_purged_inside_slabs 1
}

@test "at the limit, single free pages inside slabs make room" {
    passes_on_both limit=64m "$HELPER" limit_finds_single_free_pages
}

@test "threads that race to the limit lose none of it" {
    passes_on_both limit=64m "$HELPER" limit_is_not_used_up_by_races
}

@test "the limit handler can make room or give up" {
    passes_on_both limit=64m "$HELPER" handler_makes_room
    passes_on_both limit=64m "$HELPER" handler_serves_every_tier
}

@test "the limit handler is not called when it is the kernel that refuses" {
    passes_on_both limit=64m "$HELPER" handler_is_only_for_the_limit
}

@test "a limit handler that hits the limit does not recurse for ever" {
    passes_on_both limit=64m "$HELPER" handler_hits_the_limit_itself
}

@test "there is no background thread by default" {
    passes "" "$HELPER" has_no_thread
}

@test "with purge_thread an idle process shrinks, and so does its forked child" {
    passes purge_thread "$HELPER" idle_parent_and_child_shrink
}

@test "a child has a purge thread even if the thread that forked had never allocated" {
    passes_on_both purge_thread "$HELPER" forks_from_a_new_thread
}

@test "a child's purge thread leaves the stacks of the parent's other threads alone" {
    TIME_LIMIT=60 passes_on_both purge_thread "$HELPER" child_reads_the_stacks_of_lost_threads
}

@test "children of children use one stack for their purge threads, and leak nothing by it" {
    passes purge_thread "$HELPER" generations_of_children_map_no_more
    passes purge_thread,debug,leaks "$HELPER" generations_of_children_map_no_more
}

@test "the purge thread blocks all signals" {
    passes_on_both purge_thread "$HELPER" purge_thread_blocks_signals
}

@test "the purge thread does not keep a process alive after pthread_exit" {
    TIME_LIMIT=30 passes purge_thread "$HELPER" main_thread_exits
}

@test "tcalloc_thread_flush works before, between and after allocations" {
    passes_on_both "" "$HELPER" flush_is_harmless
}

@test "malloc_trim takes the blocks that one thread has freed for another" {
    passes_on_both "" "$HELPER" trim_takes_blocks_in_transit
}

@test "tcalloc_thread_flush and cache_budget each shrink what sleeping threads hold" {
    passes cache_budget=256m "$HELPER" parked_caches keep
    kept=$output
    passes cache_budget=256m "$HELPER" parked_caches flush
    ((output < kept / 2)) || fail "$output KiB after a flush, $kept KiB without"
    passes cache_budget=1m "$HELPER" parked_caches keep
    ((output < kept / 2)) || fail "$output KiB on a small budget, $kept KiB on a large one"
}

@test "strategy=memory keeps less freed memory than strategy=speed" {
    passes strategy=memory "$HELPER" trim_threshold
    least=$output
    passes strategy=speed "$HELPER" trim_threshold
    ((least < output)) || fail "$least MiB for memory, $output MiB for speed"
}
