#!/usr/bin/env bats
# Mistakes with user heaps get the reports that they get with any block.
load common

DEBUG=debug=1,stack_depth=0

@test "a double free is caught in every tier" {
    for size in "${TIER_SIZES[@]}"; do
        for mode in "${MODES[@]}"; do
            aborts "$mode" "$HELPER" double_free "$size"
            says '^tcalloc: free\(\): .*double free'
        done
    done
}

@test "a pointer into a block is caught in every tier" {
    for size in "${TIER_SIZES[@]}"; do
        for offset in 1 16; do
            aborts "" "$HELPER" interior_free "$size" "$offset"
            says "invalid pointer 0x[0-9a-f]+ \($offset bytes into the [0-9]+-byte block"
        done
    done
}

@test "a parked place is no block, even to the thread that owns its shard" {
    for size in 48 1024 16384; do
        aborts "" "$HELPER" parked_place "$size" free 0
        says '^tcalloc: free\(\): .*double free'
        aborts "" "$HELPER" parked_place "$size" free 16
        says '^tcalloc: free\(\): '
        aborts "" "$HELPER" parked_place "$size" realloc 0
        says '^tcalloc: realloc\(\): .*double free'
        aborts "" "$HELPER" parked_place "$size" usable_size 0
        says '^tcalloc: malloc_usable_size\(\): '
    done
}

@test "that thread's pointers into a block are caught too" {
    for offset in 1 16; do
        aborts "" "$HELPER" interior_free_by_owner 48 "$offset"
        says "invalid pointer 0x[0-9a-f]+ \($offset bytes into the 48-byte block"
    done
}

@test "a wrong size is caught in every tier" {
    for size in "${TIER_SIZES[@]}"; do
        aborts "" "$HELPER" wrong_size "$size"
        says "free_sized\(\): invalid size $((2 * size)) "
    done
}

@test "a block is stale after its heap's reset or destruction" {
    for size in "${TIER_SIZES[@]}"; do
        for mode in "" "$DEBUG"; do
            aborts "$mode" "$HELPER" use_after "$size" destroy free
            says '^tcalloc: free\(\): .*double free'
            aborts "$mode" "$HELPER" use_after "$size" reset realloc
            says '^tcalloc: realloc\(\): .*double free'
        done
    done
    aborts "" "$HELPER" use_after 48 destroy should_move
    says '^tcalloc: tcalloc_should_move\(\): use after free'
}

@test "debug mode catches a write after the destroy, and says who allocated and freed" {
    for size in 48 20000; do
        aborts debug=1 "$HELPER" use_after "$size" destroy write
        says "write after free in 0x[0-9a-f]+ \($size-byte block\) at offset 5"
        says 'allocated by thread [0-9]+ in tcalloc_heap_malloc\(\):'
        says 'freed by thread [0-9]+ in tcalloc_heap_destroy\(\):'
        says '#0 .*victim'
    done
}

@test "the destroy checks red zones and guards" {
    for mode in "$DEBUG" guard=1,stack_depth=0; do
        aborts "$mode" "$HELPER" overflow 41
        says '^tcalloc: tcalloc_heap_destroy\(\): buffer overflow in .* at offset 41'
    done
}

@test "the checked memcpy stops at the end of a heap's block" {
    aborts stack_depth=0 "LD_PRELOAD=$SHIPPED:$TOP_BUILDDIR/memcpy/.libs/libtcalloc-memcpy.so" \
        "$HELPER" copy_past_the_end 48
    says 'refused to write 41 bytes at offset 8 of 0x[0-9a-f]+ \(48-byte block\)'
}

@test "every function reports a destroyed heap, and a handler may carry on" {
    for call in malloc calloc aligned_alloc realloc live_bytes reset destroy; do
        aborts "" "$HELPER" destroyed_handle "$call"
        says "^tcalloc: tcalloc_heap_$call\(\): invalid heap 0x[0-9a-f]+ \(destroyed"
        passes "$DEBUG" "$HELPER" destroyed_handle "$call"
    done
}

@test "a wild handle is reported, and never followed" {
    for handle in 0 1 0x100000000 0x7f0000001000 0xffffffffffffffff; do
        aborts "" "$HELPER" wild_handle "$handle"
        says '^tcalloc: tcalloc_heap_malloc\(\): invalid heap '
    done
}
