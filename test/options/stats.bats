#!/usr/bin/env bats
# The summary at exit, the log file and the number of arenas.
# shellcheck disable=SC2154 # `run` sets $stderr
load common

@test "stats=1 prints a short summary on stderr only" {
    succeeds stats=1 "$HELPER" hello
    equal "$output" hello
    [[ $stderr == tcalloc* ]]
    (($(wc -l <<<"$stderr") <= 25))
}

@test "one thread sets up one arena" {
    succeeds stats=1 "$HELPER" hello
    says "^  arenas +1 of $MAX_ARENAS\$"
}

@test "threads spread over the arenas" {
    uses_arenas "$MAX_ARENAS" "" "$HELPER" threads
}

@test "arenas=N bounds the arenas in use" {
    needs_arenas
    for count in 1 2 3; do
        uses_arenas "$count" "arenas=$count" "$HELPER" threads
    done
}

# GNU coreutils and many others do this, to catch write errors.
@test "the summary survives a program that closes stderr at exit" {
    succeeds stats=1 "$HELPER" closes_stderr
    says '^tcalloc'
}

@test "the summary stays out of a file that took over the descriptors" {
    succeeds "stats=1,log=$BATS_TEST_TMPDIR/log" "$HELPER" reuses_descriptors "$BATS_TEST_TMPDIR/data"
    equal "$(cat "$BATS_TEST_TMPDIR/data")" ""
    succeeds stats=1 "$HELPER" reuses_descriptors "$BATS_TEST_TMPDIR/data"
    equal "$(cat "$BATS_TEST_TMPDIR/data")" ""
}

@test "%p gives a parent and its child a log each" {
    passes "stats,log=$BATS_TEST_TMPDIR/log.%p" "$HELPER" forks
    read -r parent child <<<"$output"
    was_served "$BATS_TEST_TMPDIR/log.$parent"
    was_served "$BATS_TEST_TMPDIR/log.$child"
}

@test "processes that share a log keep each other's lines" {
    passes "stats,log=$BATS_TEST_TMPDIR/log" "$HELPER" forks
    equal "$(grep -c '^  arenas' "$BATS_TEST_TMPDIR/log")" 2
}

@test "a bad free is reported in the log" {
    aborts "log=$BATS_TEST_TMPDIR/log" "$BIN/misuse/helper" twice_at_once 48 free
    grep -q "double free of $output" "$BATS_TEST_TMPDIR/log"
}

@test "a log that cannot be opened is named, and stderr serves instead" {
    succeeds "stats,log=$BATS_TEST_TMPDIR/missing/log" "$HELPER" hello
    says '^tcalloc: .*missing/log'
    says '^  arenas'
}

@test "a forked child keeps no copy of stderr, which would hold a daemon's pipe open" {
    # shellcheck disable=SC2016 # the child expands it
    list='(cd "/proc/$BASHPID/fd" && echo *); true'
    passes "" bash -c "$list"
    expected=$output
    succeeds stats=1 bash -c "$list"
    equal "$output" "$expected"
}
