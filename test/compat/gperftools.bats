#!/usr/bin/env bats
# gperftools' interface. The scenarios hold on the real library too.
load common

PROGRAM=$BIN/compat/gperftools

@test "the allocation functions share the heap with malloc, in the default and debug modes" {
    passes_on_both "" "$PROGRAM" functions
    passes debug "$PROGRAM" functions
}

@test "the figures add up, and memory is released on request" {
    passes_on_both debug=0 "$PROGRAM" figures
}

@test "the real library passes the same checks, and stays unused behind us" {
    library_or_skip libtcmalloc.so.4
    on_real "$PROGRAM" functions
    on_real "$PROGRAM" figures
    passes debug LD_PRELOAD="$SHIPPED $REAL" "$PROGRAM" functions
}
