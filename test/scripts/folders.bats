#!/usr/bin/env bats
# The testing page is the index of test/, and no file of tests is forgotten.
load ../harness/common

@test "the testing page lists the folders that exist, and no others" {
    # shellcheck disable=SC2016 # the backquotes are Markdown's
    listed=$(sed -n '/^## The folders/,/^## /s/^| `\([^`]*\)` | ..*/\1/p' "$TOP_SRCDIR/test/README.md")
    # A build in the source tree adds hidden folders.
    present=$(find "$TOP_SRCDIR/test" -mindepth 1 -maxdepth 1 -type d ! -name '.*' -printf '%f\n')
    equal "$(sort <<<"$listed" | xargs)" "$(sort <<<"$present" | xargs)"
}

# long_run FOLDER: the words of the command that "make check-long" gives there, one to a line.
long_run() {
    MAKEFLAGS='' make -s -C "$TOP_BUILDDIR/$1" check-long MAKE=echo | tr ' =' '\n' | sort
}

@test "the long run has every file of tests, but for the two that need a stage of their own" {
    cd "$TOP_SRCDIR/test"
    equal "$(comm -23 <(printf '%s\n' */*.bats) <(long_run test))" later_glibc/version.bats
    cd "$TOP_SRCDIR/bench"
    equal "$(comm -23 <(printf '%s\n' tests/test_*.py) <(long_run bench))" tests/test_held.py
}
