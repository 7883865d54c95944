#!/usr/bin/env bats
# The instructions that a cached call really runs: no call, locked instruction or stack frame.
load ../harness/common

SIZES=(16 48 1024 16384)
MOST_INSTRUCTIONS=50

if [[ $HOSTTYPE == x86_64 ]]; then
    CALL='\bcall'
    LOCKED='\block\b|\bxchg.*\(|fence|syscall'
    FRAME='\b(push|pop|enter|leave)|%rsp'
    LANDING_PAD='endbr64'
    FRAME_POINTER='(push|pop) %rbp|mov %rsp,%rbp'
else
    CALL='\bblr?\b'
    LOCKED='\b(lda?x[rp]|stl?x[rp]|cas|swp|ld(add|set|clr|eor)|dmb|svc)'
    FRAME='\bsp\b'
    LANDING_PAD='bti c|paciasp|autiasp'
    FRAME_POINTER='(stp|ldp) x29, x30, .*|mov x29, sp'
fi

# What a distribution's flags add to every function is left out of the path.
ASKED_FOR=$LANDING_PAD
[[ $LIBRARY_CFLAGS != *-fno-omit-frame-pointer* ]] || ASKED_FOR+="|$FRAME_POINTER"
INSTRUMENTED='-fsanitize|coverage|-pg\b|-finstrument|-fstack-protector-all|-fzero-call-used-regs'

setup_file() {
    objdump --disassemble --no-show-raw-insn "$SHIPPED" >"$BATS_FILE_TMPDIR/code"
}

setup() {
    skip_in_debug_build
    [[ $(grep -oE -- '-O\w*' <<<"$LIBRARY_CFLAGS" | tail -n 1) =~ ^-O(2|3|fast)$ ]] ||
        skip "the library is not built with -O2 or above"
    [[ ! $LIBRARY_CFLAGS =~ $INSTRUMENTED ]] || skip "the library is built with instrumentation"
}

# trace KIND SYMBOL SIZE: sets $path to the instructions run, as "FUNCTION INSTRUCTION" lines.
trace() {
    passes "" "$BIN/fastpath/trace" "$@"
    path=$(awk '
        NR != FNR { print ($1 ":") in code ? code[$1 ":"] : "<elsewhere>: " $1; next }
        /^[0-9a-f]+ </ { name = $2 }
        /^ *[0-9a-f]+:\t/ { address = $1; $1 = ""; sub(/ [<#] ?[0-9a-f]* ?<?[a-zA-Z_].*/, ""); code[address] = name $0 }
    ' "$BATS_FILE_TMPDIR/code" - <<<"$output" | grep -vE ">: ($ASKED_FOR)\$")
}

# lacks WHAT PATTERN
lacks() {
    ! cut -d ' ' -f 2- <<<"$path" | grep -qE "$2" || fail "the path has $1:" "$path"
}

# is_direct KIND SYMBOL...
is_direct() {
    for symbol in "${@:2}"; do
        for size in "${SIZES[@]}"; do
            trace "$1" "$symbol" "$size"
            lacks "a call" "$CALL"
            lacks "a locked instruction" "$LOCKED"
            lacks "a stack frame" "$FRAME"
            (($(cut -d ' ' -f 1 <<<"$path" | sort -u | wc -l) == 1)) ||
                fail "the path leaves $symbol at size $size:" "$path"
        done
    done
}

@test "malloc is direct" {
    is_direct allocate malloc
}

@test "free is direct" {
    is_direct release free
}

@test "realloc in place is direct" {
    is_direct resize realloc
}

@test "free_sized is direct" {
    is_direct release free_sized
}

@test "so are mallocx and sdallocx, with no flags" {
    is_direct allocate mallocx
    is_direct release sdallocx
}

@test "new and new[] are direct" {
    is_direct allocate _Znwm _Znam
}

@test "delete and delete[] are direct, sized or not" {
    is_direct release _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm
}

@test "a cached medium block takes no call either" {
    for size in 20000 65536 262144; do
        for call in "allocate malloc" "release free" "release free_sized" "release _ZdlPvm"; do
            # shellcheck disable=SC2086
            trace $call "$size"
            lacks "a call" "$CALL"
        done
    done
}

@test "malloc and free run at most 50 instructions together" {
    for size in "${SIZES[@]}"; do
        trace allocate malloc "$size"
        both=$path
        trace release free "$size"
        both+=$'\n'$path
        count=$(wc -l <<<"$both")
        echo "# $count instructions at $size bytes" >&3
        ((count <= MOST_INSTRUCTIONS)) || fail "$both"
    done
}

@test "the patterns do see the calls and frames of a slow path" {
    trace allocate malloc $((40 << 20))
    run ! lacks "a call" "$CALL"
    run ! lacks "a stack frame" "$FRAME"
}
