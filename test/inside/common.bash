# shellcheck shell=bash
# What the tests that look inside the heap share.
load ../harness/common

HELPER=$BIN/inside/helper

# in_each_mode SCENARIO
in_each_mode() {
    passes_on_both debug=0 "$HELPER" "$1"
    passes_on_both debug=1 "$HELPER" "$1"
}
