#!/usr/bin/env bats
# membarrier is called only where the user has allowed it, and a refusal does no harm.
load ../harness/common

setup() {
    strace -qq -o /dev/null true || skip "strace is missing, or ptrace is not allowed"
    CALLS=$BATS_TEST_TMPDIR/calls
}

# traced OPTIONS [STRACE-OPTION...] PROGRAM...: it succeeds, and leaves its calls in $CALLS.
traced() {
    timeout "$TIME_LIMIT" strace -f -qq --seccomp-bpf -o "$CALLS" -e trace=membarrier -e signal=none \
        -E LD_PRELOAD="$LIBRARY" -E TCALLOC_OPTIONS="debug=0,$1" "${@:2}"
}

# fences_only_if_allowed PROGRAM...
fences_only_if_allowed() {
    traced "" "$@"
    [[ ! -s $CALLS ]] || fail "called by default:" "$(<"$CALLS")"

    traced membarrier=1 -e inject=membarrier:error=EPERM "$@"
    grep -q 'CMD_PRIVATE_EXPEDITED' "$CALLS"

    traced membarrier=1 "$@"
    ! grep -qE 'REGISTER_PRIVATE_EXPEDITED.*= -1' "$CALLS" || skip "this kernel refuses membarrier"
    grep -q 'CMD_PRIVATE_EXPEDITED.*= 0' "$CALLS"
}

@test "a sleeper's cache is taken back with membarrier, without it, and if it is refused" {
    fences_only_if_allowed "$BIN/recast/helper" sleeps taken works
}

@test "so is a heap from the thread that owns it" {
    fences_only_if_allowed "$BIN/heaps/owners" 1 8 300
}
