#!/usr/bin/env bats
# Unmodified programs give the same output on libtcalloc as on glibc.
load common

HERE=$BATS_TEST_DIRNAME

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# same_output PROGRAM COMMAND...: PROGRAM is the binary that does the allocating.
same_output() {
    needs "$2"
    "${@:2}" >expected
    on_tcalloc "${@:2}" >actual
    [[ -s expected ]]
    cmp expected actual
    served "$1"
}

shuffled_lines() {
    awk -v count="$1" 'BEGIN { for (i = 0; i < count; i++) print i * 7919 % 100003, "line", i }'
}

# make_history RUNNER DIRECTORY
make_history() {
    git init -q -b main "$2"
    for revision in {1..6}; do
        shuffled_lines $((revision * 5000)) >"$2/file$((revision % 3))"
        "$1" git -C "$2" add .
        "$1" git -C "$2" commit -qm "Revision $revision"
    done
    "$1" git -C "$2" -c pack.threads=4 repack -adfq
    "$1" git -C "$2" fsck --strict
    "$1" git -C "$2" log --patch --stat
}

@test "Python gives the same output as on glibc" {
    needs python3
    export PYTHONMALLOC=malloc
    # python3 may be a script that finds the real one.
    same_output python "$(python3 -c 'import sys; print(sys.executable)')" "$HERE/tables.py"
}

@test "Perl gives the same output as on glibc" {
    same_output perl perl "$HERE/tables.pl"
}

@test "Lua gives the same output as on glibc" {
    same_output lua lua5.4 "$HERE/tables.lua"
}

@test "SQLite gives the same output as on glibc" {
    same_output sqlite3 sqlite3 -batch -bail -init /dev/null :memory: ".read '$HERE/tables.sql'"
}

@test "git builds, repacks and shows the same history as on glibc" {
    needs git
    unset "${!GIT_@}"
    export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
    export GIT_{AUTHOR,COMMITTER}_{NAME=test,EMAIL=test@localhost,DATE='1000000000 +0000'}
    make_history env on-glibc >expected
    make_history on_tcalloc on-tcalloc >actual
    cmp expected actual
    served git
}

@test "g++ gives the same output as on glibc" {
    same_output cc1plus g++ -O2 -S -frandom-seed=1 -o - "$HERE/containers.cc"
}

@test "xz with four threads gives the same output as on glibc" {
    shuffled_lines 300000 >input
    same_output xz xz -1 -T4 --block-size=256KiB -c input
    on_tcalloc xz -d -T4 <actual | cmp - input
}

@test "sort with four threads gives the same output as on glibc" {
    shuffled_lines 600000 >input
    same_output sort sort --parallel=4 -S 64M input
}
