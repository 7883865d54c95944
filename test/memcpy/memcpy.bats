#!/usr/bin/env bats
# libtcalloc-memcpy.
# shellcheck disable=SC2154 # `run` sets $stderr
load common

MEMCPY=$TOP_BUILDDIR/memcpy/.libs/libtcalloc-memcpy.so
CHECKING=("LD_PRELOAD=$SHIPPED:$MEMCPY")

@test "every size and overlap gives the right bytes, also before the constructor" {
    passes debug=0 "${CHECKING[@]}" "$HELPER" copies_are_right
    passes debug=1 "${CHECKING[@]}" "$HELPER" copies_are_right
}

@test "a write may reach the last byte of a block, and one more writes nothing" {
    passes debug=0,stack_depth=0 "${CHECKING[@]}" "$HELPER" stops_at_the_end
    passes debug=1,stack_depth=0 "${CHECKING[@]}" "$HELPER" stops_at_the_end
}

@test "a write past the end is refused in a slab that the slab map lacks" {
    passes debug=0,stack_depth=0 "${CHECKING[@]}" "$HELPER" stops_in_a_slab_that_the_map_lacks
}

@test "each form reports an overflow and aborts" {
    for form in {memcpy,memmove,memset}{,_chk}; do
        aborts debug=0 "${CHECKING[@]}" "$HELPER" writes "$form" 40 9 1000
        says "^tcalloc: ${form%_chk}\(\): buffer overflow: refused to write 9 bytes at offset 40 of 0x[0-9a-f]+ \(48-byte block\)\$"
        says '#0 .*helper\+0x'
    done
}

@test "the fortified forms keep glibc's own check" {
    for form in {memcpy,memmove,memset}_chk; do
        aborts "" "${CHECKING[@]}" "$HELPER" writes "$form" 0 9 8
        says 'buffer overflow detected'
    done
}

@test "debug mode adds underflows, freed blocks and the block's history" {
    aborts debug=1 "${CHECKING[@]}" "$HELPER" writes memcpy -1 1 1000
    says 'buffer underflow: refused to write 1 byte at offset -1 '
    says 'allocated by thread [0-9]+ in malloc'
    aborts debug=1 "${CHECKING[@]}" "$HELPER" writes memset 0 8 1000 freed
    says 'memset\(\): write after free'
    says 'freed by thread [0-9]+ in free'
}

@test "libtcalloc alone leaves these functions to libc" {
    passes debug=0 "$HELPER" writes memcpy 40 9 1000
}

@test "preloaded without libtcalloc, it says that it checks nothing" {
    succeeds "" "LD_PRELOAD=$MEMCPY" "LD_LIBRARY_PATH=${SHIPPED%/*}" "$HELPER" writes memcpy 0 9 1000
    says 'checks nothing'
}

@test "real programs, threads and fork get no false report" {
    expected=$(python3 "$TOP_SRCDIR/test/programs/tables.py")
    for options in debug=0 debug=1; do
        passes "$options" "${CHECKING[@]}" PYTHONMALLOC=malloc python3 "$TOP_SRCDIR/test/programs/tables.py"
        equal "$output" "$expected"
        passes "$options" "${CHECKING[@]}" "$BIN/statistics/helper" shows_contention
    done
}
