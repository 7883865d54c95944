#!/usr/bin/env bats
# Each kernel memory call of a mixed workload fails in turn.
load ../harness/common
load common

FOREVER=0xffffffffffffffff

@test "any one call may fail" {
    runs_on plain "" "$BIN/kernel/helper" refuses_in_turn 1 1
}

# The soak tries every point.
@test "every call may fail from any point on" {
    runs_on plain "" "$BIN/kernel/helper" refuses_in_turn "$FOREVER" "${STRIDE:-5}"
}

@test "a run of calls may fail, with one arena and large pages" {
    runs_on pages-64k arenas=1 "$BIN/kernel/helper" refuses_in_turn 4 3
}

@test "calls may fail while the page map needs new leaves" {
    runs_on scattered "" "$BIN/kernel/helper" refuses_in_turn 2 11
}

@test "calls may fail while huge pages are being asked for" {
    runs_on plain strategy=speed "$BIN/kernel/helper" refuses_in_turn 3 17
}

@test "calls that the heap can do without may fail among many threads" {
    for arenas in "${ARENA_COUNTS[@]}"; do
        runs_on unreliable "arenas=$arenas" "$BIN/kernel/random" 1 700 6
    done
}

@test "a process may start with no memory to be had" {
    runs_on exhausted "" "$BIN/kernel/helper" starts_without_memory
}
