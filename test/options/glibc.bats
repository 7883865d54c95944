#!/usr/bin/env bats
# glibc's variables, tunables and mallopt parameters keep their meaning.
load common

setup() {
    skip_in_debug_build
}

# each_way VARIABLE TUNABLE VALUE SCENARIO CHECK...: runs CHECK after setting VALUE in each way.
each_way() {
    passes "" "$1=$3" "$HELPER" "$4"
    "${@:5}"
    passes "" "GLIBC_TUNABLES=glibc.malloc.tcache_max=512:glibc.malloc.$2=$3" "$HELPER" "$4"
    "${@:5}"
    passes "" "$HELPER" "$4" "$3"
    "${@:5}"
}

# prints OPERATOR NUMBER
prints() {
    test "$output" "$1" "$2" || fail "expected a figure $1 $2, got $output"
}

@test "the arena maximum bounds the arenas in use" {
    needs_arenas
    uses_arenas 2 "" MALLOC_ARENA_MAX=2 "$HELPER" threads
    uses_arenas 3 "" GLIBC_TUNABLES=glibc.malloc.arena_max=3:glibc.pthread.rseq=1 "$HELPER" threads
    uses_arenas 2 "" "$HELPER" threads 2
}

@test "an arena maximum above ours, or of zero, is no error" {
    for value in 64 0; do
        passes "" "MALLOC_ARENA_MAX=$value" "$HELPER" threads
        uses_arenas "$MAX_ARENAS" "" "MALLOC_ARENA_MAX=$value" "$HELPER" threads
    done
}

@test "our own option wins over glibc's variable" {
    needs_arenas
    with_options arenas=3 MALLOC_ARENA_MAX=2
    in_force arenas=3
}

@test "perturb fills new and freed blocks" {
    each_way MALLOC_PERTURB_ perturb 165 perturb true
}

@test "tunables may be hexadecimal" {
    passes "" GLIBC_TUNABLES=glibc.malloc.perturb=0xa5 "$HELPER" perturb
}

@test "a leading zero makes a number octal" {
    needs_arenas
    uses_arenas 8 "" MALLOC_ARENA_MAX=010 "$HELPER" threads
}

@test "a high trim threshold keeps freed memory" {
    each_way MALLOC_TRIM_THRESHOLD_ trim_threshold $((256 << 20)) trim_threshold prints -ge 60
}

@test "calloc clears what such a threshold has kept of a huge block" {
    passes_on_both "" "$HELPER" calloc_after_kept_huge_block
}

@test "a low trim threshold returns freed memory" {
    each_way MALLOC_TRIM_THRESHOLD_ trim_threshold $((128 << 10)) trim_threshold prints -le 2
}

@test "the mmap threshold decides which blocks get their own mapping" {
    passes "" "$HELPER" mmap_threshold
    prints -eq 0
    each_way MALLOC_MMAP_THRESHOLD_ mmap_threshold $((1 << 20)) mmap_threshold prints -eq 1
}

@test "with no mappings allowed, a later threshold changes nothing" {
    passes "" MALLOC_MMAP_MAX_=0 "$HELPER" mmap_threshold $((1 << 20))
    prints -eq 0
}

@test "malformed glibc settings do no harm" {
    succeeds "" MALLOC_ARENA_MAX=many MALLOC_PERTURB_= MALLOC_MMAP_THRESHOLD_=0 \
        GLIBC_TUNABLES=:glibc.malloc.=:glibc.malloc.arena_max "$HELPER" threads
}
