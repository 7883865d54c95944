#!/usr/bin/env bats
# Taking back the caches of threads that sleep.
load ../harness/common

HELPER=$BIN/recast/helper

@test "a sleeper's cache goes back while another thread just works" {
    passes_on_both debug=0 "$HELPER" is_taken_by_upkeep
}

@test "a thread wakes and works after its cache was closed or taken" {
    passes_on_both debug=0 "$HELPER" sleeps closed works
    passes_on_both debug=0 "$HELPER" sleeps taken works
}

@test "a thread exits after its cache was closed or taken" {
    passes_on_both debug=0 "$HELPER" sleeps closed exits
    passes_on_both debug=0 "$HELPER" sleeps taken exits
}

@test "a thread forks after its cache was closed or taken" {
    passes_on_both debug=0 "$HELPER" sleeps closed forks
    passes_on_both debug=0 "$HELPER" sleeps taken forks
}

@test "another thread forks while a cache is closed or taken" {
    passes_on_both debug=0 "$HELPER" sleeps closed is_forked_over
    passes_on_both debug=0 "$HELPER" sleeps taken is_forked_over
}

@test "a double free that a take-back finds is reported with no lock held" {
    for library in "${LIBRARY_NAMES[@]}"; do
        use_library "$library"
        TIME_LIMIT=20 succeeds debug=0 "$HELPER" takes_back_a_block_that_was_freed_twice
        says '^tcalloc: free\(\): double free of 0x[0-9a-f]+ \(208-byte block\)'
    done
}

@test "no block is lost or doubled, wherever in malloc a thread is stopped" {
    passes debug=0,cache_budget=256m "$HELPER" is_stopped_in malloc small
}

@test "no block is lost or doubled, wherever in free a thread is stopped" {
    passes debug=0,cache_budget=256m "$HELPER" is_stopped_in free small
}

@test "no medium block is lost or doubled, wherever in malloc a thread is stopped" {
    passes debug=0,cache_budget=1g "$HELPER" is_stopped_in malloc medium
}

@test "no medium block is lost or doubled, wherever in free a thread is stopped" {
    passes debug=0,cache_budget=1g "$HELPER" is_stopped_in free medium
}

@test "a medium block that shrinks while it is being freed is not cached at its old size" {
    succeeds debug=0 "$HELPER" is_resized_during_free
}
