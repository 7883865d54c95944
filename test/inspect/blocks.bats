#!/usr/bin/env bats
# tcalloc --pid with --types and --block.
# shellcheck disable=SC2154,SC2030,SC2031,SC2034 # `run` sets $stderr; common.bash reads the settings
load common

@test "types are counted exactly, and add up to the live bytes" {
    start
    ask objects 100
    look --types
    shows_objects
    ask mix 1
    look --types
    total=$(awk '$3 == "(all)" { print $1 }' <<<"$output")
    equal "$(awk 'NR > 2 { sum += $1 } END { print sum }' <<<"$output")" "$total"
    look --stats=json
    equal "$(figure 's["live"]')" "$total"
}

@test "debug, guarded and sampled blocks have their types too" {
    for options in debug guard=1,stack_depth=0 profile=p,profile_interval=1; do
        start "$options"
        ask objects 100
        look --types
        shows_objects
    done
}

@test "so do the blocks of a user heap" {
    for options in "" debug profile=p,profile_interval=1; do
        start "$options"
        ask heap 100
        look --types
        shows '^ +4800 +100  shop::Order$'
        look --block="$REPLY"
        shows '^  size +48$'
        [[ -z $options ]] || shows '#0 +\(anonymous namespace\)::fill_user_heap'
    done
}

@test "a block that the program has protected is counted" {
    start
    ask keep 12288 3
    ask protect "$REPLY" 12288
    look --types
    shows '^ +36864 +3  \(others of up to 12288 bytes\)$'
}

@test "--types shows its progress on a terminal, and reads more than the reader can hold" {
    start
    ask objects 100
    # Its part of the page map is read last, and is mostly untouched.
    ask reserve $((1 << 30))
    ask keep 16000 18000
    # Holding the reader still makes it as slow as a large heap would.
    run -0 python3 "$BATS_TEST_DIRNAME/terminal.py" slowly "$TCALLOC" --pid="$PID" --types
    shows $'\rtcalloc: read +[0-9]+% of 13[0-9][0-9] MiB'
    output=${output//$'\r'/}
    shows '^ +294912000 +18000  \(others of up to 16384 bytes\)$'
    shows_objects
}

@test "--block finds the block around an address, live or free, in every tier" {
    start
    for size in 48 16384 20480 $((8 << 20)) $((40 << 20)); do
        ask keep "$size" 1
        block=$REPLY
        look --block="$(printf %x $((block + size - 1)))"
        shows "is $((size - 1)) bytes into a live block$"
        shows "^  start +$block$"
        shows "^  size +$size$"
        ask free "$block"
        run "$TCALLOC" --pid="$PID" --block="$block"
        shows 'the start of a free block|in no block: it is free'
        ((size > 16384 || status == 0))
    done
    for address in 0 0x1234 ffffffffffffffff; do
        exits 1 --pid="$PID" --block=$address
        shows 'is in no block: it is not in use by this heap'
    done
    ask objects 1
    look --block="$REPLY"
    shows '^  type +shop::Order$'
}

@test "a block of moved pages is found and counted, and their hole is not" {
    start
    move_pages
    knows_moved_pages --pid="$PID"
    agrees
}

@test "--block gives the stacks of debug, guarded and sampled blocks" {
    for options in debug guard=1; do
        start "$options"
        ask keep 41 1
        block=$REPLY
        ask free "$block"
        look --block="$(printf %x $((block + 43)))"
        shows 'is 2 bytes past the end of a free block$'
        equal "$(grep -oE '^[a-z]+ by thread .*|#0 +\(anonymous namespace\)::[a-z]+' <<<"$output" | xargs)" \
            "allocated by thread $PID in malloc(): #0 (anonymous namespace)::remember freed by thread $PID in free(): #0 (anonymous namespace)::forget"
    done
    start profile=p,profile_interval=1
    ask keep 100 1
    look --block="$REPLY"
    shows '^allocated:$'
    shows '#0 +\(anonymous namespace\)::remember.* \(.*/server\+0x'
}

@test "a control character is escaped wherever it falls in a long name" {
    controls=$(printf '\302\233%.0s' {1..700})
    make_plugin "void *make(long n) __asm__(\"a${controls}b$controls\");
        void *make(long n) { return malloc(n); }
        void *plugin_make(long n) { return make(n); }"
    start debug
    ask plugin 10
    look --block="$REPLY"
    shows '#0 +a\\xc2\\x9b'
    [[ $output != *$'\233'* ]]
}

@test "a frame in a plugin is named, even after that has been unloaded" {
    make_plugin
    start debug
    for unload in 1 0; do
        ask plugin 10 $unload
        look --block="$REPLY"
        shows '#0 +plugin_make \(.*/plugin.so\+0x'
    done
}

# bats test_tags=long
@test "frames are named in a small program from lld, which maps its first page more than once" {
    cat >small.c <<'SOURCE'
#include <stdio.h>
#include <stdlib.h>
__attribute__((noinline)) void *first(void) { return malloc(10); }
int main(void) { for (char line[99]; fgets(line, 99, stdin); fflush(stdout)) printf("%p\n", first()); }
SOURCE
    $TEST_CC -fuse-ld=lld -fPIE -pie -o small small.c || skip "cannot link with lld"
    SERVER=./small
    start debug
    (($(grep -c ' 00000000 .*/small$' "/proc/$PID/maps") > 1))
    look --block="$REPLY"
    shows '#0 +first '
    shows '#1 +main '
}
