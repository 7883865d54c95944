# shellcheck shell=bash
# What the tests of the statistics and the heap walk share.
load ../harness/common

HELPER=$BIN/statistics/helper

# in_each_mode SCENARIO
in_each_mode() {
    passes_on_both debug=0 "$HELPER" "$1"
    passes_on_both debug=1 "$HELPER" "$1"
}
