#!/usr/bin/env bats
# guard=1 guards every block, or says that it cannot.
# shellcheck disable=SC2154,SC2030,SC2031 # `run` sets $status and $stderr
load common

# says_once PATTERN
says_once() {
    says "goes unguarded: .*$1"
    equal "$(grep -c 'goes unguarded' <<<"$stderr")" 1
}

@test "a read after free is reported with 50,000 blocks live" {
    needs_growing_pool
    ends_with "$STATUS_SEGV" "$QUICK" reads_late 50000
    says 'guard: read after free'
    [[ $stderr != *unguarded* ]]
}

@test "a million blocks are guarded at once, in a few mappings" {
    needs_growing_pool
    passes "$QUICK" "$HELPER" holds_many 1000000
}

@test "blocks of any size and alignment are guarded, on either side" {
    needs_growing_pool
    for side in after before; do
        passes_on_both "$QUICK,guard_side=$side" "$HELPER" any_size_and_alignment "$side"
    done
}

@test "a freed block stays closed for a bounded time, and its slot comes back clean" {
    needs_growing_pool
    passes_on_both "$QUICK" "$HELPER" reuses_slots_late
}

@test "a forked child keeps its guards, and its pool grows" {
    needs_growing_pool
    passes_on_both "$QUICK" "$HELPER" grows_after_fork
}

@test "a locked block is closed when it is freed" {
    needs_growing_pool
    passes "$QUICK" "$HELPER" locks_memory one
}

@test "after mlockall, freed blocks are closed and the rest stay locked" {
    needs_growing_pool
    passes "$QUICK" "$HELPER" locks_memory all
}

@test "under a limit on addresses or data, the pool takes a quarter and then says that it is full" {
    needs_growing_pool
    for limit in -v -d; do
        succeeds "$QUICK" bash -c "ulimit $limit $((1 << 20)); exec \"\$@\"" - \
            "$HELPER" count_guarded 41 20000 kept
        says_once 'cannot grow to hold it'
        within "$output" $(((128 << 20) / 2 / $(getconf PAGESIZE))) 1
    done
}

@test "a kernel that refuses or ignores markers gets the fixed pool, and a message when it is full" {
    local launcher=$BIN/limits/helper program=$HELPER
    for way in refused ignored; do
        HELPER=$launcher ends_with "$STATUS_SEGV" "$QUICK" without_markers "$way" "$program" \
            touch read 48 5 freed
        says 'read after free'
        succeeds "$QUICK" "$launcher" without_markers "$way" "$program" count_guarded 41 5000 kept
        says_once MADV_GUARD_INSTALL
        equal "$output" $(((16 << 20) / $(getconf PAGESIZE)))
    done
}

@test "unguarded blocks are counted in the summary and in the JSON" {
    slots=$(((256 << 10) / $(getconf PAGESIZE)))
    succeeds "$QUICK,guard_pool=1m,stats" "$HELPER" count_guarded 41 1000 kept
    says_once guard_pool
    # stdout's buffer is one more.
    says "^  guarded +$slots blocks"
    says "^  unguarded +$((1001 - slots)) blocks"
    succeeds "$QUICK,guard_pool=1m,stats,stats_format=json" "$HELPER" count_guarded 41 1000 kept
    equal "$(tail -n 1 <<<"$stderr" | python3 -c 'import json, sys
stats = json.load(sys.stdin)
print(stats["version"], stats["guarded"], stats["unguarded"])')" "1 $slots $((1001 - slots))"
}

@test "a sample says only that its smallest slots have run out, and a sparse one does not grow" {
    passes guard=2,guard_pool=1m "$HELPER" count_guarded 1000001 100
    succeeds guard=2,guard_pool=1m "$HELPER" count_guarded 41 1000 kept
    says_once guard_pool
    passes guard=1000 "$HELPER" count_guarded $(((4096 * $(getconf PAGESIZE)) + 1)) 3000
    equal "$output" 0
}

@test "a block that the profile takes counts as unguarded" {
    succeeds "$QUICK,profile=$PREFIX" "$HELPER" count_guarded 600001 3
    says_once 'heap profile'
}

@test "the heap walk is in address order" {
    succeeds "$QUICK,guard_pool=1m" "$HELPER" walks_in_order
    # Mappings usually go downwards, which leaves the pool above the whole heap.
    setarch -L true || skip "the layout of addresses cannot be changed"
    succeeds "$QUICK,guard_pool=1m" setarch -L "$HELPER" walks_in_order
}

@test "the leak scan reads guarded blocks, without asking about each page of the pool" {
    needs_growing_pool
    command -v strace >/dev/null || skip "strace is not installed"
    strace -f --seccomp-bpf -o "$PREFIX" -e trace=rt_sigprocmask -E LD_PRELOAD="$LIBRARY" \
        -E TCALLOC_OPTIONS="$QUICK" "$HELPER" scans_for_leaks
    calls=$(wc -l <"$PREFIX")
    ((calls < 1000)) || fail "$calls pages were probed"
}
