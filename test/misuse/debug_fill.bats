#!/usr/bin/env bats
# Debug fill: patterns in new and freed blocks, and reports of writes after free.
load ../harness/common

HELPER=$BIN/misuse/helper
# A build with --enable-debug-fill must need no option.
DEBUG=debug=1
((DEBUG_DEFAULT == 0)) || DEBUG=
KEPT_SIZES=("${SMALL_SIZES[@]}" "${MEDIUM_SIZES[@]}")

# stale_write_is_reported SCENARIO
stale_write_is_reported() {
    for size in "${KEPT_SIZES[@]}"; do
        for offset in 0 8 17 $((size - 1)); do
            aborts "$DEBUG" "$HELPER" "$1" "$size" "$offset"
            says "^tcalloc: .*write after free.*offset $offset\b"
        done
    done
}

@test "new blocks hold 0xCB in every tier" {
    for size in "${TIER_SIZES[@]}"; do
        passes_on_both "$DEBUG" "$HELPER" new_blocks_hold "$size" 0xCB
    done
}

@test "the part that realloc adds holds 0xCB in every tier" {
    for size in "${TIER_SIZES[@]}"; do
        passes "$DEBUG" "$HELPER" grown_tails_hold "$size" 0xCB
    done
}

@test "freed blocks hold 0xDF" {
    for size in "${KEPT_SIZES[@]}"; do
        passes_on_both "$DEBUG" "$HELPER" freed_blocks_hold "$size" 0xDF
    done
}

@test "calloc gives zeroes, not the fill, at every class boundary" {
    passes_on_both "$DEBUG" "$HELPER" calloc_gives_zeroes
}

@test "writing every usable byte raises no alarm" {
    passes_on_both "$DEBUG" "$HELPER" uses_every_usable_byte
}

@test "a write after free is reported before the block is reused" {
    stale_write_is_reported stale_write_then_reuse
}

@test "a write after free is reported at exit" {
    stale_write_is_reported stale_write_then_exit
}

@test "a write after free is reported by tcalloc_check_heap" {
    stale_write_is_reported stale_write_then_check
}

@test "a trim does not wipe out the evidence of a write after free" {
    stale_write_is_reported stale_write_then_trim
}

@test "a write to a freed huge block does not go unnoticed" {
    run --separate-stderr preloaded "$DEBUG" "$HELPER" stale_write_then_exit "${HUGE_SIZES[0]}" 17
    # If the mapping has gone, the write itself faults.
    ((status == 128 + 11)) || says '^tcalloc: .*write after free.*offset 17\b'
}

@test "debug=0 turns the fill off" {
    passes debug=0 "$HELPER" stale_write_then_exit 48 17
}
