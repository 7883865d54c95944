#!/usr/bin/env bats
# What tcalloc --pid and --core say when they cannot do it.
# shellcheck disable=SC2154,SC2030,SC2031,SC2034,SC2016 # `run` sets $stderr; common.bash reads the settings
load common

# refuses PATTERN ARGUMENT...
refuses() {
    exits 125 "${@:2}"
    says "^tcalloc: .*$1"
    equal "$output" ""
}

@test "no such process" {
    start
    ended=$PID
    stop
    refuses "there is no process $ended$" --pid="$ended"
}

@test "no permission" {
    needs_root
    start
    # Another user may not be able to reach the build directory.
    exec {command}<"$TCALLOC"
    LOOKER=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    TCALLOC=/proc/self/fd/$command refuses 'no permission .*ptrace_scope' --pid="$PID"
}

@test "no libtcalloc" {
    LIBRARY=
    start
    refuses "process $PID has no libtcalloc in it" --pid="$PID"
    refuses 'has no libtcalloc in it' --pid="$PID" --trim
}

@test "a library that has no root, as release 1.0 has none" {
    echo 'int data = 1;' | $TEST_CC -shared -fPIC -o libtcalloc.so.1 -x c -
    LIBRARY=$PWD/libtcalloc.so.1
    start
    refuses 'another layout, .*/libtcalloc.so.1: release 1.0' --pid="$PID"
}

@test "a file that is no core" {
    mkfifo pipe
    touch empty
    for file in "$SERVER" "$BATS_TEST_FILENAME" pipe empty .; do
        refuses 'is not a 64-bit core file' --core="$file"
    done
    refuses 'cannot open missing: No such file' --core=missing
}

@test "output that cannot be written" {
    start
    LOOKER=(sh -c '"$0" "$@" >/dev/full')
    refuses 'cannot write: No space' --pid="$PID"
    refuses 'cannot write: No space' --pid="$PID" --watch
}

@test "wrong arguments" {
    for pid in "" 0 -1 1x 99999999999; do
        refuses "--pid takes a process id, not '$pid'" --pid="$pid"
    done
    refuses '--pid needs a value' --pid
    refuses '--types needs --pid or --core' --types true
    refuses '--core cannot go with --pid' --pid=1 --core=core
    refuses '--trim cannot go with --types' --pid=1 --types --trim
    refuses "'--debug' is no option for --pid" --debug --pid=1
    refuses "starts no program, so 'true'" --pid=1 true
    refuses "--stats takes .*, not 'xml'" --core=core --stats=xml
    refuses "--block takes an address in hexadecimal, not '0xg'" --core=core --block=0xg
    refuses "--wait takes a number of seconds, not 'nan'" --core=core --wait=nan
    refuses "--why takes an address in hexadecimal, not 'main'" --core=core --why=main
    refuses "--report= needs a file" --core=core --report=
    refuses "--base needs --show" --core=core --base=earlier
    refuses "--format takes top, collapsed, html or pprof, not 'svg'" --show=p --format=svg
    refuses "--show cannot go with --core" --show=p --core=core
    refuses "--holders needs --pid or --core" --holders
    for action in --watch --trim --profile --set=debug=1; do
        refuses "${action%%=*} needs a running process" --core=core $action
    done
}

@test "the options for starting a program can be cut as short as ever" {
    exits 0 --d --p=p --s sh -c 'echo "$TCALLOC_OPTIONS $0"' --pid=1
    equal "$output" "debug=1,profile=\"$PWD/p\",stats=1 --pid=1"
}
