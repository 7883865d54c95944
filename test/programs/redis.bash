# shellcheck shell=bash
# redis-server on a socket file in the current directory.

# Where ./dev unpacks Redis, on a machine that lacks it.
PATH=$TOP_SRCDIR/build/servers/usr/bin:$PATH

ask() {
    redis-cli -s socket "$@"
}

# eventually COMMAND...
eventually() {
    for _ in {1..600}; do
        "$@" && return
        sleep 0.1
    done
    fail "never true: $*"
}

answers() {
    [[ $(ask ping 2>&1) == PONG ]]
}

# start_server RUNNER...: it has no port, so nothing can be mistaken for it.
start_server() {
    "$@" redis-server --port 0 --unixsocket socket --save '' --logfile log \
        --enable-debug-command local 3>&- &
    server=$!
    eventually answers
}

stop_server() {
    local stopping=$server
    server=
    ask shutdown nosave
    wait "$stopping"
}
