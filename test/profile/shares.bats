#!/usr/bin/env bats
# The real tools read the profiles, and find the true shares in them.
# The interval is short enough that each bound is six standard deviations or more.
load common

# read_with TOOL ARGUMENT...: leaves the tool's table in $table.
read_with() {
    command -v "$1" >/dev/null || skip "$1 is not installed"
    table=$("$1" --text --show_bytes "${@:2}" 2>/dev/null)
}

# The amount for a function and all that it calls.
amount() {
    awk -v name="$1" '$6 == name { sum += $4 } END { print sum + 0 }' <<<"$table"
}

# has FUNCTION MIB
has() {
    within "$(amount "$1")" $(($2 << 20)) 10 "$1"
}

finds_the_shares() {
    passes "profile=$PREFIX,profile_interval=4k" "$HELPER" shares
    read_with "$1" "$HELPER" "$(profile_from_end 1)"
    has keep_tiny 16
    has keep_small 32
    has keep_aligned 32
    has keep_medium 64
    has keep_grown 32
    has keep_huge 64
    has churn 0
    has scenario_shares 288
    # The last file but one is from a doubling, and the one before that from the call.
    read_with "$1" --base="$(profile_from_end 3)" "$HELPER" "$(profile_from_end 1)"
    has keep_later 48
    has keep_tiny 0
}

@test "jeprof finds the true shares, and the difference between two profiles" {
    finds_the_shares jeprof
}

@test "pprof finds the true shares, and the difference between two profiles" {
    finds_the_shares google-pprof
}

@test "counts of blocks and of freed bytes are right too, with guards on as well" {
    use_library checked
    succeeds "profile=$PREFIX,profile_interval=8k,guard=100,guard_pool=64k" "$HELPER" shares
    read_with jeprof --alloc_space "$HELPER" "$(profile_from_end 1)"
    has churn 64
    read_with jeprof --inuse_objects "$HELPER" "$(profile_from_end 1)"
    within "$(amount keep_tiny)" 524288 14
}

@test "calls that follow slow frees are sampled like any others" {
    passes "profile=$PREFIX,profile_interval=32k" "$HELPER" rounds
    read_with jeprof --alloc_space "$HELPER" "$(profile_from_end 1)"
    has churn 125
}

@test "threads that make few calls get their share" {
    passes "profile=$PREFIX,profile_interval=2k" "$HELPER" short_threads
    read_with jeprof --alloc_space "$HELPER" "$(profile_from_end 1)"
    within "$(amount churn)" 4096000 14
}

@test "the default interval gives the true total" {
    passes "profile=$PREFIX" "$HELPER" shares
    within "$(awk '{ print $4; exit }' "$(profile_from_end 1)")" $((288 << 20)) 25
}

@test "sampling starts and stops while the program runs" {
    passes profile_interval=4k "$HELPER" start_and_stop "$PREFIX"
    read_with jeprof "$HELPER" "$(profile_from_end 1)"
    has keep_small 32
    has keep_huge 0
    has keep_tiny 0
}

@test "stacks whose blocks are all freed take bounded memory, and the totals stay true" {
    passes "profile=$PREFIX,profile_interval=1" "$HELPER" ever_new_stacks 100000
    file=$(profile_from_end 1)
    (($(grep -c ' @ ' "$file") < 8300)) || fail "too many lines"
    grep -qE '^0: 0 \[9[0-9]{4}: 9[0-9]{4}000\] @ 0xdead0000000000$' "$file"
    equal "$(head -n 1 "$file")" "heap profile: 1: 3000 [100101: 100103000] @ heapprofile"
    for tool in jeprof google-pprof; do
        read_with "$tool" --alloc_space "$HELPER" "$file"
        equal "$(amount keep_one) $(amount churn_early)" "3000 100000"
        equal "$(head -n 1 <<<"$table")" "Total: 100103000 B"
        (($(amount 0x00dead0000000000) > 90000000)) || fail "$table"
    done
}
