#!/usr/bin/env bats
# Large blocks that are built from the pages of freed ones.
load ../harness/common
load common

HELPER=$BIN/kernel/helper

@test "gaps that are each too short serve a larger block, with no page fault" {
    for machine in plain old scattered; do
        runs_on "$machine" huge_pages=off "$HELPER" gaps_serve_a_larger_block
    done
    runs_on plain "" "$HELPER" gaps_serve_a_larger_block
}

@test "calloc clears pages that have moved" {
    runs_on plain "" "$HELPER" calloc_clears_moved_pages
}

@test "a move needs no room under the limit" {
    runs_on plain huge_pages=off "$HELPER" moves_need_no_room_under_the_limit
}

@test "a huge block that was invited to huge pages still grows without a copy" {
    for machine in plain old scattered; do
        runs_on "$machine" "" "$HELPER" invited_block_grows_without_a_copy
    done
}

@test "locks and advice that a program leaves on freed blocks do no harm" {
    runs_on plain "" "$HELPER" split_mappings_do_no_harm lock
    runs_on plain "" "$HELPER" split_mappings_do_no_harm advise
}

@test "any step of a move may fail, and another thread may then take its target" {
    runs_on plain "" "$HELPER" refuses_each_step_of_a_move 1
    runs_on old "" "$HELPER" refuses_each_step_of_a_move 2
}

@test "the model holds while threads move pages and fork" {
    for machine in plain unreliable pages-64k; do
        runs_on "$machine" strategy=speed,huge_pages=off "$HELPER" moves_follow_the_model
    done
}

@test "moves and holes stop at the budget of mappings, and the heap works on" {
    runs_on plain strategy=speed,huge_pages=off "$HELPER" moves_stop_at_the_budget
    runs_on plain "" "$HELPER" holes_stop_at_the_budget
}
