#!/usr/bin/env bats
# What debug mode's reports say, and where they go.
# shellcheck disable=SC2154 # `run` sets $stderr
load common

# stack_of EVENT: the functions of that stack, on one line.
stack_of() {
    awk -v event="$1" '$2 !~ /^#/ { inside = $2 == event; next } inside { printf "%s ", $3 }' <<<"$stderr"
}

# shows EVENT PATTERN
shows() {
    [[ $(stack_of "$1") =~ $2 ]] || fail "the stack '$1' does not match '$2' in:" "$stderr"
}

@test "a report gives the block, the bytes, the threads and three stacks" {
    aborts debug "$HELPER" stale_write variable
    says '^tcalloc: tcalloc_check_heap\(\): write after free in 0x[0-9a-f]+ \(40-byte block\) at offset 5$'
    says '4 bytes changed, at offsets 5 to 8'
    says ' 5:\[1b\]\[5b\]\[32\]\[4a\] df .*\|\.\[2J\.+\|$'
    says 'block 0x[0-9a-f]+, 40 bytes, serial [1-9]'
    shows freed '^drop_victim'
    shows detected '^scenario_stale_write'
    equal "$(grep -oE 'by thread [0-9]+' <<<"$stderr" | sort -u | wc -l)" 2
}

@test "a frame's file and line are right, and its module and offset lead addr2line there" {
    aborts debug "$HELPER" stale_write variable
    line=$(grep -n 'victim = malloc' "$BATS_TEST_DIRNAME/traces.c" | cut -d: -f1)
    says "#0 +make_victim .*traces.c:$line \(.*/helper\+0x[0-9a-f]+\)"
    offset=$(sed -n 's/.*make_victim .*+\(0x.*\))/\1/p' <<<"$stderr")
    [[ $(addr2line -e "$HELPER" "$offset") == *"traces.c:$line"* ]]
}

@test "every unwinder gets through variable, realigned and signal frames" {
    for unwinder in auto libunwind compiler; do
        for kind in variable realigned signal; do
            aborts "debug,unwinder=$unwinder" "$HELPER" stale_write "$kind"
            shows allocated '^make_victim variable_frame.* scenario_stale_write main'
        done
    done
}

@test "a signal's frame with no unwind table ends a trace, and harms no unwinder or sampler" {
    [[ $(uname -m) == x86_64 ]] || skip "only x86-64 has restorers"
    for unwinder in auto libunwind compiler; do
        aborts "debug,unwinder=$unwinder" "$HELPER" stale_write bare_restorer
        shows allocated '^make_victim variable_frame on_signal '
    done
    run --separate-stderr preloaded debug=0,guard=1 "$HELPER" stale_write bare_restorer
    shows allocated '^make_victim variable_frame on_signal '
}

@test "a thread with a small stack, or a pending cancellation, still gets its report" {
    aborts debug "$HELPER" fault_on_small_stack
    shows allocated '^overflow'
    aborts debug "$HELPER" fault_in_cancelled_thread
    shows allocated '^overflow'
}

@test "tracing opens no descriptor that the program could reuse" {
    passes debug "$HELPER" opens_lowest_descriptor "$("$HELPER" opens_lowest_descriptor)"
}

@test "stack_depth bounds a trace" {
    for depth in 0 1 64; do
        aborts "debug,stack_depth=$depth" "$HELPER" stale_write deep
        equal "$(stack_of allocated | wc -w)" "$depth"
    done
    aborts debug "$HELPER" stale_write deep
    equal "$(stack_of allocated | wc -w)" 16
}

@test "with traces on, exceptions, dlclose, JIT frames, fork and dl_iterate_phdr make progress" {
    for unwinder in auto libunwind compiler; do
        TIME_LIMIT=60 passes_on_both "debug,unwinder=$unwinder" "$ERRORS" unwinder_hazards \
            "$BIN/process/.libs/plugin.so"
    done
}

@test "break_at stops at the allocation that a report names" {
    aborts "$QUICK" "$ERRORS" overflow_by_one
    serial=$(sed -n 's/.*, serial //p' <<<"$stderr")
    run --separate-stderr preloaded "break_at=$serial" "$ERRORS" overflow_by_one
    equal "$status" $((128 + 5))
    says "break_at=$serial: allocating .*41-byte"
}

@test "a report goes to the log" {
    aborts "$QUICK,log=$BATS_TEST_TMPDIR/report.%p" "$ERRORS" double_free
    equal "$stderr" ""
    grep -q 'freed by thread' "$BATS_TEST_TMPDIR"/report.[0-9]*
}

@test "each kind of error is called by its name" {
    while read -r kind pattern; do
        aborts "$QUICK" "$ERRORS" "$kind"
        says "^tcalloc: $pattern"
    done <<'KINDS'
double_free_after_a_write free\(\): double free of
double_free_after_reuse free\(\): double free of
size_too_small operator delete\(\): invalid size 36 for
new_then_free free\(\): mismatched release .* from operator new\)
malloc_then_delete operator delete\(\): mismatched release .* from malloc\)
new_array_then_delete operator delete\(\): mismatched release .* from operator new\[\]\)
new_then_delete_array operator delete\[\]\(\): mismatched release
overflow_by_one free\(\): buffer overflow .* offset 41$
underflow_by_one free\(\): buffer underflow .* offset -1$
write_after_reuse exit: write after free .* offset 20$
write_after_realloc exit: write after free .* offset 20$
KINDS
}

@test "the manual's table is what libtcalloc does" {
    [[ -f $(cc -print-file-name=libjemalloc.so.2) ]] || skip "jemalloc is not installed"
    diff <(grep '^|' "$TOP_SRCDIR/docs/detection.md" | cut -d'|' -f2-5) \
        <("$BATS_TEST_DIRNAME/table" "$TOP_BUILDDIR" | cut -d'|' -f2-5)
}

@test "a static program gets reports too, and links without a warning" {
    [[ -f ${SHIPPED%.so}.a ]] || skip "this build has no static library"
    cd "$BATS_TEST_TMPDIR"
    echo 'void *malloc(unsigned long); int main(void) { ((char *)malloc(40))[40] = 0; }' >over.c
    $TEST_CC -static -w -Wl,--fatal-warnings -o over over.c "${SHIPPED%.so}.a"
    run --separate-stderr env TCALLOC_OPTIONS=debug ./over
    says 'exit: buffer overflow'
    says '#1 .*/over\+0x'
}
