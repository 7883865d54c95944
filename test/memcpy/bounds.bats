#!/usr/bin/env bats
# tcalloc_remaining_bytes.
load common

@test "remaining bytes run to the end of the block, in every tier" {
    in_each_mode remaining_in_blocks
}

@test "memory that is not ours has no limit" {
    in_each_mode remaining_elsewhere
}

@test "a debug block ends at its exact size" {
    passes_on_both debug=0 "$HELPER" remaining_is_exact
}
