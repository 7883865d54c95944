#!/usr/bin/env bats
# Crowds of threads in shared spaces; the cap and the limit at awkward moments; address space.
load ../harness/common

HELPER=$BIN/spans/helper
STEPS=400

setup() {
    skip_in_debug_build
}

# crowd OPTIONS SCENARIO SEED LIMIT: the library counts the CPUs as it starts, and finds one.
crowd() {
    passes_on_both "$1" taskset -c "$(first_cpu)" "$HELPER" "$2" "$3" "$STEPS" "$MAX_ARENAS" "$4"
}

@test "stalled threads in shared spaces trade blocks, fork and trim on one CPU" {
    crowd "" crowd_on_one_cpu 10 0
}

@test "stalled threads in shared spaces do the same in parallel" {
    crowd strategy=memory crowd_spreads_to_every_cpu 20 0
}

@test "stalled threads that keep meeting the limit leave it exact" {
    crowd limit=96m crowd_spreads_to_every_cpu 30 $((96 << 20))
}

@test "the cap on dirty memory falls when a huge block is freed or shrunk" {
    passes_on_both "" "$HELPER" cap_falls_with_a_huge_block
}

@test "the cap on dirty memory covers frees that find their space locked" {
    passes_on_both huge_pages=off "$HELPER" cap_covers_frees_that_find_the_lock_held
}

@test "realloc at the limit grows a block into the room that dirty memory had" {
    passes_on_both limit=64m "$HELPER" realloc_grows_into_what_was_dirty
}

@test "malloc at the limit waits for another thread's purge" {
    passes_on_both limit=64m,strategy=speed,huge_pages=off "$HELPER" malloc_outwaits_a_purge
}

# A cap that is large but fixed: purges go on, and small dirty spans have room to gather.
@test "a steady mix of large blocks does not gather mappings" {
    passes_on_both strategy=memory,huge_pages=off MALLOC_TRIM_THRESHOLD_=100000000 \
        "$HELPER" mappings_stay_few
}

@test "a request that cannot be met makes no holes" {
    passes "" "$HELPER" a_hopeless_request_makes_no_holes
}

@test "blocks with mappings of their own keep to the budget of mappings" {
    passes "" "$HELPER" own_mappings_keep_to_the_budget
}

@test "advice on a block that glibc would have unmapped ends with that block" {
    local dont_fork=10 wipe_on_fork=18
    for size in $((256 << 10)) $((4 << 20)) $((64 << 20)); do
        passes "" "$HELPER" advice_ends_with_its_block "$size" "$dont_fork"
        passes "" "$HELPER" advice_ends_with_its_block "$size" "$wipe_on_fork"
    done
}
