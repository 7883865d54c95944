#!/usr/bin/env bats
# What must hold while memory goes back to the kernel, and afterwards.
load ../harness/common
load common

HELPER=$BIN/kernel/helper

@test "a range stays mapped while another thread withdraws its invitation" {
    runs_on plain huge_pages=off "$HELPER" owner_waits_for_a_withdrawal neighbour
    runs_on plain huge_pages=off "$HELPER" owner_waits_for_a_withdrawal age
}

@test "a region stays mapped while another thread collapses it" {
    runs_on plain "" "$HELPER" owner_waits_for_a_collapse
}

@test "the cap on dirty memory holds for the frees that follow a purge by age" {
    runs_on plain "" "$HELPER" cap_holds_after_a_purge_by_age
}

@test "it also holds after a large free, while other threads make the heap grow" {
    runs_on plain huge_pages=off "$HELPER" cap_holds_after_a_large_free_while_growth_is_pending
}

@test "a request is not refused as hopeless while its room is being purged" {
    runs_on plain "" "$HELPER" a_request_is_not_hopeless_while_its_room_is_being_purged
}
