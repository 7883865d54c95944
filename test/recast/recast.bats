#!/usr/bin/env bats
# Slabs that hold blocks of several sizes at once. scene.h explains the arguments.
load ../harness/common

# Growing, shrinking, the smallest class, slabs of several units, and four generations.
GENERATIONS=("48 208" "1024 16" "7168 96" "320 64 160 32")

# in_every_scene SCENARIO [NAME=VALUE...]
in_every_scene() {
    local sizes state
    for state in mixed trimmed outlived; do
        for sizes in "${GENERATIONS[@]}"; do
            # shellcheck disable=SC2086
            passes debug=0,stack_depth=0,huge_pages=off "${@:2}" "$BIN/recast/helper" "$1" "$state" $sizes
        done
    done
    use_library checked
    passes debug=0,stack_depth=0,huge_pages=off "${@:2}" "$BIN/recast/helper" "$1" mixed 112 48 640
}

@test "a free of any address but a live block's is caught" {
    in_every_scene frees_every_other_address
}

@test "a double free is caught at once, and after the cache has been flushed" {
    in_every_scene frees_each_block_twice
}

@test "a double free with the mark overwritten is caught, by the flush at the latest" {
    for scenario in wipes_a_survivors_mark wipes_a_new_blocks_mark; do
        passes_on_both debug=0 "$BIN/recast/helper" "$scenario" mixed 48 208
        passes_on_both debug=0 "$BIN/recast/helper" "$scenario" trimmed 112 48 640
    done
}

@test "free_sized takes each block's own size, and no other" {
    in_every_scene frees_with_wrong_sizes
}

@test "the checked memcpy stops at each block's own end" {
    in_every_scene copies_up_to_and_past_the_end \
        "LD_PRELOAD=$SHIPPED:$TOP_BUILDDIR/memcpy/.libs/libtcalloc-memcpy.so"
}

@test "usable sizes and remaining bytes are each block's own" {
    in_every_scene measures_blocks
}

@test "realloc keeps the contents" {
    in_every_scene resizes_blocks
}

@test "calloc gives zeroes" {
    in_every_scene clears_blocks
}

@test "the statistics count each block in its own class" {
    in_every_scene counts_blocks
}

@test "the heap walk visits the live blocks, and no others" {
    in_every_scene walks_the_heap
}

@test "the leak scan follows pointers in live blocks, and not in freed ones" {
    in_every_scene finds_leaks
}

@test "debug mode can be turned on afterwards" {
    in_every_scene turns_debug_mode_on
}

@test "a debug block made as its slab's last survivor goes has the right mark" {
    TCALLOC_OPTIONS=debug=0,stack_depth=0,huge_pages=off timeout "$TIME_LIMIT" \
        "$BIN/recast/inside" makes_a_debug_block_as_the_last_survivor_goes
}

@test "a double free of the last survivor is caught when only the slab's tail is purged" {
    passes_on_both debug=0,huge_pages=off "$BIN/recast/helper" \
        frees_the_last_survivor_twice_after_a_trim 13312 14336
}

@test "a double free of the block that took a survivor's place names that block's size" {
    passes_on_both debug=0,huge_pages=off "$BIN/recast/helper" \
        frees_the_block_in_a_survivors_place_twice 13312 14336
}
