#!/usr/bin/env bats
# tcalloc_should_move and tcalloc_packed_copy, through the example in docs/heaps.md.
load common

TABLE=$BATS_FILE_TMPDIR/table

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    # shellcheck disable=SC2016 # they are Markdown's backticks
    sed -n '/^## Moving blocks/,$p' "$TOP_SRCDIR/docs/heaps.md" | sed -n '/^```c$/,/^```$/p' |
        grep -v '^```' >example.c
    $TEST_CC -O1 -Wall -Werror -fPIC -fno-builtin -pthread -D_GNU_SOURCE -o table \
        -I"$TOP_SRCDIR/include" -I"$TOP_SRCDIR/test" -include heaps/heaps.h example.c \
        "$TOP_SRCDIR"/test/heaps/table.c "$TOP_SRCDIR"/test/support/{blocks,check,process,scenario}.c
}

@test "a table that loses 90% of its entries gets back to within 1.2 times its live bytes" {
    passes "" "$TABLE" shrinks 200 200 1
}

@test "so does one of many sizes, made by several threads" {
    use_library checked
    passes "" "$TABLE" shrinks 100 400 3
    passes "" "$TABLE" shrinks 2000 6000 2
}

@test "so does one in a user heap, and the copies stay in it" {
    use_library checked
    passes "" "$TABLE" shrinks 100 400 2 heap
}

@test "so do the survivors in recast slabs" {
    use_library checked
    passes "" "$TABLE" shrinks_after_recasts
}

@test "a copy keeps its alignment" {
    passes "" "$TABLE" copies_stay_aligned
    passes "" "$TABLE" copies_stay_aligned heap
}

@test "blocks that would gain nothing stay, in every mode" {
    for mode in "${MODES[@]}"; do
        passes "$mode" "$TABLE" full_slabs_and_large_blocks_stay
    done
}

@test "the moves come to an end where other blocks keep every slab in use" {
    passes "" "$TABLE" ends_beside_blocks_that_stay
    passes "" "$TABLE" ends_beside_blocks_that_stay heap
    passes "" "$TABLE" large_blocks_fill_their_slabs
}
