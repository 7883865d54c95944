# shellcheck shell=bash disable=SC2034,SC2154
# What the tests of tcalloc --pid and --core share: a server (server.cc) to look into.
load ../harness/common

TCALLOC=$TOP_BUILDDIR/tools/tcalloc
SERVER=$BIN/inspect/server
KEEPER=$BIN/inspect/keeper
# What starts the server, and what starts the command.
LAUNCHER=()
LOOKER=()

setup() {
    skip_in_debug_build
    local scope=/proc/sys/kernel/yama/ptrace_scope
    [[ $EUID == 0 || ! -r $scope || $(<"$scope") == 0 ]] || skip "ptrace_scope forbids it"
    cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
    stop
}

# start [OPTIONS]: sets $PID.
start() {
    stop
    mkfifo requests answers
    "${LAUNCHER[@]}" env ${LIBRARY:+"LD_PRELOAD=$LIBRARY"} TCALLOC_OPTIONS="${1-}" "$SERVER" \
        <requests >answers 2>messages 3>&- &
    PID=$!
    exec {REQUESTS}>requests {ANSWERS}<answers
    rm requests answers
    ask nothing
}

# run_idle COMMAND...: starts another program, which prints a line once it has filled its heap.
run_idle() {
    mkfifo requests answers
    env LD_PRELOAD="$LIBRARY" "$@" <requests >answers 3>&- &
    PID=$!
    exec {REQUESTS}>requests {ANSWERS}<answers
    read -r -t "$TIME_LIMIT" -u "$ANSWERS"
}

stop() {
    [[ -n ${PID-} ]] || return 0
    exec {REQUESTS}>&- {ANSWERS}<&-
    kill -KILL "$PID" 2>/dev/null || true
    wait "$PID" 2>/dev/null || true
    PID=
}

# ask COMMAND [NUMBER [NUMBER]]: the server's answer is left in $REPLY.
ask() {
    echo "$1 ${2-0} ${3-0}" >&"$REQUESTS"
    read -r -t "$TIME_LIMIT" -u "$ANSWERS" || fail "no answer to: $*" "$(<messages)"
}

# exits STATUS ARGUMENT...
exits() {
    run --separate-stderr timeout "$TIME_LIMIT" "${LOOKER[@]}" "$TCALLOC" "${@:2}"
    ((status == $1)) || fail "status $status, not $1, from: tcalloc ${*:2}" "$output" "$stderr"
}

# look ARGUMENT...: at the server, with success and no message.
look() {
    exits 0 --pid="$PID" "$@"
    equal "$stderr" ""
}

# order STATUS ARGUMENT...
order() {
    exits "$1" --pid="$PID" --wait="$TIME_LIMIT" "${@:2}"
}

# shows PATTERN: a line of the last command's output matches.
shows() {
    grep -qE -- "$1" <<<"$output" || fail "no line matches '$1' in:" "$output"
}

# figure EXPRESSION: from the JSON statistics in $output, which it calls s.
figure() {
    python3 -S -c 'import json, sys; s = json.load(sys.stdin); print(eval(sys.argv[1]))' "$1" <<<"$output"
}

# agrees [NUMBER [ARGUMENT]]: the command prints what the server itself does in the format of that
# number. With neither, both print JSON. A page is not counted while the kernel moves it, so
# only a difference that lasts is a fault.
agrees() {
    (($#)) || set -- 2 --stats=json
    # The first call opens a stream, and settles what was pending.
    ask stats "$1"
    for _ in {1..10}; do
        ask stats "$1"
        look "${@:2}"
        [[ $output != "$(<inside)" ]] || return 0
        sleep 0.1
    done
    fail "$(diff <(tr , '\n' <inside) <(tr , '\n' <<<"$output"))"
}

# shows_objects: in the output of --types, after `ask objects 100`.
shows_objects() {
    shows '^ +12800 +200  \(anonymous namespace\)::Session$'
    shows '^ +4800 +100  shop::Order$'
    shows '^ +1048576 +1  shop::Crate<1048576ul>$'
    shows '^ +8192 +1  shop::Crate<8192ul>$'
    shows '^ +20800 +100  \(others of up to 208 bytes\)$'
    equal "$(grep -c :: <<<"$output")" 4
}

# make_plugin [SOURCE]
make_plugin() {
    printf '#include <stdlib.h>\n%s\n' "${1-"void *plugin_make(long n) { return malloc(n); }"}" |
        $TEST_CC -shared -fPIC -pthread -Wl,--build-id -o plugin.so -x c -
}

needs_root() {
    ((EUID == 0)) || skip "this takes root"
}

# dump_with_gdb: leaves the server's core in ./core.
dump_with_gdb() {
    command -v gcore >/dev/null || skip "gdb is not installed"
    gcore -o gdb "$PID" >gcore.log 2>&1 || fail "$(<gcore.log)"
    mv "gdb.$PID" core
}

kernel_dumps_here() {
    [[ $(</proc/sys/kernel/core_pattern) == core && $(ulimit -H -c) == unlimited ]]
}

# dump_core: by the kernel if it can, since that is quicker. The server ends.
dump_core() {
    if kernel_dumps_here; then dump_by_abort; else dump_with_gdb; fi
    stop
}

# dump_by_abort: the same by the kernel, which ends the server.
dump_by_abort() {
    kernel_dumps_here || skip "the kernel's cores are limited, or go elsewhere"
    prlimit --pid "$PID" --core=unlimited
    kill -ABRT "$PID"
    wait "$PID" 2>/dev/null || true
    [[ -f core ]] || mv "core.$PID" core
}

# link_server FLAG...: with the library inside it, and stripped.
link_server() {
    local objects=$TOP_BUILDDIR/src/.libs/libtcalloc.a
    [[ -f $objects ]] || skip "this build has no static library"
    $TEST_CXX -s -pthread -o linked "$BIN/inspect/server.o" -Wl,--gc-sections \
        -Wl,-u,tcalloc_print_stats "$objects" "$@" 2>/dev/null || skip "cannot link with $*"
    SERVER=./linked LIBRARY=
}

# move_pages: $MOVED is an 11 MiB block built from freed pages, and $HOLE an address that they left.
move_pages() {
    local blocks=() i range
    for i in {0..7}; do
        ask keep $((6 << 20)) 1
        blocks+=("$REPLY")
    done
    for i in 0 2 4 6; do
        ask free "${blocks[i]}"
    done
    ask keep $((11 << 20)) 1
    MOVED=$REPLY
    for i in 0 2 4 6; do
        printf -v HOLE %#x $((blocks[i] + (3 << 20)))
        while read -r range _; do
            ((HOLE < 16#${range%-*} || HOLE >= 16#${range#*-})) || continue 2
        done <"/proc/$PID/maps"
        return 0
    done
    fail "no pages have moved"
}

# knows_moved_pages ARGUMENT: which names the process or its core.
knows_moved_pages() {
    local offset
    for offset in 1 $((5 << 20)) $(((11 << 20) - 1)); do
        exits 0 "$1" --block="$(printf %x $((MOVED + offset)))"
        shows "is $offset bytes? into a live block$"
        shows "^  start +$MOVED$"
    done
    exits 1 "$1" --block="$HOLE"
    shows 'is in no block'
}
