#!/usr/bin/env bats
# TCALLOC_OPTIONS is taken as people type it.
# shellcheck disable=SC2154 # `run` sets $stderr
load common

MIB64=$((64 << 20))

# complains OPTIONS PATTERN: and the options before and after still apply.
complains() {
    with_options "limit=64m,$1,cache_budget=2m"
    says "^tcalloc: .*$2"
    in_force "limit=$MIB64" "cache_budget=$((2 << 20))"
}

@test "with no options, or empty ones, nothing is printed" {
    passes "" "$HELPER" hello
    passes "" TCALLOC_OPTIONS= "$HELPER" hello
    passes " ,, : " "$HELPER" hello
}

@test "help describes every option, and the program runs on" {
    with_options ""
    for name in help stats debug arenas log strategy cache_budget huge_pages purge_thread limit; do
        says "^  $name=[^ ]*  +[^ ]+ [^ ]"
    done
}

@test "the defaults are those of the build" {
    sets "" "arenas=$MAX_ARENAS" "debug=$DEBUG_DEFAULT" stats=0 strategy=balanced purge_thread=0
}

@test "commas, colons and spaces all separate" {
    for separator in ',' ':' ' ' ', ' ' : ' ',,' $'\t' $'\n'; do
        sets "limit=64m${separator}strategy=speed${separator}arenas=1$separator" \
            "limit=$MIB64" strategy=speed arenas=1
    done
}

@test "names and values may be in any letter case" {
    sets 'LIMIT=64M,Strategy=MEMORY,DeBuG=True' "limit=$MIB64" strategy=memory debug=1
}

@test "a bare name switches on" {
    sets 'debug=0 debug purge_thread' debug=1 purge_thread=1
}

@test "switches take 1/0, true/false and on/off" {
    for word in 1 true on ON; do
        sets "huge_pages=0,huge_pages=$word" huge_pages=1
    done
    for word in 0 false off Off; do
        sets "huge_pages=1,huge_pages=$word" huge_pages=0
    done
}

@test "sizes take the usual suffixes" {
    for size in "$MIB64" 64m 64M 64MB 64MiB 64mib 65536k 65536KiB; do
        sets "limit=$size" "limit=$MIB64"
    done
    sets limit=5g "limit=$((5 << 30))"
}

@test "the last of two values wins" {
    sets limit=1g,limit=64m "limit=$MIB64"
}

@test "an unknown name is reported with the nearest valid one" {
    complains debgu=1 'debgu.*debug'
    complains stat 'stat\b.*stats'
    complains arena=1 'arena\b.*arenas'
    complains hugepages=off 'hugepages.*huge_pages'
}

@test "a bad word is reported with the nearest valid one" {
    complains strategy=sped 'sped.*speed'
    in_force strategy=balanced
    complains stats=ture 'ture.*true'
    in_force stats=0
}

@test "a number of arenas out of range is reported" {
    for value in 0 $((MAX_ARENAS + 1)) -1 two 1x 4294967297 18446744073709551617; do
        complains "arenas=$value" "$value"
        says '^tcalloc: .*arenas'
    done
}

@test "a malformed or overflowing size is reported" {
    for value in lots 12q -5m m 99999999999999999999 17179869184g; do
        complains "limit=$value" "$value"
    done
}

@test "a missing name or value is reported" {
    complains limit "'' for limit"
    complains limit= "'' for limit"
    complains '=1' "unknown option ''; give name=value"
}

@test "very long input is reported, not overrun" {
    long=$(printf 'x%.0s' {1..20000})
    complains "$long=1" xxxx
    complains "strategy=$long" xxxx
    complains "log=/$long" /xxxx
}

@test "a path may have 999 bytes, and no more" {
    path=$(printf '/%.0s' {1..991})dev/null
    sets "log=$path"
    complains "log=/$path" "for log; give a path of 1 to 999 bytes"
}

@test "a path keeps its case, spaces and colons, and ends at a comma" {
    path="$BATS_TEST_TMPDIR/My Log:One=1.TXT"
    passes "log=$path,stats" "$HELPER" hello
    was_served "$path"
}

@test "an option that a path has swallowed is named" {
    for rest in ":debug=1" " debug" ":x stats=1"; do
        succeeds "log=$BATS_TEST_TMPDIR/log$rest" "$HELPER" hello
        says "'(debug|stats)' is taken as part of the path for log"
    done
}

@test "so is one that follows an empty path" {
    succeeds "log= debug=1" true
    says "'debug' is taken as part of the path for log"
}

@test "a quoted path may hold a comma" {
    passes "log=\"$BATS_TEST_TMPDIR/a,b\" stats" "$HELPER" hello
    was_served "$BATS_TEST_TMPDIR/a,b"
    passes "log='$BATS_TEST_TMPDIR/c,d':stats" "$HELPER" hello
    was_served "$BATS_TEST_TMPDIR/c,d"
}

@test "a setuid program ignores the options" {
    cd "$BATS_TEST_TMPDIR"
    $TEST_CC -o privileged -x c - -x none "$SHIPPED" -Wl,-rpath,"${SHIPPED%/*}" <<'SOURCE'
#include <stdlib.h>
#include <sys/auxv.h>
int main(void) { void *volatile block = malloc(1); free(block); return !getauxval(AT_SECURE); }
SOURCE
    run -1 --separate-stderr env TCALLOC_OPTIONS=stats ./privileged
    says '^tcalloc'
    # A change of group puts the loader in secure mode just as well, and leaves the files readable.
    chgrp 65534 privileged || skip "only root can give a file to another group"
    chmod g+s privileged
    run --separate-stderr env TCALLOC_OPTIONS=stats ./privileged
    ((status != 1)) || skip "this file system ignores the setgid bit"
    equal "$status:$stderr" 0:
}
