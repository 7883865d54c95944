#!/usr/bin/env bats
# soft_limit, and limits that are percentages. Under strategy=speed, no period ends during a test.
# shellcheck disable=SC2154 # `run` sets $stderr
load common

SPEED=debug=0,strategy=speed,huge_pages=0
BLOCK_SIZES=(1024 $((512 << 10)))

# gives LEAST MOST OPTIONS SCENARIO...: the MiB that it prints are in this range.
gives() {
    passes "$SPEED,$3" "$HELPER" "${@:4}"
    ((output >= $1 && output <= $2)) || fail "$output MiB, not $1 to $2, with $3 from: ${*:4}"
}

@test "freed memory fills only the room under the soft limit, and no request fails" {
    for size in "${BLOCK_SIZES[@]}" $((48 << 20)); do
        gives 78 86 soft_limit=0 resident_after_rounds 32 48 "$size"
        gives 32 50 soft_limit=48m resident_after_rounds 32 48 "$size"
    done
}

@test "a soft limit that leaves room costs no page fault" {
    gives 0 0 soft_limit=48m refaulted_in_later_rounds 32 8 1024
}

@test "when live memory alone is over the soft limit, what is reused is not purged again and again" {
    for size in "${BLOCK_SIZES[@]}"; do
        gives 0 8 soft_limit=16m refaulted_in_later_rounds 32 8 "$size"
    done
}

@test "caches shrink near the soft limit" {
    gives 12 26 soft_limit=0 cached_beside 46
    gives 0 2 soft_limit=48m cached_beside 46
}

@test "free pages inside slabs go back, as far as the soft limit needs" {
    gives 95 102 "" resident_with_survivors soft_limit=0
    use_library checked
    gives 40 52 "" resident_with_survivors soft_limit=48m
}

@test "a percentage is of the cgroup's limit" {
    cd "$BATS_TEST_TMPDIR"
    mkdir -p groups/service
    echo $((200 << 20)) >groups/service/memory.max
    echo 0::/service >cgroup
    echo "1 1 0:1 / groups rw - cgroup2 cgroup2 rw" >mountinfo
    unshare -rm true || skip "no mount namespace can be made here"
    # The thread's own files count, since those of a main thread that has ended say nothing.
    # shellcheck disable=SC2016 # the inner shell expands it
    run -0 --separate-stderr unshare -rm sh -c \
        'for f in cgroup mountinfo; do mount --bind $f /proc/$$/task/$$/$f || exit; done; exec "$@"' - \
        env LD_PRELOAD="$LIBRARY" TCALLOC_OPTIONS='help,limit=90%,soft_limit=12.5 %' "$HELPER" set limit=25%
    in_force "limit=$((180 << 20))" "soft_limit=$((25 << 20))"
    equal "$output" "ok 10"
}

@test "with no descriptor to read that limit by, a percentage is refused" {
    run -0 --separate-stderr prlimit --nofile=4 \
        env LD_PRELOAD="$LIBRARY" TCALLOC_OPTIONS=help,limit=90% "$HELPER" hello 3>&-
    says "bad value '90%' for limit; the kernel will not say"
    in_force limit=0
}

@test "a bad percentage is reported, and only a limit takes one" {
    for item in limit=101% soft_limit=-5% soft_limit=% 'limit=200 %' soft_limit=0.8; do
        with_options "$item"
        says "^tcalloc: .*bad value '${item#*=}' for ${item%=*}; .*percentage up to 100%\$"
        in_force limit=0 soft_limit=0
    done
    with_options 'cache_budget=5 %'
    says "bad value '5 %' for cache_budget"
}
