#!/usr/bin/env bats
# Lost blocks are reported, and reachable ones are not.
# shellcheck disable=SC2154 # `run` sets $stderr
load common

# suppressing CONTENTS: runs the scenario that loses 300 bytes in one place and 5,007 in another.
suppressing() {
    printf '%b' "$1" >"$BATS_TEST_TMPDIR/suppressions"
    succeeds "leaks,suppressions=$BATS_TEST_TMPDIR/suppressions" "$HELPER" two_places
}

@test "at least 99 of 100 planted leaks are found, with cycles and from threads that have ended" {
    passes_on_both "$QUICK" "$HELPER" planted
    ((output >= 495 && output <= 500)) || fail "found $output of 500"
}

@test "leaks are grouped by stack, largest first" {
    succeeds leaks "$HELPER" two_places
    equal "$(grep -oE 'leaks?: [0-9]+ bytes in [0-9]+' <<<"$stderr" | xargs)" \
        "leak: 5000 bytes in 1 leak: 300 bytes in 3 leak: 7 bytes in 1 leaks: 5307 bytes in 5"
    says '#0 +lose_large'
}

@test "leak_exit_code fails a run that leaks, and loses none of its output" {
    run --separate-stderr preloaded leak_exit_code=23,stack_depth=0 "$HELPER" two_places
    equal "$status $output" "23 output"
}

@test "correct programs report nothing, even with threads running" {
    passes_on_both leak_exit_code=23 "$HELPER" correct_with_threads
    passes leak_exit_code=23 "$HELPER" main_thread_ends_first
    passes leak_exit_code=23 "$ERRORS" unwinder_hazards "$BIN/process/.libs/plugin.so"
    passes debug=0 "$HELPER" held_by_ordinary_block
}

@test "a block of moved pages is scanned whole, and a mapping in their hole is a root" {
    passes "$QUICK,quarantine=0" "$HELPER" held_by_moved_pages
}

@test "a free in the hole that moved pages leave is reported" {
    passes "$QUICK,quarantine=0" "$HELPER" frees_in_a_hole
    aborts debug=0 "$HELPER" frees_in_a_hole
    says 'double free of .* or invalid pointer'
}

@test "stacks that share a mapping, or lie on the heap, give no false leak" {
    passes_on_both "$QUICK" "$HELPER" stacks_in_one_mapping running
    passes "$QUICK" "$HELPER" stacks_in_one_mapping ended
    passes "$QUICK" "$HELPER" coroutine_on_the_heap
}

@test "a thread stops on its alternate stack, and its registers and own stack are still scanned" {
    passes_on_both "$QUICK" "$HELPER" small_stack_and_alternate
}

# The kernel's list ends early at a thread that is just ending. Here it ends at once, three times.
@test "every thread is stopped though the kernel's list of them is cut short" {
    strace -qq -o /dev/null true || skip "strace is missing, or ptrace is not allowed"
    strace -qq -o "$BATS_TEST_TMPDIR/calls" -e trace=getdents64 \
        -e inject=getdents64:retval=0:when=1..3 -E LD_PRELOAD="$LIBRARY" \
        -E TCALLOC_OPTIONS="$QUICK" "$HELPER" correct_with_threads
    equal "$(grep -c INJECTED "$BATS_TEST_TMPDIR/calls")" 3
}

@test "the check does not wait for io_uring's threads to stop" {
    for kind in poller worker; do
        succeeds "$QUICK" "$HELPER" leak_beside_io_uring "$kind"
        says 'leaks: .* lost'
        [[ $stderr != *'would not stop'* ]] || fail "$stderr"
    done
}

@test "the scan finds a pointer in a sparse shared mapping, and leaves it sparse" {
    passes "$QUICK" "$HELPER" sparse_shared_mapping
}

@test "checks, trims and forks report nothing while threads start, end and switch modes" {
    passes_on_both debug=0,quarantine=256k "$HELPER" everything_at_once
}

@test "a pointer left below the stack pointer, or on an ended thread's stack, hides no leak" {
    passes "$QUICK" "$HELPER" stale_on_stacks
    passes_on_both "$QUICK" "$HELPER" stale_on_merged_stacks
}

@test "the manual's recipe gets a report from a server, and its worker, that SIGTERM stops" {
    cd "$BATS_TEST_TMPDIR"
    $TEST_CC -g -o server "$BATS_TEST_DIRNAME/server.c"
    PATH=$TOP_BUILDDIR/tools:$PATH
    run -143 --separate-stderr tcalloc --leaks ./server
    equal "$stderr" ""
    sed -n '/^### A server that/,/^## /p' "$TOP_SRCDIR/docs/debugging.md" >section
    sed -n '/^...c$/,/^...$/p' section | sed '1d;$d' >on_term.c
    sed -n '/^...sh$/,/^...$/p' section | sed '1d;$d' >recipe
    run -0 --separate-stderr timeout -s KILL "$TIME_LIMIT" sh -e recipe
    equal "$(grep -c '#0 *serve ' <<<"$stderr") $(grep -c 'leaks: ' <<<"$stderr")" "2 2"
}

@test "a registered leak is not reported, nor what it points to" {
    passes leak_exit_code=23 "$HELPER" expected
}

@test "leaks are suppressed by function, file or module" {
    for contents in 'lose_plain' '\xef\xbb\xbfleak: ^lose_p*n$ \r\n' '# why\r\rlose_plain # how\r'; do
        suppressing "$contents"
        says 'leaks: 5007 bytes in 2 blocks lost'
    done
    suppressing '^plain\nlose_p$\nlose_p#2\nlose_large\n'
    says 'leaks: 300 bytes in 3 blocks lost'
    for contents in 'debug/helper' 'leaks.c'; do
        suppressing "$contents"
        equal "$stderr" ""
    done
}

@test "a final dollar sign pins the end of a name, and matches no dollar sign in it" {
    cp "$HELPER" "$BATS_TEST_TMPDIR/copy\$1"
    HELPER=$BATS_TEST_TMPDIR/copy\$1 suppressing '/copy$'
    says 'leaks: 5307 bytes'
    HELPER=$BATS_TEST_TMPDIR/copy\$1 suppressing "/copy\$1\$"
    equal "$stderr" ""
}

@test "a suppression file that cannot be used gets a message, and suppresses nothing" {
    suppressing '\xff\xfel\0o\0s\0e\0'
    says 'not UTF-8'
    says 'leaks: 5307 bytes'
    succeeds leaks,suppressions=/nonexistent "$HELPER" two_places
    says 'cannot read suppressions=/nonexistent: No such file'
}
