#!/usr/bin/env bats
# Transparent huge pages go to large, dense heaps only, whatever the system's setting.
load ../harness/common
load common

MIB=$((1 << 20))

@test "huge pages always on: 256 threads with a block each stay small" {
    runs_on always-huge "" "$BIN/kernel/helper" many_small_threads
}

@test "huge pages always on: a small heap stays small" {
    runs_on always-huge "" "$BIN/kernel/helper" one_block_of_each_size
}

@test "huge pages always on: sparse heaps stay small, also after a dense start" {
    for size in $((MIB / 8)) $MIB $((8 * MIB)) $((64 * MIB)); do
        runs_on always-huge "" "$BIN/kernel/helper" sparse "$size" 0
        runs_on always-huge "" "$BIN/kernel/helper" sparse "$size" $((16 * MIB))
    done
}

@test "a large, dense heap gets huge pages" {
    for size in 64 16000 100000 $((16 * MIB)) $((40 * MIB)); do
        runs_on plain "" "$BIN/kernel/helper" dense "$size" 50 120
    done
}

@test "the first large block that a program fills gets huge pages" {
    for size in $((10 * MIB)) $((30 * MIB)); do
        runs_on plain "" "$BIN/kernel/helper" first_block "$size"
    done
}

@test "a filled large block is evidence for one of half or twice its size" {
    runs_on plain "" "$BIN/kernel/helper" after_another_size $((40 * MIB)) $((80 * MIB))
    runs_on plain "" "$BIN/kernel/helper" after_another_size $((80 * MIB)) $((40 * MIB))
}

@test "two large blocks that are made first and filled later lose no evidence" {
    runs_on plain "" "$BIN/kernel/helper" filled_later
}

@test "only one block is trusted, however many threads and sizes there are" {
    runs_on plain "" "$BIN/kernel/helper" one_block_is_trusted
}

@test "a sparse table gets no huge pages for what was filled at another size" {
    runs_on plain "" "$BIN/kernel/helper" sparse_table_after_a_filled_block
}

@test "a first block's ends, a sparse table and the blocks after a sparse one get none" {
    runs_on plain "" "$BIN/kernel/helper" sparse_first_blocks
}

@test "huge_pages=off holds even where they are always on" {
    for size in 1000 $((40 * MIB)); do
        runs_on always-huge huge_pages=off "$BIN/kernel/helper" dense "$size" 0 0
    done
}
