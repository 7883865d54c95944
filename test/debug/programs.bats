#!/usr/bin/env bats
# Real programs run clean in debug mode, with the same output as on glibc.
load ../programs/common

SCRIPTS=$BATS_TEST_DIRNAME/../programs

runs_clean() {
    needs "$1"
    "$@" >"$BATS_TEST_TMPDIR/expected"
    preloaded "debug,stats,log=$BATS_TEST_TMPDIR/log.%p" "$@" >"$BATS_TEST_TMPDIR/actual"
    cmp "$BATS_TEST_TMPDIR"/{expected,actual}
    was_served "$BATS_TEST_TMPDIR"/log.*
    equal "$(grep -h '^tcalloc:' "$BATS_TEST_TMPDIR"/log.*)" ""
}

@test "Python" {
    PYTHONMALLOC=malloc runs_clean python3 "$SCRIPTS/tables.py"
}

@test "Perl" {
    runs_clean perl "$SCRIPTS/tables.pl"
}

@test "Lua" {
    runs_clean lua5.4 "$SCRIPTS/tables.lua"
}

@test "SQLite" {
    runs_clean sqlite3 :memory: ".read '$SCRIPTS/tables.sql'"
}

@test "g++" {
    runs_clean g++ -S -o - "$SCRIPTS/containers.cc"
}

@test "threaded xz and sort" {
    seq 400000 >"$BATS_TEST_TMPDIR/lines"
    runs_clean xz -1 -T4 --block-size=256k -c "$BATS_TEST_TMPDIR/lines"
    runs_clean sort --parallel=4 -S 32m -r "$BATS_TEST_TMPDIR/lines"
}
