#!/usr/bin/env bats
# Guarded blocks: what they catch, how many there are, and who gets which SIGSEGV.
# shellcheck disable=SC2154 # `run` sets $status and $stderr
load common

SIZES=(48 4096 20000 $((8 << 20)))

@test "a use after free stops at the instruction, with all three stacks" {
    ends_with "$STATUS_SEGV" guard=1 touch read 48 5 freed
    says 'guard: read after free in 0x[0-9a-f]+ \(48-byte block\) at offset 5$'
    equal "$(first_frame_of allocated) $(first_frame_of freed) $(first_frame_of detected)" \
        "make_block drop_block touch_block"
    line=$(grep -n '(void)\*at' "$BATS_TEST_DIRNAME/faults.c" | cut -d: -f1)
    says "#0 +touch_block .*faults.c:$line "
}

@test "reads and writes past the end, and after free, are caught at every size" {
    for size in "${SIZES[@]}"; do
        ends_with "$STATUS_SEGV" "$QUICK" touch read "$size" "$size"
        says "buffer overflow by a read in .* \($size-byte block\) at offset $size$"
        ends_with "$STATUS_SEGV" "$QUICK" touch write "$size" "$size"
        says 'buffer overflow by a write'
        ends_with "$STATUS_SEGV" "$QUICK" touch write "$size" 0 freed
        says 'write after free'
    done
}

@test "a write to the bytes that alignment leaves is caught at free" {
    aborts "$QUICK" "$HELPER" touch write 13 13
    says 'free\(\): buffer overflow in .* \(13-byte block\) at offset 13$'
    aborts "$QUICK" "$HELPER" touch write 13 -1
    says 'buffer underflow .* at offset -1$'
    passes "$QUICK" "$HELPER" touch write 13 12
}

@test "with guard_side=before, an underflow stops at the instruction, and free finds an overflow" {
    for options in "$QUICK,guard_side=before"{,",guard_pool=64m"}; do
        for size in "${SIZES[@]}"; do
            ends_with "$STATUS_SEGV" "$options" touch read "$size" -1
            says "buffer underflow by a read in .* \($size-byte block\) at offset -1$"
        done
        ends_with "$STATUS_SEGV" "$options" touch write 13 -1
        says 'buffer underflow by a write'
        for offset in 13 3000; do
            aborts "$options" "$HELPER" touch write 13 "$offset"
            says "free\(\): buffer overflow in .* at offset $offset$"
        done
        passes "$options" "$HELPER" touch write 13 12
    done
}

@test "bad frees of guarded blocks are reported" {
    for scenario in "free_twice:double free" "free_inside:invalid pointer" \
        "free_wrong_size:invalid size"; do
        aborts "$QUICK" "$HELPER" "${scenario%:*}" 100
        says "${scenario#*:}"
        says '100 bytes, guarded'
    done
}

@test "the program's handler may carry on" {
    passes_on_both "$QUICK,guard_pool=1m" "$HELPER" carries_on
    passes_on_both "$QUICK" "$HELPER" carries_on
}

@test "one block in N is guarded" {
    for size in 41 20001; do
        passes guard=100 "$HELPER" count_guarded "$size" 100000
        within "$output" 1000 1
    done
    passes guard=1 "$HELPER" count_guarded 41 5000
    equal "$output" 5000
}

@test "a full pool leaves blocks unguarded, and the program its share of mappings" {
    succeeds guard=1,guard_pool=1m "$HELPER" count_guarded 41 1000 kept
    equal "$output" $(((256 << 10) / $(getconf PAGESIZE)))
    limit=$(</proc/sys/vm/max_map_count)
    ((limit < 100000)) || return 0
    succeeds guard=1,guard_pool=64g "$HELPER" count_guarded 41 "$limit" kept
    equal "$output" $((limit / 4))
}

@test "without a pool, the program runs on after a message" {
    succeeds guard=1,guard_pool=1 "$HELPER" count_guarded 41 10
    says 'going on without guards'
    equal "$output" 0
}

@test "any other SIGSEGV reaches the program's handler, or kills it" {
    for installed in first later; do
        passes guard=1 "$HELPER" segv "$installed" own
    done
    ends_with 3 guard=1 segv first wild
    for case in "none wild" "none sent" "none own" "later wild"; do
        ends_with "$STATUS_SEGV" guard=1 segv "${case% *}" "${case#* }"
        [[ $stderr != *tcalloc* ]] || fail "$stderr"
    done
}

@test "a program with its own handler and a small signal stack still gets the report" {
    for installed in first later; do
        ends_with "$STATUS_SEGV" guard=1 segv "$installed" overflow
        equal "$(first_frame_of detected)" overflow
    done
}

@test "a handler that passes on only the signal's number reaches the one before it" {
    passes guard=1 "$HELPER" plain_chain
}

@test "a handler that is installed again does not get a fault for ever" {
    ends_with "$STATUS_SEGV" guard=1 installs_again
    ((${#output} >= 1 && ${#output} <= 10)) || fail "the handler ran ${#output} times"
}

@test "a fault is reported once, while other threads get guarded blocks" {
    for _ in {1..10}; do
        ends_with "$STATUS_SEGV" "$QUICK" overflow_among_threads
        equal "$(grep -c 'buffer overflow' <<<"$stderr")" 1
    done
}

@test "a stack is right through a library that took an unloaded one's place" {
    ends_with "$STATUS_SEGV" guard=1 replaces_plugin "$BIN"/guards/.libs/{narrow,wide}.so
    equal "$(first_frame_of allocated)" plugin_allocate
    says '#1 +make_in_plugin '
}

@test "guards keep no descriptor, which would hold a daemon's pipe to its parent open" {
    passes "" ls /proc/self/fd
    expected=$output
    passes guard=1 ls /proc/self/fd
    equal "$output" "$expected"
}

@test "guarded blocks serve every call" {
    needs_growing_pool
    passes_on_both guard=1 "$HELPER" every_call
    passes_on_both guard=1,guard_side=before "$HELPER" every_call
    passes_on_both guard=1 "$HELPER" meets_debug_mode
    passes_on_both guard=1 "$BIN/model/random" 2 400 4 fork
}

@test "so do those of a fixed pool" {
    options=guard=1,guard_pool=64m,log=/dev/null
    passes_on_both "$options" "$HELPER" every_call
    passes_on_both "$options" "$HELPER" meets_debug_mode
    passes_on_both "$options" "$BIN/model/random" 2 400 4 fork
}
