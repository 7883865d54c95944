#!/usr/bin/env bats
# tcalloc_set_option. The scenario "set" prints each result, and whether 32 and 96 MiB can be had.
# shellcheck disable=SC2154 # `run` sets $stderr
load common

@test "a setting is spelled as in TCALLOC_OPTIONS" {
    for setting in limit=64m ' LIMIT = 64 MiB ' limit:64M 'limit 65536k' '"limit=64m"' \
        "limit='64m'" $'limit=64m\r\n' 'limit=64m;'; do
        passes "" "$HELPER" set "$setting"
        equal "$output" "ok 10"
    done
}

@test "a bad setting gets the message that TCALLOC_OPTIONS gives it, and changes nothing" {
    for case in ENOENT:limt=1g ENOENT:=1 EINVAL:limit=lots EINVAL:limit EINVAL:strategy=sped \
        EINVAL:debug=ture EINVAL:guard=-1 "EINVAL:limit=$(printf 'x%.0s' {1..3000})"; do
        succeeds "${case#*:}" "$HELPER" hello
        expected=${stderr/TCALLOC_OPTIONS/tcalloc_set_option()}
        succeeds limit=64m "$HELPER" set "${case#*:}"
        equal "$output" "${case%%:*} 10"
        equal "$stderr" "$expected"
    done
}

@test "nothing, or more than one setting, is refused whole" {
    succeeds limit=64m "$HELPER" set "" limit=1g,debug "limit=1g 2g" "limit=1,5g"
    equal "$output" "ENOENT EINVAL EINVAL EINVAL 10"
    says "'debug' follows the setting of limit; give one name=value"
}

@test "an option that is fixed at start-up is refused" {
    succeeds "" "$HELPER" set log=elsewhere unwinder=compiler profile_signal=USR2 guard_pool=1m
    equal "$output" "EPERM EPERM EPERM EPERM 11"
    says '^tcalloc: tcalloc_set_option\(\): guard_pool cannot change while the program runs'
}

@test "the statistics at exit can be asked for later" {
    succeeds "" "$HELPER" set stats stats_format=json
    says '^\{"format":"libtcalloc-stats"'
}

@test "the limit can be lowered, raised and lifted" {
    passes_on_both debug=0 "$HELPER" limit_moves_both_ways
}

@test "a new strategy's cap applies at once" {
    passes_on_both debug=0 "$HELPER" strategy_applies_at_once
}

@test "debug mode goes on and off, and its blocks stay checked" {
    aborts "" "$HELPER" debug_goes_on_and_off
    says 'overflow'
    says 'scenario_debug_goes_on_and_off'
}

@test "asking for a leak check turns debug mode on" {
    skip_in_debug_build
    run -9 preloaded "" "$HELPER" leaks_imply_debug
}

@test "guards go on and off, and their blocks stay guarded" {
    cd "$BATS_TEST_TMPDIR"
    run --separate-stderr preloaded debug=0 "$HELPER" guards_go_on_and_off
    says 'overflow'
}

@test "the purge thread goes on and off" {
    TIME_LIMIT=30 passes_on_both debug=0 "$HELPER" purge_thread_goes_on_and_off
}

@test "a thread or a pool that cannot be made changes nothing, and can be asked for again" {
    TIME_LIMIT=30 succeeds debug=0 "$HELPER" failure_to_start_changes_nothing
    says 'purge_thread: cannot start the thread'
    says 'guard: cannot make a pool'
}

@test "threads change options beside forks" {
    for library in checked shipped; do
        use_library "$library"
        succeeds "" "$HELPER" threads_set_options_beside_forks
    done
}
