-- Fills Redis with values of each type, which grow through their encodings.
for i = 1, 20000 do
    redis.call('set', 'key' .. i, string.rep(i, i % 40))
    redis.call('hset', 'hash' .. i % 50, i, string.rep('h', i % 700))
    redis.call('zadd', 'sorted' .. i % 3, i * 7919 % 1009, i)
    redis.call('sadd', 'set' .. i % 30, i * 31 % 5003)
    redis.call('rpush', 'list' .. i % 11, string.rep('l', i % 300))
    redis.call('xadd', 'stream', i .. '-1', 'field', i)
    redis.call('append', 'text' .. i % 7, string.rep('t', i % 90))
    if i % 3 == 0 then
        redis.call('del', 'key' .. i / 3)
        redis.call('lpop', 'list' .. i % 11)
    end
end
return redis.call('dbsize')
