#!/usr/bin/env bats
# A bad free gives one line naming the call, the fault and the address, then SIGABRT.
load ../harness/common

declare -gA NAME_OF=(
    [free]='free' [free_sized]='free_sized' [free_aligned_sized]='free_aligned_sized'
    [realloc_same]='realloc' [realloc_grow]='realloc' [realloc_zero]='realloc'
    [delete]='operator delete' [delete_sized]='operator delete' [delete_aligned]='operator delete'
    [delete_array]='operator delete(\[\])?'
)

setup() {
    calls=("${!NAME_OF[@]}")
    sizes=("${TIER_SIZES[@]}")
    # Filling the larger blocks would take most of the time.
    ((DEBUG_DEFAULT == 0)) || calls=(free realloc_same delete_sized)
    # And naming the frames of each report would take most of the rest.
    ((DEBUG_DEFAULT == 0)) || export TCALLOC_OPTIONS=stack_depth=0
}

# is_reported FAULT SCENARIO SIZE CALL [ARGUMENT]
is_reported() {
    local text status=0 line=$'[^\n]*'
    text=$(preloaded "" "$BIN/misuse/helper" "${@:2}" 2>&1) || status=$?
    local address=${text%%$'\n'*}
    local report="tcalloc: ${NAME_OF[$4]}\(\): ($1) $address([ ,]$line)?"
    # Debug mode goes on to say where the block came from.
    local more='?'
    [[ $DEBUG_DEFAULT == 0 && -z ${TCALLOC_OPTIONS-} ]] || more='*'
    local pattern="^0x[0-9a-f]+"$'\n'"$report("$'\n'"tcalloc: $line)$more\$"
    if ((status != STATUS_ABORTED)) || [[ ! $text =~ $pattern ]]; then
        fail "on ${LIBRARY##*/}, '${*:2}' should abort with '$1', but gave status $status and:" "$text"
    fi
}

# caught FAULT SCENARIO [ARGUMENT]: through each of $calls, at each of $sizes.
caught() {
    local size call
    for size in "${sizes[@]}"; do
        use_library checked
        is_reported "$1" "$2" "$size" "${calls[0]}" "${@:3}"
        use_library shipped
        for call in "${calls[@]}"; do
            is_reported "$1" "$2" "$size" "$call" "${@:3}"
        done
    done
}

DOUBLE='double free of'
INVALID='invalid pointer'

@test "a double free at once" {
    caught "$DOUBLE" twice_at_once
}

@test "a double free after many other frees" {
    caught "$DOUBLE" twice_later
}

@test "a double free after the cache was flushed" {
    caught "$DOUBLE" twice_after_flush
}

@test "a double free while another thread's cache holds the block" {
    caught "$DOUBLE" twice_from_two_threads
}

@test "a double free after the first thread has exited" {
    caught "$DOUBLE" twice_after_thread_exit
}

@test "of two frees of a medium or huge block at the same instant, one is reported" {
    skip_in_debug_build
    for call in free realloc; do
        passes log=/dev/null "$BIN/misuse/helper" twice_at_the_same_instant 102400 5000 "$call"
        passes log=/dev/null "$BIN/misuse/helper" twice_at_the_same_instant 1000000 2000 "$call"
    done
    passes log=/dev/null "$BIN/misuse/helper" twice_at_the_same_instant $((40 << 20)) 500 free
}

@test "and so it is whichever instruction of one the other comes after" {
    skip_in_debug_build
    for size in 102400 1000000; do
        passes log=/dev/null "$BIN/misuse/helper" twice_at_each_step "$size"
    done
}

# Once pages have gone back to the kernel, nothing need remember that they were a block.
@test "a double free after a trim" {
    caught "$DOUBLE|$INVALID" twice_after_trim
    caught "$DOUBLE|$INVALID" twice_after_purge
}

@test "a free of a block that realloc has moved" {
    caught "$DOUBLE|$INVALID" twice_after_realloc_moved
}

@test "a misaligned pointer" {
    caught "$INVALID" offset 1
    caught "$INVALID" offset 8
}

