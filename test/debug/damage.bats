#!/usr/bin/env bats
# Debug mode finds damage at every position, and none where there is none.
load common

@test "every validator agrees with a byte loop at every size, misalignment and position" {
    "$BIN/debug/patterns" agree
}

@test "a write after free is placed exactly, at every byte in every tier" {
    passes "$QUICK,quarantine=1" "$HELPER" every_freed_byte
    passes "$QUICK,quarantine=1" "$HELPER" every_freed_huge_byte
}

@test "every byte of the red zones is watched, at any alignment and across threads" {
    passes_on_both "$QUICK" "$HELPER" every_zone_byte
    passes_on_both "$QUICK" "$HELPER" longest_tail_zone
}

@test "the red zone and the fill follow realloc" {
    passes_on_both "$QUICK" "$HELPER" zones_follow_realloc
    passes_on_both "$QUICK" "$HELPER" growth_spares_the_tail_zone
}

@test "an overflow across many blocks does not mislead the reporter" {
    passes_on_both "$QUICK" "$HELPER" long_overflow
}

@test "sizes 1 to 1,025 are filled, with the bytes chosen" {
    passes debug "$HELPER" new_fills 0xcb 0xdf
    passes debug,fill_new=0x11,fill_free=0 "$HELPER" new_fills 0x11 0
    passes debug MALLOC_PERTURB_=165 "$HELPER" new_fills 0x5a 0xa5
}

@test "calloc gives zeroes, not a fill, on both sides of every class boundary" {
    passes "$QUICK,quarantine=1" "$HELPER" calloc_over_the_fill
}

@test "a pointer just before a block, or a size one too small, is caught in every tier" {
    passes_on_both "$QUICK" "$HELPER" pointer_before_block
    passes_on_both "$QUICK" "$HELPER" size_off_by_one
}

@test "of two frees at one instant, exactly one is reported" {
    passes "$QUICK,quarantine=16k" "$HELPER" frees_at_one_instant
}

@test "debug and ordinary blocks live side by side" {
    passes_on_both debug=0 "$HELPER" nesting
    passes_on_both debug=0,quarantine=256k "$HELPER" threads_switch_modes
}

@test "the quarantine is first in, first out, and bounded in bytes" {
    passes "$QUICK,quarantine=1m" "$HELPER" first_in_first_out
    passes "$QUICK,quarantine=8m" "$HELPER" bounded_across_threads
}

@test "a block larger than the quarantine is kept too, and displaces no small one" {
    passes "$QUICK,quarantine=1m" "$HELPER" larger_than_the_quarantine
}

@test "a block that has left the quarantine is still known to a second free" {
    passes_on_both "$QUICK,quarantine=0" "$HELPER" double_free_after_the_quarantine
}

@test "the quarantine is emptied before a request fails" {
    passes_on_both "$QUICK,quarantine=32m,limit=16m" "$HELPER" quarantine_yields_to_a_shortage
}

@test "check_every finds damage in a block that is never freed" {
    passes check_every=10,stack_depth=0 "$HELPER" checks_every_few_calls
}

@test "each check can be turned off, and MALLOC_CHECK_ turns them on" {
    passes debug,validate=0 "$ERRORS" overflow_by_one
    passes debug,fill=0 "$ERRORS" write_after_free
    passes debug,mismatch=0 "$ERRORS" new_then_free
    passes debug=0 MALLOC_PERTURB_=1 "$ERRORS" overflow_by_one
    aborts stack_depth=0 MALLOC_CHECK_=3 "$ERRORS" overflow_by_one
}
