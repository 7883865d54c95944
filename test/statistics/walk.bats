#!/usr/bin/env bats
# The heap walk, and the list of what was allocated between two points.
load common

@test "the walk finds the live blocks of both kinds, and no freed one" {
    in_each_mode walk_is_exact
}

@test "the walk and the statistics are right about moved pages, and the holes that they leave" {
    passes debug=0 "$HELPER" walk_finds_a_moved_block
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
