# shellcheck shell=bash disable=SC2034,SC2154
# What the tests of the guards share. The profile samples blocks in the same way.
load ../profile/common

HELPER=$BIN/guards/helper
STATUS_SEGV=139
# Without traces, a report need not load libdw.
QUICK=guard=1,stack_depth=0

# ends_with STATUS OPTIONS ARGUMENT...
ends_with() {
    run --separate-stderr preloaded "$2" "$HELPER" "${@:3}"
    ((status != STATUS_SKIPPED)) || skip "$output"
    ((status == $1)) || fail "status $status, not $1, from: ${*:2}" "$stderr"
}

# first_frame_of EVENT: the function that heads that event's stack.
first_frame_of() {
    awk -v event="$1" '$2 == event { getline; print $3 }' <<<"$stderr"
}

needs_growing_pool() {
    passes "" "$HELPER" has_markers
}
