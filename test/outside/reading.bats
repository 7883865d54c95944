#!/usr/bin/env bats
# tcalloc --pid, where it only reads.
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
    ask stats 0
    local number=0
    for format in summary text json prometheus; do
        ask stats $((number++))
        look --stats=$format
        equal "$output" "$(<inside)"
    done
    ask stats 1
    look
    equal "$output" "$(<inside)"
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

@test "types are counted exactly, and add up to the live bytes" {
    start
    ask objects 100
    look --types
    shows_objects
    ask mix 1
    look --types
    total=$(awk '$3 == "(all)" { print $1 }' <<<"$output")
    equal "$(awk 'NR > 2 { sum += $1 } END { print sum }' <<<"$output")" "$total"
    look --stats=json
    equal "$(figure 's["live"]')" "$total"
}

@test "debug, guarded and sampled blocks have their types too" {
    for options in debug guard=1,stack_depth=0 profile=p,profile_interval=1; do
        start "$options"
        ask objects 100
        look --types
        shows_objects
    done
}

@test "so do the blocks of a user heap" {
    for options in "" debug profile=p,profile_interval=1; do
        start "$options"
        ask heap 100
        look --types
        shows '^ +4800 +100  shop::Order$'
        look --block="$REPLY"
        shows '^  size +48$'
        [[ -z $options ]] || shows '#0 +\(anonymous namespace\)::fill_user_heap'
    done
}

@test "a block that the program has protected is counted" {
    start
    ask keep 12288 3
    ask protect "$REPLY" 12288
    look --types
    shows '^ +36864 +3  \(others of up to 12288 bytes\)$'
}

@test "--types shows its progress on a terminal, and reads more than the reader can hold" {
    start
    ask objects 100
    ask keep 16000 20000
    # Holding the reader still makes it as slow as a large heap would.
    run -0 python3 "$BATS_TEST_DIRNAME/terminal.py" slowly "$TCALLOC" --pid="$PID" --types
    shows $'\rtcalloc: read +[0-9]+% of 31[0-9] MiB'
    output=${output//$'\r'/}
    shows '^ +327680000 +20000  \(others of up to 16384 bytes\)$'
    shows_objects
}

@test "--block finds the block around an address, live or free, in every tier" {
    start
    for size in 48 16384 20480 $((8 << 20)) $((40 << 20)); do
        ask keep "$size" 1
        block=$REPLY
        look --block="$(printf %x $((block + size - 1)))"
        shows "is $((size - 1)) bytes into a live block$"
        shows "^  start +$block$"
        shows "^  size +$size$"
        ask free "$block"
        run "$TCALLOC" --pid="$PID" --block="$block"
        shows 'the start of a free block|in no block: it is free'
        ((size > 16384 || status == 0))
    done
    for address in 0 0x1234 ffffffffffffffff; do
        exits 1 --pid="$PID" --block=$address
        shows 'is in no block: it is not in use by this heap'
    done
    ask objects 1
    look --block="$REPLY"
    shows '^  type +shop::Order$'
}

@test "--block gives the stacks of debug, guarded and sampled blocks" {
    for options in debug guard=1; do
        start "$options"
        ask keep 41 1
        block=$REPLY
        ask free "$block"
        look --block="$(printf %x $((block + 43)))"
        shows 'is 2 bytes past the end of a free block$'
        equal "$(grep -oE '^[a-z]+ by thread .*|#0 +\(anonymous namespace\)::[a-z]+' <<<"$output" | xargs)" \
            "allocated by thread $PID in malloc(): #0 (anonymous namespace)::remember freed by thread $PID in free(): #0 (anonymous namespace)::forget"
    done
    start profile=p,profile_interval=1
    ask keep 100 1
    look --block="$REPLY"
    shows '^allocated:$'
    shows '#0 +\(anonymous namespace\)::remember.* \(.*/server\+0x'
}

@test "a frame in a plugin is named, even after that has been unloaded" {
    make_plugin
    start debug
    for unload in 1 0; do
        ask plugin 10 $unload
        look --block="$REPLY"
        shows '#0 +plugin_make \(.*/plugin.so\+0x'
    done
}

@test "the reader is confined, and needs no call that it is refused" {
    $TEST_CC -o confined -iquote "$TOP_BUILDDIR" -iquote "$TOP_SRCDIR/src" -iquote "$TOP_SRCDIR/include" \
        "$BATS_TEST_DIRNAME/confined.c" "$TOP_SRCDIR/tools/confine.c"
    ./confined
    command -v strace >/dev/null || skip "strace is not installed"
    start
    ask sleeper 1
    LOOKER=(strace -f -o calls)
    look
    grep -q 'PR_SET_SECCOMP.* = 0$' calls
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
