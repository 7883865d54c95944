#!/usr/bin/env bats
# guard=1 finds a read after free in warm programs that were not rebuilt.
# shellcheck disable=SC2154,SC2030,SC2031 # `run` sets $status and $stderr
load common

ASAN=(ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0)
PYTHON=(PYTHONMALLOC=malloc python3 -S "$BATS_TEST_DIRNAME/planted.py")

teardown() {
    [[ -z ${server-} ]] || ask shutdown nosave
}

ask() {
    redis-cli -s socket "$@"
}

use_asan() {
    LIBRARY=$(cc -print-file-name=libasan.so)
    [[ -f $LIBRARY ]] || skip "AddressSanitizer is not installed"
}

# plant_in_redis OPTIONS [NAME=VALUE...]: starts a server, fills it, and loads the faulty module.
plant_in_redis() {
    # Where ./dev unpacks Redis, on a machine that lacks it.
    PATH=$TOP_SRCDIR/build/servers/usr/bin:$PATH
    command -v redis-server >/dev/null || skip "redis-server is not installed"
    cd "$BATS_TEST_TMPDIR" || return
    preloaded "$@" redis-server --port 0 --unixsocket socket --save '' --logfile log \
        --enable-debug-command local --enable-module-command local 2>errors 3>&- &
    server=$!
    for _ in {1..600}; do
        [[ $(ask ping 2>&1) != PONG ]] || break
        sleep 0.1
    done
    equal "$(ask debug populate 15000)" OK
    ask module load "$BIN/guards/.libs/planted.so" || true
}

@test "Redis: a read after free is reported with three stacks" {
    needs_growing_pool
    plant_in_redis guard=1
    run ! ask ping
    status=0
    wait "$server" || status=$?
    server=
    stderr=$(<errors)
    equal "$status" "$STATUS_SEGV"
    says 'guard: read after free in .* \(200-byte block\) at offset 100$'
    equal "$(first_frame_of allocated) $(first_frame_of freed) $(first_frame_of detected)" \
        "open_session close_session use_session"
    equal "$(grep -c ' moduleLoad ' errors)" 3
}

@test "Redis: preloaded AddressSanitizer misses that read" {
    use_asan
    plant_in_redis "" "${ASAN[@]}"
    equal "$(ask ping)" PONG
    grep -q 'planted.so initialization failed' log
    grep -q libasan "/proc/$(ask info server | grep -oP '^process_id:\K\d+')/maps"
}

@test "CPython: a read after free is reported with three stacks" {
    needs_growing_pool
    run --separate-stderr preloaded guard=1 "${PYTHON[@]}"
    equal "$status" "$STATUS_SEGV"
    says 'guard: read after free in .* \(1033-byte block\) at offset 100$'
    for event in allocated freed detected; do
        awk -v event="$event" '$2 !~ /^#/ { inside = $2 == event } inside' <<<"$stderr" |
            grep -q _PyEval_EvalFrameDefault || fail "no interpreter under '$event':" "$stderr"
    done
}

@test "CPython: preloaded AddressSanitizer misses that read, unless memcpy makes it" {
    use_asan
    passes "" "${ASAN[@]}" "${PYTHON[@]}"
    equal "$output" survived
    run --separate-stderr preloaded "" "${ASAN[@]}" "${PYTHON[@]}" copy
    says 'heap-use-after-free'
}
