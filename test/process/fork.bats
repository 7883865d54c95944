#!/usr/bin/env bats
# fork: no hang, no false report and no block handed out twice.
load ../harness/common

HELPER=$BIN/process/helper
# It is marked to start first, as we are; the last so marked wins. So the order of loading
# decides whether its handlers run inside ours or around them.
HANDLERS=$BIN/process/.libs/atfork.so

@test "8 threads churn through 2,000 forks whose handlers allocate" {
    skip_in_debug_build
    passes "" LD_PRELOAD="$SHIPPED:$HANDLERS" "$HELPER" fork_storm 2000
}

@test "forks leave the heap whole with either order of handlers and any number of arenas" {
    for arenas in "${ARENA_COUNTS[@]}"; do
        passes "arenas=$arenas" LD_PRELOAD="$CHECKED:$HANDLERS" "$HELPER" fork_storm 100
        passes "arenas=$arenas" LD_PRELOAD="$HANDLERS:$CHECKED" "$HELPER" fork_storm 100
    done
}

@test "fork does not deadlock against getline and fflush" {
    TIME_LIMIT=60 passes_on_both "" "$HELPER" fork_against_stdio
}

@test "a signal handler that interrupted malloc may fork" {
    TIME_LIMIT=60 passes_on_both "" "$HELPER" fork_in_signal_handler
}

@test "fork does not deadlock against a library that allocates under the lock that its handlers take" {
    passes "" LD_PRELOAD="$SHIPPED:$BIN/process/.libs/guarded.so" "$HELPER" fork_storm 100
}
