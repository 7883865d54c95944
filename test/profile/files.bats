#!/usr/bin/env bats
# When profiles are written, what happens when they cannot be, and that sampled blocks work.
# shellcheck disable=SC2154 # `run` sets $stderr
load common

@test "a file is written at each doubling and at exit, where the program started" {
    cd "${PREFIX%/*}"
    passes profile=p "$HELPER" grows 100
    equal "$(files_written)" "0 1 2 3 4"
    equal "$(awk 'FNR == 1 { print int($4 / 1048576) }' p.*.heap | xargs)" "8 16 32 64 100"
    grep -qx '# tcalloc profile format 2, interval 524288' p.*.0.heap
}

@test "profile_active=0 writes nothing until the program starts it" {
    passes "profile=$PREFIX,profile_active=0" "$HELPER" grows 100
    equal "$(files_written)" ""
}

@test "a signal gets a profile from an idle program, and cuts no system call short" {
    passes "profile=$PREFIX,profile_signal=USR2" "$HELPER" signal_while_idle "$PREFIX"
    equal "$(files_written)" "0 1 2"
}

@test "a signal gets a profile from threads that are inside malloc" {
    passes "profile=$PREFIX,profile_signal=SIGUSR2,profile_interval=1k" \
        "$HELPER" signal_while_busy "$PREFIX"
    # The program ends once the last profile is there, and that of the peak is written after it.
    rm -f "$PREFIX".*.39.peak.tmp
    equal "$(files_written)" "$(seq 0 39 | xargs)"
}

@test "a signal gets whole lines while the records of old stacks are being reused" {
    use_library checked
    passes "profile=$PREFIX,profile_signal=USR2,profile_interval=1" \
        "$HELPER" signal_among_new_stacks "$PREFIX"
    for file in "$PREFIX".*.heap; do
        # Each stack is used once, so one that comes twice has been torn.
        equal "$(grep '^[01]: [0-9]* .1: 1000. @' "$file" | cut -d@ -f2 | sort | uniq -d)" ""
        folded=$(sed -n 's/^0: 0 \[\([0-9]*\): .* @ 0xdead0*$/\1/p' "$file")
        ((folded > 10000 && folded < 1 << 30)) || fail "'$folded' blocks are in no stack"
    done
}

@test "a signal that cannot serve gets a message" {
    for signal in SEGV 11 99 9; do
        succeeds "profile=$PREFIX,profile_signal=$signal" "$HELPER" grows 0
        says profile_signal
    done
}

@test "a forked child has its own numbers" {
    passes "profile=$PREFIX" "$HELPER" forks
    equal "$(files_written)" "0 0 1"
}

@test "no file is overwritten after an exec" {
    passes "profile=$PREFIX" "$HELPER" execs
    equal "$(files_written)" "0 1"
}

@test "an unwritable path gives one message, escaped, and the program runs on" {
    succeeds "profile=$PREFIX/no"$'\e\n'"where/p" "$HELPER" grows 100
    says 'cannot write the heap profile .*/no\\.*where/p'
    [[ $stderr != *[$'\e\n']* ]] || fail "$stderr"
}

@test "a write that fails gives one message, and leaves no file" {
    succeeds "profile=$PREFIX" "$HELPER" no_room
    equal "$(grep -c 'cannot write' <<<"$stderr")" 1
    equal "$(files_written)" ""
}

@test "a full disk gives one message, and leaves no file" {
    # The disk is one page, in a mount namespace of the test's own.
    # shellcheck disable=SC2016 # the inner shell expands them
    on_small_disk=(unshare --map-root-user --mount sh -c
        'mount -t tmpfs -o size=1 none "$0" && echo >"$0/filler" && "$@" && ls "$0"' "${PREFIX%/*}")
    "${on_small_disk[@]}" true || skip "cannot mount a file system"
    run --separate-stderr "${on_small_disk[@]}" \
        env LD_PRELOAD="$LIBRARY" TCALLOC_OPTIONS="profile=$PREFIX" "$HELPER" grows 100
    equal "$status $output" "0 filler"
    equal "$(grep -c 'cannot write.*errno 28' <<<"$stderr")" 1
}

@test "the functions return their errors" {
    succeeds "" "$HELPER" refusals "$PREFIX/nowhere/p"
}

@test "debug mode says that it takes the profile's place" {
    succeeds "debug,profile=$PREFIX" "$HELPER" grows 1
    says 'profile: no block is sampled while debug mode'
}

@test "sampled blocks serve every call, and leave the profile when they are freed" {
    passes_on_both "profile=$PREFIX,profile_interval=1" "$HELPER" every_call
    passes_on_both "profile=$PREFIX,profile_interval=1" "$HELPER" reuses_shrunken_blocks
    passes_on_both "profile=$PREFIX,profile_interval=1" "$HELPER" meets_debug_mode
    rm "$PREFIX".*
    passes "profile=$PREFIX,profile_interval=1" "$HELPER" every_call
    equal "$(awk '{ print $3, $4; exit }' "$(profile_from_end 1)")" "0: 0"
}

@test "a block that realloc fails to grow stays in the profile until it is freed" {
    use_library checked
    for size in "${TIER_SIZES[@]}"; do
        passes "profile=$PREFIX,profile_interval=1" "$HELPER" cannot_grow "$size"
        equal "$(awk 'FNR == 1 { print $4, $6 }' "$(profile_from_end 2)" "$(profile_from_end 1)" |
            xargs)" "$size $size] 0 $size]"
        rm "$PREFIX".*
    done
}

@test "bad frees of sampled blocks are reported" {
    for size in "${TIER_SIZES[@]}"; do
        for scenario in "free_twice:double free" "free_inside:invalid pointer" \
            "free_wrong_size:invalid size"; do
            aborts "profile=$PREFIX,profile_interval=1" "$HELPER" "${scenario%:*}" "$size"
            says "${scenario#*:}"
        done
    done
}

@test "random calls from threads that fork, with both samplers" {
    passes_on_both "profile=$PREFIX,profile_interval=4k,guard=10" "$BIN/model/random" 1 500 4 fork
}

@test "blocks that change hands while the profile starts, stops and is written all leave it" {
    for build in checked shipped; do
        use_library "$build"
        passes "profile=$PREFIX,profile_active=0,profile_signal=USR2,profile_interval=8k,guard=5" \
            "$HELPER" trades
        read -r _ _ _ live _ total _ <"$(profile_from_end 1)"
        equal "$live" 0
        ((${total%]} > 0)) || fail "nothing was sampled"
        rm "$PREFIX".*.heap
        equal "$(files_written)" ""
    done
}
