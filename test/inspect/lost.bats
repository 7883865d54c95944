#!/usr/bin/env bats
# tcalloc --lost.
# shellcheck disable=SC2154,SC2030,SC2031,SC2034 # `run` sets $stderr; common.bash reads the settings
load common

SERVER=$KEEPER

# The bytes and blocks of each row of the last table, without its last line.
figures() {
    awk '$1 ~ /^[0-9]+$/ { print $1 "/" $2 }' <<<"$output" | xargs
}

states() {
    cat "/proc/$PID"/task/*/status | awk '$1 == "State:" { print $2 }' | sort -u | xargs
}

# What `ask lose 10` loses. Of a cycle, one block is direct, unless another block points into it.
LOST="15440/12 10240/10 5120/1 80/1 24064/24 20480/10 3200/10 224/2 160/2"

@test "lost blocks are counted exactly, direct and indirect apart, in a process and in its cores" {
    start
    ask cache 1000 200
    look --lost
    shows "^process $PID has lost 0 bytes in 0 of its [0-9]+ live blocks; it was stopped for [0-9]+ ms$"
    ask lose 10
    exits 1 --pid="$PID" --lost
    equal "$(figures)$stderr" "$LOST"
    for dumper in dump_with_gdb dump_core; do
        $dumper
        exits 1 --core=core --lost
        equal "$(figures)$stderr" "$LOST"
    done
}

@test "they are grouped by type, and by stack where debug mode, a guard or a sample knows it" {
    for options in debug guard=1 profile=p,profile_interval=1; do
        start $options
        ask lose 10
        exits 1 --pid="$PID" --lost
        shows ' in 36 of its '
        [[ $(grep -A2 ' 1    blocks of up to 5120 bytes' <<<"$output") =~ \#0\ +lose\ .*\#1\ +obey ]] || fail "$output"
    done
    SERVER=$BIN/inspect/server
    start
    ask objects 20000
    exits 1 --pid="$PID" --lost
    shows '  shop::Order, in blocks of up to 48 bytes, such as 0x'
}

@test "--leaks is answered from a core" {
    start debug
    ask lose 10
    dump_core
    exits 1 --core=core --leaks
    shows '^ +10000 +10    blocks of up to 1024 bytes'
    shows '#0 +lose '
}

@test "no pointer is missed, wherever a program keeps it" {
    start
    # One past the end, inside, read-only, shared, epoll, registers, own memory, a stack.
    for way in 1 2 3 4 5 6 8 0; do
        ask hide $way
    done
    look --lost
    start debug
    ask hide 7
    look --lost
}

@test "what a static program's libc keeps in data that it then makes read-only is not lost" {
    link_server -static
    start
    look --lost
    dump_core
    exits 0 --core=core --lost
}

@test "a block that only a pointer to its end may hold is not called lost" {
    start
    ask hide 9
    look --lost
    shows '^ +64 +1  perhaps: '
    shows 'has lost 0 bytes .*, and perhaps 1 more;'
}

@test "PHP, which keeps such pointers, has lost nothing" {
    PATH=$TOP_SRCDIR/build/servers/usr/bin:$PATH
    command -v php8.2 >/dev/null || skip "PHP is not installed"
    run_idle php8.2 -n -r 'echo "\n"; fgets(STDIN);'
    look --lost
}

@test "a core has its threads' registers too" {
    start
    ask hide 5
    for dumper in dump_with_gdb dump_core; do
        $dumper
        exits 0 --core=core --lost
    done
}

@test "threads that are busy in the allocator give no false report" {
    for options in "" debug; do
        start $options
        ask work 2 0
        ask work 1 1
        for _ in {1..20}; do
            look --lost
        done
    done
}

@test "a process is read though all its threads are brief" {
    # They end soonest on a CPU that the command does not share.
    read -ra cpus < <(awk '$1 == "Cpus_allowed_list:" { gsub(/[-,]/, " "); $1 = ""; print }' /proc/self/status)
    LAUNCHER=(taskset -c "${cpus[0]}")
    LOOKER=(taskset -c "${cpus[-1]}")
    start
    ask relay
    ask retire
    for _ in {1..100}; do
        look --lost
    done
}

@test "a process that calls exec while it is being stopped runs on" {
    start
    ask exec 400
    # The thread that calls exec may be stopped before it has seen a tracer.
    for _ in {1..20}; do
        run timeout "$TIME_LIMIT" "$TCALLOC" --pid="$PID" --lost
        ((status != 124)) || fail "the command and the process wait for each other"
        ((status == 0)) || break
    done
    ((status)) || skip "it was always stopped too soon"
    until [[ $(<"/proc/$PID/comm") == sleep && $(states) == S ]]; do sleep 0.01; done
}

@test "a process that was stopped is read, and stays stopped" {
    start
    ask lose 10
    kill -STOP "$PID"
    until [[ $(states) == T ]]; do sleep 0.01; done
    exits 1 --pid="$PID" --lost
    equal "$(figures)" "$LOST"
    until [[ $(states) == T ]]; do sleep 0.01; done
    kill -CONT "$PID"
    ask nothing
}

@test "the process runs on if the command is killed or suspended while it is stopped" {
    start
    ask chain 2000000 32
    for signal in KILL STOP; do
        "$TCALLOC" --pid="$PID" --lost >/dev/null 3>&- &
        until [[ $(states) == t ]]; do kill -0 $!; done
        kill -$signal $!
        ask nothing
        kill -KILL $! 2>/dev/null || true
    done
}

@test "no signal to the process is lost" {
    start
    ask signals
    for _ in {1..3000}; do kill -RTMIN "$PID"; done 3>&- &
    while kill -0 $! 2>/dev/null; do
        look --lost
    done
    for _ in {1..100}; do
        ask signals
        ((REPLY < 3000)) || break
    done
    equal $((REPLY)) 3000
}

@test "a process that a debugger has is refused, with the reason" {
    command -v strace >/dev/null || skip "strace is not installed"
    start
    strace -qq -o /dev/null -p "$PID" 3>&- &
    until grep -q "^TracerPid:.$!\$" "/proc/$PID/status"; do sleep 0.01; done
    exits 125 --pid="$PID" --lost
    says "cannot stop process $PID: a debugger is attached"
    look --holders
}
