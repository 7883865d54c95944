#!/usr/bin/env bats
# Small and medium blocks that pass from consumers to producers through depots.
load ../harness/common
load ../kernel/common

DEPOTS=$BIN/model/depots
SIZES=(1500 16384 20000 100000)

for_each_size() {
    for size in "${SIZES[@]}"; do
        runs_on "" "$1" "$DEPOTS" "$2" "$size"
    done
}

@test "blocks flow through depots while threads sleep, trim and fork" {
    for arenas in "${ARENA_COUNTS[@]}"; do
        runs_on "" "arenas=$arenas" "$DEPOTS" flow 1 300 fork
    done
}

@test "a block in a depot cannot be freed again" {
    for size in "${SIZES[@]}"; do
        run --separate-stderr env TCALLOC_OPTIONS=debug=0 timeout "$TIME_LIMIT" \
            "$DEPOTS" double_free "$size"
        equal "$status" "$STATUS_ABORTED"
        says '^tcalloc: free\(\): .*double free'
    done
}

@test "the statistics do not count it as live" {
    for_each_size "" statistics
}

@test "depots are emptied before a request fails" {
    for_each_size limit=32m shortage
}

@test "an unused depot gives up its blocks and all its capacity" {
    for_each_size "" disuse
}
