#!/usr/bin/env bats
# What was built for an earlier release, or stored by it, still works. Each release's folder has its
# header, exports and options, what it wrote for program.c, and a short run of its benchmark, with
# only the paths changed. Never regenerate them.
# shellcheck disable=SC2154,SC2030,SC2031 # `run` sets $stderr, $output and $lines
load ../packaging/common

RELEASES=(1.0 1.1)
# The prototypes, enumerators and fields that layout.awk finds in each header.
declare -gA DECLARATIONS=([1.0]=51 [1.1]=57)

# for_each_release FUNCTION: calls it in a fresh directory, with $OLD and $PROGRAM set.
for_each_release() {
    for RELEASE in "${RELEASES[@]}"; do
        echo "release $RELEASE"
        OLD=$BATS_TEST_DIRNAME/$RELEASE PROGRAM=$BATS_FILE_TMPDIR/$RELEASE/program
        cd "$(mktemp -d -p "$BATS_FILE_TMPDIR")" || return
        "$1"
    done
}

# To the linker, a library with a release's names and soname is that release.
build_program() {
    mkdir "${PROGRAM%/*}"
    sed 's/.*/void &(void) {}/' "$OLD/exports.txt" |
        $TEST_CC -w -fno-builtin -shared -fPIC -Wl,-soname,libtcalloc.so.1 -o libtcalloc.so -x c -
    $TEST_CC -g -fno-builtin -D_GNU_SOURCE -I"$OLD" -I"$TOP_SRCDIR/test" -o "$PROGRAM" \
        "$BATS_TEST_DIRNAME/program.c" "$TOP_SRCDIR/test/support/check.c" -L. -ltcalloc -Wl,-z,now
}

setup_file() {
    for_each_release build_program
}

# old_program OPTIONS [TASK]: the loader finds today's library by the old soname.
old_program() {
    run -0 --separate-stderr timeout "$TIME_LIMIT" \
        env LD_LIBRARY_PATH="${SHIPPED%/*}" TCALLOC_OPTIONS="debug=0,$1" "$PROGRAM" "${@:2}"
}

runs() {
    old_program limit=64m
    equal "$output$stderr" "$PACKAGE_VERSION"
}

@test "a program built against an earlier release runs on this library" {
    for_each_release runs
}

exports_all() {
    equal "$(comm -23 "$OLD/exports.txt" <(defined_names --dynamic "$SHIPPED"))" ""
}

@test "every name that it exported is still exported" {
    for_each_release exports_all
}

keeps_layout() {
    awk -f "$BATS_TEST_DIRNAME/layout.awk" "$OLD/tcalloc.h" >layout.c
    $TEST_CC -I"$OLD" -o old layout.c
    $TEST_CC -I"$TOP_SRCDIR/include" -o new layout.c
    equal "$(./old | wc -l)" "${DECLARATIONS[$RELEASE]}"
    diff <(./old) <(./new)
}

@test "its prototypes, enumerators and fields are as they were" {
    for_each_release keeps_layout
}

takes_options() {
    passes "$(grep -vE '^(help|arenas)=|=$' "$OLD/options.txt")" true
    succeeds help true
    while IFS='=' read -r name _; do
        says "^  $name="
    done <"$OLD/options.txt"
}

@test "its options are still taken" {
    for_each_release takes_options
}

suppresses() {
    old_program "debug=1,leaks,suppressions='$OLD/suppressions.txt'" leak
    says '^tcalloc: leaks: 8 bytes in 1 block lost'
}

@test "its suppressions suppress the same leaks" {
    for_each_release suppresses
}

has_members() {
    old_program "" json
    python3 "$BATS_TEST_DIRNAME/members.py" "$OLD/statistics.json" <<<"$output"
}

@test "today's JSON has all that its JSON had" {
    for_each_release has_members
}

opens_in_show() {
    run -0 --separate-stderr "$TOP_BUILDDIR/tools/tcalloc" --show="$OLD/profile.heap"
    equal "$(xargs <<<"${lines[1]}")" "$((100 * 1024 + (40 << 20))) 100.0% 101 (all)"
}

@test "its heap profile opens in tcalloc --show" {
    for_each_release opens_in_show
}

opens_in_jeprof() {
    skip_without jeprof
    old_program profile_interval=1 profile
    diff <(sed '/^$/q; /^#/d; s/ 0x.*//' "$OLD/profile.heap" | sort) \
        <(sed '/^$/q; /^#/d; s/ 0x.*//' program.*.0.heap | sort)
    for file in "$OLD/profile.heap" program.*.0.heap; do
        run -0 --separate-stderr jeprof --text --show_bytes "$PROGRAM" "$file"
        equal "${lines[0]}" "Total: $((100 * 1024 + (40 << 20))) B"
    done
}

@test "its heap profile opens in jeprof, with the figures of one that is written today" {
    for_each_release opens_in_jeprof
}

reports_alike() {
    python3 "$TOP_SRCDIR/bench/run" --build "$TOP_BUILDDIR" report "$OLD/benchmark.jsonl" >tables
    diff "$OLD/benchmark-figures.txt" <(sed -En '/^### Milliseconds/q; /^\| (loop-|MEAN)/p' tables)
}

@test "its benchmark samples give the figures that it reported" {
    for_each_release reports_alike
}

@test "the published means are those of the published samples" {
    for name in speed generated; do
        python3 "$TOP_SRCDIR/bench/run" report "$TOP_SRCDIR/docs/samples/$name.jsonl"
    done | sed -n 's/^| \(MEAN of workloads\|MEAN of programs\|GEOMETRIC MEAN\) |//p' >means
    equal "$(wc -l <means)" 9
    while read -r figures; do
        grep -qF -- "$figures" "$TOP_SRCDIR"/{docs/results.md,bench/RESULTS.md} ||
            fail "not published: $figures"
    done <means
}
