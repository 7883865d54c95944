#!/usr/bin/env bats
# was_served tells a program whose calls reach libtcalloc from one that only loads it.
load common

# Builds ./program from the C source on standard input.
compile() {
    cd "$BATS_TEST_TMPDIR" || return
    $TEST_CC -fno-builtin -o program -x c -
}

# judged STATUS: what was_served makes of ./program, in default and debug mode.
judged() {
    for mode in debug=0 debug=1; do
        passes "stats,$mode,log=summary.$mode" ./program
        grep -q '^tcalloc' "summary.$mode"
        run -"$1" was_served "summary.$mode"
    done
}

@test "a program that allocates one byte and frees it was served" {
    compile <<<'#include <stdlib.h>
        int main(void) { free(malloc(1)); }'
    judged 0
}

@test "a program that never calls malloc was not" {
    compile <<<'int main(void) { return 0; }'
    judged 1
}

@test "nor was a program whose calls go to a malloc of its own" {
    compile <<<'#include <string.h>
        static _Alignas(16) char heap[1 << 16];
        static size_t used;
        void *malloc(size_t size) { used += (size + 15) & -16; return heap + sizeof heap - used; }
        int main(void) { return !strdup("text") || !used; }'
    judged 1
}

@test "nor one that left no summary" {
    run -1 was_served /dev/null
    run -1 was_served "$BATS_TEST_TMPDIR/missing"
}
