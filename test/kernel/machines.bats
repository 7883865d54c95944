#!/usr/bin/env bats
# Other page sizes and address spaces.
load ../harness/common
load common

follows_the_model() {
    for arenas in "${ARENA_COUNTS[@]}"; do
        runs_on "$1" "arenas=$arenas" "$BIN/kernel/random" 7 500 4
    done
    runs_on "$1" strategy=memory "$BIN/kernel/random" 8 300 4
    runs_on "$1" strategy=speed "$BIN/kernel/random" 9 300 4
}

@test "the model holds with pages of 16 KiB" {
    follows_the_model pages-16k
}

@test "the model holds with pages of 64 KiB" {
    follows_the_model pages-64k
}

@test "the model holds in a 39-bit address space, and larger requests fail" {
    follows_the_model 39-bits
    runs_on 39-bits "" "$BIN/kernel/helper" larger_than_the_address_space
}

@test "the model holds with mappings scattered anywhere" {
    follows_the_model scattered
}

@test "the model holds with slabs that collide in the slab map, and bad frees abort" {
    follows_the_model colliding
    runs_on colliding "" "$BIN/kernel/helper" displaced_slabs
}

@test "slabs that collide get a larger map, and the model holds while they move to it" {
    runs_on colliding-at-first "" "$BIN/kernel/helper" collisions_enlarge_the_slab_map
    follows_the_model colliding-at-first
}
