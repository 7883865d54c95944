#!/usr/bin/env bats
# Statistics, the heap walk and tcalloc_remaining_bytes.
# shellcheck disable=SC2154,SC2030,SC2031 # `run` sets $stderr
load ../harness/common

HELPER=$BIN/inside/helper

# in_each_mode SCENARIO
in_each_mode() {
    passes_on_both debug=0 "$HELPER" "$1"
    passes_on_both debug=1 "$HELPER" "$1"
}

# json_holds TEXT: it is one whole report, whose figures add up.
json_holds() {
    python3 -c '
import json, sys
stats = json.loads(sys.argv[1])
footprint, classes = stats["footprint"], {row["size"]: row for row in stats["classes"]}
assert (stats["format"], stats["version"]) == ("libtcalloc-stats", 1)
assert stats["mapped"] == sum(stats[k] for k in ("live", "cached", "slab_free", "dirty", "clean"))
assert stats["mapped"] == sum(arena["mapped"] for arena in stats["arenas"])
assert stats["live"] == sum(row["live_bytes"] for row in classes.values())
assert footprint["resident"] == sum(footprint[k] for k in ("slabs", "large", "unused", "metadata"))
assert classes[1024]["live_blocks"] in range(1000, 1010) and classes[4 << 20]["live_blocks"] == 2
' "$1"
}

@test "address space and resident bytes are what smaps shows" {
    in_each_mode matches_the_kernel
    passes strategy=speed,huge_pages=1 "$HELPER" matches_the_kernel
}

@test "each class counts its blocks and how full its slabs are" {
    in_each_mode counts_by_class
}

@test "callers with a shorter or a longer struct are served" {
    passes "" "$HELPER" structs_can_grow
}

@test "arenas show contention, and statistics can be read while threads allocate" {
    passes_on_both "" "$HELPER" shows_contention
}

@test "the text has totals, classes and arenas" {
    passes debug=0 "$HELPER" prints 1
    stderr=$output
    says '^  resident +[1-9][0-9]+ bytes'
    says '^ +1024 +1000 +1024000 .* 9[0-9]% '
    says '^ +4194304 +2 +6291456 +0$'
    says '^ +0 +1 +0 +[1-9][0-9]+ +[1-9][0-9]+$'
}

@test "the JSON has a version, and adds up" {
    for options in debug=0 debug=1; do
        passes "$options" "$HELPER" prints 2
        json_holds "$output"
    done
}

@test "stats_format chooses the report at exit" {
    succeeds stats=1,stats_format=json "$HELPER" prints 0
    json_holds "$stderr"
    succeeds stats=1,stats_format=text "$HELPER" prints 0
    says '^by class'
}

@test "a full disk or a bad argument gives an error number" {
    passes "" "$HELPER" print_fails
}

@test "the walk finds the live blocks of both kinds, and no freed one" {
    in_each_mode walk_is_exact
}

@test "the visitor may allocate, and is not shown its own blocks" {
    in_each_mode visitor_may_allocate
}

@test "the walk does not fault on a block that the program has protected" {
    in_each_mode walk_passes_a_protected_block
}

@test "a walk with no memory fails before its first visit" {
    passes debug=0 "$HELPER" walk_without_memory
}

@test "debug mode lists what was allocated between two points, by serial number" {
    succeeds debug=1 "$HELPER" lists_between
    says '^tcalloc: alive: serial [0-9]+, 0x[0-9a-f]+ \(700-byte block\), allocated at:$'
    says '^tcalloc: alive: 705 bytes in 2 blocks$'
    succeeds debug=0 "$HELPER" cannot_list
    says 'debug mode is off'
}

@test "remaining bytes run to the end of the block, in every tier" {
    in_each_mode remaining_in_blocks
}

@test "memory that is not ours has no limit" {
    in_each_mode remaining_elsewhere
}

@test "a debug block ends at its exact size" {
    passes_on_both debug=0 "$HELPER" remaining_is_exact
}

@test "pages that were only read are not resident" {
    printf '%s\n' 6.7 "$(uname -r)" | sort -C -V || skip "the kernel cannot tell before Linux 6.7"
    in_each_mode leaves_out_pages_only_read
}
