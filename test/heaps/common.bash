# shellcheck shell=bash disable=SC2034
# What the tests of user heaps share.
load ../harness/common

HELPER=$BIN/heaps/helper

setup() {
    skip_in_debug_build
    # Each kind of block: ordinary, debug, guarded and sampled.
    MODES=("" "debug=1,stack_depth=0" "guard=2,stack_depth=0"
        "profile=$BATS_TEST_TMPDIR/p,profile_interval=4k")
}
