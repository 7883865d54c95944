#!/usr/bin/env bats
# redis-server on a socket file, under redis-benchmark, with a background save.
load common
load redis

setup() {
    needs redis-server
    cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
    [[ -z ${server-} ]] || stop_server
}

has_saved() {
    ask info persistence | grep -q '^rdb_bgsave_in_progress:0'
}

fill() {
    ask debug populate 50000 key 100
    ask eval "for i = 1, 20000 do
        redis.call('hset', 'hash' .. i % 50, i, string.rep('x', i % 700))
        redis.call('zadd', 'sorted', i * 7919 % 1009, i)
        redis.call('append', 'text' .. i % 7, string.rep('y', i % 90))
    end" 0
}

@test "redis-server holds the same data as on its own allocator, and saves it under load" {
    start_server timeout "$TIME_LIMIT"
    fill
    expected=$(ask debug digest)
    [[ $expected =~ [1-9a-f] ]]
    stop_server

    start_server on_tcalloc
    fill
    equal "$(ask debug digest)" "$expected"
    timeout "$TIME_LIMIT" redis-benchmark -s socket --dbnum 1 -q -c 8 -P 8 \
        -n 30000 -r 10000 -d 200 -t set,get,lpush,lpop,sadd,hset >benchmark 3>&- &
    load=$!
    eventually grep -q SET benchmark
    equal "$(ask bgsave)" "Background saving started"
    wait "$load"
    eventually has_saved
    ask info persistence | grep -q '^rdb_last_bgsave_status:ok'
    ask -n 1 flushdb
    equal "$(ask debug digest)" "$expected"
    stop_server
    served redis-server

    # What the forked child wrote is read back by a server that is not on libtcalloc.
    start_server timeout "$TIME_LIMIT"
    ask -n 1 flushdb
    equal "$(ask debug digest)" "$expected"
}
