#!/usr/bin/env bats
# The testing page is the index of test/.
load ../harness/common

@test "the testing page lists the folders that exist, and no others" {
    # shellcheck disable=SC2016 # the backquotes are Markdown's
    listed=$(sed -n '/^## The folders/,/^## /s/^| `\([^`]*\)` | ..*/\1/p' "$TOP_SRCDIR/docs/testing.md")
    # A build in the source tree adds hidden folders.
    present=$(find "$TOP_SRCDIR/test" -mindepth 1 -maxdepth 1 -type d ! -name '.*' -printf '%f\n')
    equal "$(sort <<<"$listed" | xargs)" "$(sort <<<"$present" | xargs)"
}
