# shellcheck shell=bash
# ./dev test: "make check" on the default build, and its VARIANT_TESTS on the other builds.

make_in() {
    make --no-print-directory -s -j"$JOBS" -C "$ROOT/build/$1" "${@:2}"
}

# check VARIANT [TESTS]
check() {
    say "testing build/$1"
    configure_for_tests "$1" && build "$1" || return
    if (($# == 1)); then
        make_in "$1" check VERBOSE=1
    else
        quietly make_in "$1/src" check && make_in "$1/test" check VERBOSE=1 TESTS="$2"
    fi
}

# count_results VARIANT PATTERN
count_results() {
    { grep -rhsE --include='*.trs' "^:test-result: ($2)" "$ROOT/build/$1" || true; } | wc -l
}

# Adds a variant's results to the caller's totals. A build that breaks counts as one failure.
check_and_count() {
    local status=0 failures
    [[ ! -d $ROOT/build/$1 ]] || find "$ROOT/build/$1" -name '*.trs' -delete
    check "$@" || status=$?
    failures=$(count_results "$1" 'FAIL|XPASS|ERROR')
    passed=$((passed + $(count_results "$1" PASS)))
    skipped=$((skipped + $(count_results "$1" 'SKIP|XFAIL')))
    failed=$((failed + (failures ? failures : status != 0)))
}

run_tests() {
    local passed=0 failed=0 skipped=0 variant
    need_packages scripts/packages-build.txt test/{,ports/}packages.txt bench/packages.txt
    if (($#)); then
        check_and_count release "${*#test/}"
    else
        check_and_count release
        for variant in one-arena debug-fill; do
            check_and_count "$variant" "\$(VARIANT_TESTS)"
        done
    fi
    ((skipped == 0)) || echo "$skipped skipped"
    echo "$passed passed, $failed failed"
    ((failed == 0 && passed > 0))
}
