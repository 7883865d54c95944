#!/usr/bin/env bats
# Other page sizes, address spaces and settings of transparent huge pages.
load ../harness/common
load common

MIB=$((1 << 20))

follows_the_model() {
    for arenas in "${ARENA_COUNTS[@]}"; do
        runs_on "$1" "arenas=$arenas" "$BIN/seam/random" 7 500 4
    done
    runs_on "$1" strategy=memory "$BIN/seam/random" 8 300 4
    runs_on "$1" strategy=speed "$BIN/seam/random" 9 300 4
}

@test "pages of 16 KiB" {
    follows_the_model pages-16k
}

@test "pages of 64 KiB" {
    follows_the_model pages-64k
}

@test "a 39-bit address space" {
    follows_the_model 39-bits
    runs_on 39-bits "" "$BIN/seam/helper" larger_than_the_address_space
}

@test "mappings scattered anywhere" {
    follows_the_model scattered
}

@test "mappings that collide in the slab map" {
    follows_the_model colliding
    runs_on colliding "" "$BIN/seam/helper" displaced_slabs
}

@test "huge pages always on: 256 threads with a block each stay small" {
    runs_on always-huge "" "$BIN/seam/helper" many_small_threads
}

@test "huge pages always on: a small heap stays small" {
    runs_on always-huge "" "$BIN/seam/helper" one_block_of_each_size
}

@test "huge pages always on: sparse heaps stay small, also after a dense start" {
    for size in $((MIB / 8)) $MIB $((8 * MIB)) $((64 * MIB)); do
        runs_on always-huge "" "$BIN/seam/helper" sparse "$size" 0
        runs_on always-huge "" "$BIN/seam/helper" sparse "$size" $((16 * MIB))
    done
}

@test "a large, dense heap gets huge pages" {
    for size in 64 16000 100000 $((16 * MIB)) $((40 * MIB)); do
        runs_on plain "" "$BIN/seam/helper" dense "$size" 50 110
    done
}

@test "huge_pages=off holds even where they are always on" {
    for size in 1000 $((40 * MIB)); do
        runs_on always-huge huge_pages=off "$BIN/seam/helper" dense "$size" 0 0
    done
}
