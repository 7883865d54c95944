#!/usr/bin/env bats
# tcalloc --pid: the statistics and --watch, and the processes that can be read.
# shellcheck disable=SC2154,SC2030,SC2031,SC2034 # `run` sets $stderr; common.bash reads the settings
load common

fill() {
    ask mix 1
    ask sleeper 2
    ask reserve $((40 << 20))
    ask objects 100
    ask heap 100
}

# A variable that the statistics read, and that lacks its TC_SHOW, makes this fail.
@test "the statistics are those that the process gives itself, in every mode" {
    for options in "" debug,stack_depth=0 guard=50 profile=p,profile_interval=64k \
        arenas=1,limit=1g,soft_limit=900m,strategy=memory; do
        start "$options"
        fill
        agrees
    done
    use_library checked
    start
    fill
    agrees
}

@test "each format is the library's own, and text is the default" {
    start
    ask mix 1
    local number=0
    for format in summary text json prometheus; do
        agrees $((number++)) --stats=$format
    done
    agrees 1
}

@test "reading neither stops the process nor changes it, nor its page tables" {
    start
    fill
    ask reserve $((64 << 20))
    block=$REPLY
    ask keep 48 1
    # Only to bring in the pages of the program's file that have the names.
    look --types
    ask reserve $((128 << 20))
    state() {
        grep -E '^(State|RssAnon|VmPTE|.*ctxt_switches)' "/proc/$PID/status"
        python3 "$BATS_TEST_DIRNAME/checksum.py" "$PID"
    }
    until grep -q '^State:.S' "/proc/$PID/status"; do sleep 0.01; done
    state >/dev/null
    before=$(state)
    look --stats
    look --types
    look --block="$block"
    equal "$(state)" "$before"
}

@test "a stopped process can be read, and stays stopped" {
    start
    ask objects 100
    kill -STOP "$PID"
    look --types
    shows_objects
    grep -q '^State:.T' "/proc/$PID/status"
}

@test "so can one whose main thread has ended" {
    start
    ask objects 100
    ask work 1000000 1
    ask retire
    until grep -q '^State:.Z' "/proc/$PID/status"; do sleep 0.01; done
    look --types
    shows '^ +4800 +100  shop::Order$'
}

@test "a heap that keeps changing is read all the same" {
    start
    ask objects 100
    ask mix 1
    ask churn
    for _ in {1..4}; do
        look --stats=json
        look --types
    done
}

@test "the reader is confined, and needs no call that it is refused" {
    $TEST_CC -o confined -iquote "$TOP_BUILDDIR" -iquote "$TOP_SRCDIR/src" -iquote "$TOP_SRCDIR/include" \
        "$BATS_TEST_DIRNAME/confined.c" "$TOP_SRCDIR/tools/confine.c" -lseccomp
    ./confined
    command -v strace >/dev/null || skip "strace is not installed"
    start
    ask sleeper 1
    LOOKER=(strace -f -o calls)
    look
    grep -q 'SECCOMP_SET_MODE_FILTER.*filter=.* = 0$' calls
    # The library asks for small pages for what it maps, and can do without.
    equal "$(grep EPERM calls | grep -v madvise)" ""
}

@test "--watch puts the growing class first, and ends with the process" {
    start
    ask keep 5000 1000
    "$TCALLOC" --pid="$PID" --watch=0.02 >tables 2>stderr 3>&- &
    watcher=$!
    until grep -q ' 5120 ' tables; do sleep 0.01; done
    ask keep 48 1000
    until grep -qE ' 48 +1000 +48000 +\+0 +\+48000$' tables; do sleep 0.01; done
    stop
    wait $watcher
    grep -q 'has ended$' stderr
    output=$(tac tables | sed '/^process/q' | tac)
    shows '^live +[0-9]+ +\+0 +\+48000$'
    shows '^resident +[1-9]'
    equal "$(grep -A2 ' class ' <<<"$output" | awk '{ print $1 }' | xargs)" "class 48 5120"
}

@test "--watch outlasts the main thread" {
    start
    ask work 1000000 1
    "$TCALLOC" --pid="$PID" --watch=0.01 >tables 3>&- &
    watcher=$!
    until [[ -s tables ]]; do sleep 0.01; done
    ask retire
    until grep -q '^State:.Z' "/proc/$PID/status"; do sleep 0.01; done
    enough=$(($(grep -c ^process tables) + 3))
    until (($(grep -c ^process tables) >= enough)); do
        kill -0 $watcher
        sleep 0.01
    done
    stop
    wait $watcher
}

@test "on a terminal, each table replaces the last and fits the screen" {
    start
    ask mix 1
    ask objects 1
    run -0 python3 "$BATS_TEST_DIRNAME/terminal.py" tables "$TCALLOC" --pid="$PID" --watch=0.01
    equal "$output" "10 10"
}

@test "the library is found in a stripped program that has it linked in" {
    for flags in -pie -no-pie -static; do
        stop
        link_server $flags
        start
        ask mix 1
        ask objects 100
        agrees
        look --types
        shows_objects
    done
}

@test "and when its file and the program's have been deleted" {
    cp "$SERVER" server
    cp "$LIBRARY" library.so
    SERVER=./server LIBRARY=$PWD/library.so
    start
    rm server library.so
    ask objects 100
    look --types
    shows_objects
}

@test "the command moves out of the way when addresses are not random" {
    setarch -R true || skip "the layout of addresses cannot be changed"
    LAUNCHER=(setarch -R) LOOKER=(setarch -R)
    start
    fill
    agrees
}

@test "a process in other namespaces is read, named and given orders" {
    unshare --mount --pid --fork --mount-proc true 2>/dev/null || skip "there are no namespaces"
    mkdir inner
    # shellcheck disable=SC2016 # the inner shell expands its own words
    LAUNCHER=(unshare --mount --pid --fork --kill-child --mount-proc sh -c
        'mount -t tmpfs none inner && cp "$0" "$1" inner && shift && cd inner && exec "$@"'
        "$SERVER" "$LIBRARY")
    SERVER=./server LIBRARY=$PWD/inner/${LIBRARY##*/}
    start debug,purge_thread
    [[ ! -e inner/server ]]
    inner=$(pgrep -P "$PID")
    ask objects 100
    exits 0 --pid="$inner" --types
    shows_objects
    ask keep 10 1
    exits 0 --pid="$inner" --block="$REPLY"
    shows '#0 +\(anonymous namespace\)::remember'
    exits 0 --pid="$inner" --wait="$TIME_LIMIT" --profile="$PWD/inner/p"
    exits 0 --pid="$inner" --wait="$TIME_LIMIT" --dump
    equal "$output" "/proc/$inner/root$PWD/inner/p.1.0.heap"
    grep -q '^heap profile' "$output"
}

@test "a program with the library inside it is read after it has moved its code to other pages" {
    $TEST_CC -c -D_GNU_SOURCE "$BATS_TEST_DIRNAME/moved_text.c"
    for layout in separate-code noseparate-code; do
        link_server moved_text.o -Wl,-z,$layout
        start
        run -1 grep 'r-xp.*linked' "/proc/$PID/maps"
        ask objects 100
        look --types
        shows_objects
    done
}

@test "a plugin's private copy of the library is not taken for the process's heap" {
    local archive=$TOP_BUILDDIR/src/.libs/libtcalloc.a
    [[ -f $archive ]] || skip "this build has no static library"
    $TEST_CC -shared -o plugin.so -Wl,-u,tcalloc_heap_create "$archive" -pthread
    start
    ask objects 100
    ask load
    look --types
    shows '100  shop::Order$'
}
