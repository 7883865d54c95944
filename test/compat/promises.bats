#!/usr/bin/env bats
# The sizes that nallocx and its relatives promise, and resizing with xallocx and rallocx.
# shellcheck disable=SC2154 # `run` sets $stderr
load common

@test "every call gives the size that nallocx promises, in every mode" {
    for options in debug=0 debug debug=0,guard={1,3,50} "debug=0,profile=$PWD/p,profile_interval=20k"; do
        passes_on_both "$options" "$HELPER" promises
    done
    passes debug=0 MALLOC_MMAP_THRESHOLD_=32768 "$HELPER" promises
    passes debug=0 MALLOC_CONF=junk:true "$HELPER" promises
}

@test "and during a fork" {
    for library in "$CHECKED" "$SHIPPED"; do
        passes debug=0 LD_PRELOAD="$library:$BIN/process/.libs/last_handler.so" "$HELPER" promises_in_fork
    done
}

@test "a promise outlasts any change of mode" {
    passes_on_both debug=0 "$HELPER" promises debug=1 debug=0 guard=1 guard=0
    passes_on_both debug "$HELPER" promises debug=0 guard=1 debug=1
}

@test "it holds for operator new, and for sized delete" {
    for options in debug=0 debug debug=0,guard=1; do
        passes "$options" "$BIN/compat/gperftools" promises
    done
}

@test "it holds for a block that was made before the first question" {
    passes debug "$HELPER" late_promise debug=0
    passes debug=0,guard=1 "$HELPER" late_promise
    passes debug=0,guard=1 "$HELPER" late_promise guard=0
    passes debug=0 "$HELPER" late_promise debug=1
}

@test "one byte too many is still reported, with or without a promise" {
    aborts debug=0 "$HELPER" overflow debug=1
    says '130-byte block'
    aborts debug=0 "$HELPER" overflow guard=1
    says '130-byte block'
    aborts debug=0 "$HELPER" overflow debug=1 ask
    says '144-byte block'
}

@test "xallocx shrinks a block to the size asked, or leaves it alone" {
    passes_on_both debug=0 "$HELPER" shrinks_as_asked_or_not_at_all
    passes debug "$HELPER" shrinks_as_asked_or_not_at_all
    passes debug "$HELPER" shrinks_as_asked_or_not_at_all debug=0
    passes debug=0 "$HELPER" shrinks_as_asked_or_not_at_all debug=1
}

@test "growing by rallocx copies in proportion to the size, with any flags and in every mode" {
    for options in debug=0 debug=0,guard=20000 debug; do
        for flags in 0 6 16 $((64 + 6)) 21; do
            passes "$options" "$HELPER" grows_in_steps "$flags"
        done
    done
}
