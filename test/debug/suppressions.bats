#!/usr/bin/env bats
# Suppressions that were written for LeakSanitizer match what they match there.
# shellcheck disable=SC2154 # `run` sets $stderr
load common

PROGRAM=$BATS_FILE_TMPDIR/program

compile() {
    $TEST_CXX -g -O2 -fno-builtin "$@" "$BATS_TEST_DIRNAME/inlined.cc"
}

setup_file() {
    compile -o "$PROGRAM"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# lost_despite PATTERN COMMAND...: the bytes that are reported. Of 15, malloc has 1,
# new 2, new[] 4 and realloc 8.
lost_despite() {
    echo "leak:$1" >suppressions
    preloaded "leaks,suppressions=suppressions${MORE-}" "${@:2}" 2>&1 |
        awk '$2 == "leaks:" { lost = $3 } END { print lost + 0 }'
}

# Each line has the bytes that stay lost, and the pattern.
CASES='15 nothing
14 ^shop::Shelf::fetch(unsigned long)$
14 shop::restock
14 middle.h
0 ^shop::open(int)$
14 ^malloc$
7 realloc
9 operator new
13 ^operator new(unsigned long)$
11 operator new[]'

check_cases() {
    while read -r lost pattern; do
        equal "$(lost_despite "$pattern" "$@") $pattern" "$lost $pattern"
    done <<<"$CASES"
}

@test "a pattern matches an inlined function, its file, or the call that allocated" {
    check_cases "$PROGRAM"
}

@test "the call that allocated is matched without traces too" {
    equal "$(MORE=,stack_depth=0 lost_despite 'operator new' "$PROGRAM")" 9
}

@test "a C++ plugin of a C program is matched by its demangled names, or its mangled ones" {
    compile -shared -fPIC -o plugin.so
    equal "$(lost_despite nothing "$HELPER" plugins_leak ./plugin.so)" 15
    equal "$(lost_despite 'shop::open(int)' "$HELPER" plugins_leak ./plugin.so)" 0
    equal "$(lost_despite 'Shelf::fetch' "$HELPER" plugins_leak ./plugin.so)" 14
    equal "$(lost_despite '^_ZN4shop4open' "$HELPER" plugins_leak ./plugin.so)" 0
}

@test "names are demangled in a program that has the C++ runtime linked in" {
    compile -static-libstdc++ -o private
    equal "$(lost_despite nothing ./private)" 15
    equal "$(lost_despite 'shop::open(int)' ./private)" 0
}
