# shellcheck shell=bash
# Runs real programs on libtcalloc, with proof that it served them.
load ../harness/common

needs() {
    command -v "$1" >/dev/null || skip "$1 is not installed"
}

# on_tcalloc COMMAND...: leaves each process's summary, and the loader's account of its bindings.
on_tcalloc() {
    preloaded "stats,log=$BATS_TEST_TMPDIR/summary.%p" \
        LD_DEBUG=bindings LD_DEBUG_OUTPUT="$BATS_TEST_TMPDIR/bindings" "$@"
}

# served PROGRAM: its own references to free were bound to libtcalloc, which then set up a heap.
served() {
    grep -qE "binding file [^ ]*$1[^ ]* .* to [^ ]*libtcalloc[^ ]* .* symbol .free'" \
        "$BATS_TEST_TMPDIR"/bindings.* || fail "$1 was not bound to libtcalloc" || return
    was_served "$BATS_TEST_TMPDIR"/summary.*
}