@test "an interior pointer" {
    caught "$INVALID" offset 16
    sizes=(16384 "${MEDIUM_SIZES[@]}" "${HUGE_SIZES[@]}")
    caught "$INVALID" offset 4096
    sizes=("${MEDIUM_SIZES[1]}" "${HUGE_SIZES[@]}")
    caught "$INVALID" offset $((4 << 20))
    caught "$INVALID" offset $(((8 << 20) - 4096))
}

@test "a stack or global pointer" {
    sizes=(48)
    caught "$INVALID" stack
    caught "$INVALID" stack_before_any_malloc
    caught "$INVALID" global
}

@test "a pointer into someone else's mapping, readable or not" {
    sizes=(48 "${HUGE_SIZES[@]}")
    caught "$INVALID" mapping
    caught "$INVALID" unreadable_mapping
    caught "$INVALID" unmapped
}

@test "a wild or wrapping address" {
    sizes=(48)
    for address in 0x1 0x10 0x10000 0xdeadbeef0 0x7ffffffffff0 0x800000000000 0xfffffffffff0 \
        0x1000000000000 0x8000000000000000 0xdfdfdfdfdfdfdfdf 0xffffffffffff0000 \
        0xfffffffffffffff0 0xffffffffffffffff; do
        caught "$INVALID" address "$address"
    done
}

@test "a live pointer with any one high bit flipped" {
    sizes=(48)
    calls=(free realloc_same delete_sized)
    for bit in {36..63}; do
        caught "$INVALID" flipped_bit "$bit"
    done
    sizes=(20000 "${HUGE_SIZES[@]}")
    calls=(free)
    for bit in {47..63}; do
        caught "$INVALID" flipped_bit "$bit"
    done
}

@test "a size that is too large for the block" {
    calls=(free_sized free_aligned_sized delete_sized delete_aligned)
    caught 'invalid size [0-9]+ for' size_just_past_usable
    for size in $((1 << 30)) $(((1 << 32) + 48)) 18446744073709551615; do
        caught "invalid size $size for" wrong_size "$size"
    done
}

# Not delete: C++ programs that give it too small a size are common, and work on glibc.
@test "a size that is far too small for the block" {
    calls=(free_sized free_aligned_sized)
    sizes=(16384 "${MEDIUM_SIZES[@]}" "${HUGE_SIZES[@]}")
    caught 'invalid size 8 for' wrong_size 8
}

@test "an alignment that the block does not have" {
    aborts "" "$BIN/misuse/helper" wrong_alignment
    says '^tcalloc: free_aligned_sized\(\): invalid size or alignment: .* not aligned to 64'
}

@test "the report gives a small block's size" {
    aborts "" "$BIN/misuse/helper" twice_at_once 48 free
    says "^tcalloc: free\(\): double free of $output \(48-byte block\)"
}

@test "a report names the function that allocated the block" {
    for call in calloc realloc aligned_alloc memalign posix_memalign valloc pvalloc; do
        for options in debug=1 debug=0,guard=1; do
            for size in 64 20480; do
                aborts "$options,stack_depth=0" "$BIN/misuse/helper" twice_after_allocating_by "$call" "$size"
                says "allocated by thread [0-9]+ in $call\(\)"
            done
        done
    done
}

@test "the headline is left in __abort_msg, with no dependency on glibc's private symbols" {
    for options in debug=0 debug=1 debug=0,guard=1; do
        aborts "$options" "$BIN/misuse/helper" twice_with_a_crash_collector
        # shellcheck disable=SC2154 # `run` sets it
        equal "$output" "${stderr%%$'\n'*}"
    done
    run -1 grep GLIBC_PRIVATE <(objdump -p "$SHIPPED")
}

@test "bad frees are caught with debug=1 too" {
    export TCALLOC_OPTIONS=debug=1
    calls=(free realloc_same)
    caught "$DOUBLE" twice_at_once
    caught "$INVALID" offset 1
    caught "$INVALID" offset 16
}
