#!/usr/bin/env bats
# Debian's Redis and BIND, which are linked with jemalloc and call its own functions.
# shellcheck disable=SC2154 # bind.bash sets $named
load common
load ../programs/common
load ../programs/redis
load bind

teardown() {
    [[ -z ${server-} ]] || stop_server
    [[ -z ${named-} ]] || stop_bind
}

# figure NAME: from INFO memory.
figure() {
    ask info memory | tr -d '\r' | sed -n "s/^$1://p"
}

# It refreshes the allocator's figures ten times a second.
allocator_follows_redis() {
    local used allocated
    used=$(figure used_memory) allocated=$(figure allocator_allocated)
    ((used > 0 && allocated >= used && allocated < used + (1 << 20)))
}

resident_kib() {
    awk '$1 == "RssAnon:" { print $2 }' "/proc/$(ask info server | tr -dc 'a-z_0-9:\n' |
        sed -n 's/^process_id://p')/status"
}

@test "Redis answers as on jemalloc, INFO memory is true, and MEMORY PURGE works" {
    needs redis-server
    start_server timeout "$TIME_LIMIT"
    [[ $(figure mem_allocator) == jemalloc* ]] || skip "this Redis is not built for jemalloc"
    ask debug populate 10000 key 4000
    expected=$(ask debug digest)
    stop_server
    for mode in debug=0 debug; do
        # Nothing goes back unless it is asked for.
        start_server preloaded "$mode,log=$PWD/messages" MALLOC_CONF=dirty_decay_ms:-1
        ask debug populate 10000 key 4000
        equal "$(ask debug digest)" "$expected"
        eventually allocator_follows_redis
        (($(figure allocator_allocated) > 40000000))
        (($(figure allocator_active) >= $(figure allocator_allocated)))
        (($(figure allocator_resident) > $(figure allocator_active)))
        (($(figure allocator_resident) < ($(resident_kib) + 16384) * 1024))
        [[ $(ask memory malloc-stats) == *"Allocated: 4"* ]]
        # Without "async", it would purge by itself.
        ask flushall async
        eventually allocator_follows_redis
        (($(resident_kib) > 35000))
        equal "$(ask memory purge)" OK
        (($(resident_kib) < 12000))
        stop_server
    done
    [[ ! -s messages ]] || fail "$(cat messages)"
}

@test "BIND answers as on jemalloc, with its zone on libtcalloc" {
    needs named
    configure_bind 10000
    start_bind timeout "$TIME_LIMIT"
    exercise_bind 0 >expected
    stop_bind
    (($(wc -l <expected) > 19000))
    for mode in debug=0 debug; do
        configure_bind 10000
        rm -f summary
        start_bind preloaded "$mode,stats,log=$PWD/summary"
        exercise_bind 0 >answers
        stop_bind
        diff expected answers
        # It takes over 30 MB, of which under 5 come from malloc.
        (($(awk '$1 == "mapped" { print $2 }' summary) > 25000000))
        run -1 grep '^tcalloc:' summary
    done
}
