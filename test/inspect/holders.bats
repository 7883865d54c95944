#!/usr/bin/env bats
# tcalloc --holders and --why.
# shellcheck disable=SC2154,SC2030,SC2031,SC2034 # `run` sets $stderr; common.bash reads the settings
load common

# row NUMBER: of the last table, without its share, and with each address as 0x.
row() {
    sed -E 's/^ *([0-9]+) +[0-9.]+% +/\1 /; s/0x[0-9a-f]+/0x/g' <<<"${lines[$1 + 1]}"
}

@test "the dominators of random graphs are those of the definition" {
    $TEST_CC -O2 -o dominators -iquote "$TOP_BUILDDIR" -iquote "$TOP_SRCDIR/tools" \
        "$BATS_TEST_DIRNAME/dominators.c" "$TOP_SRCDIR"/tools/{common,graph/dominators}.c
    ./dominators
}

@test "a global retains its table, the entries and their values, in a process and in its core" {
    SERVER=$KEEPER
    start
    ask cache 8192 200
    kill -STOP "$PID"
    look --holders
    equal "$(row 1)" "$((8192 * (8 + 48 + 208))) 16385  the global cache in keeper"
    equal "$(row 2)" "$((8192 * (8 + 48 + 208))) 16385    a block of 65536 bytes, at 0x"
    equal "$(row 3)" "$((8192 * (48 + 208))) 16384      8192 blocks of up to 48 bytes, such as 0x"
    equal "$(row 4)" "$((8192 * 208)) 8192        8192 blocks of up to 208 bytes, such as 0x"
    table=$output
    kill -CONT "$PID"
    dump_core
    exits 0 --core=core --holders
    equal "$output$stderr" "$table"
}

@test "what two globals lead to is neither's, and the nearer one is named" {
    SERVER=$KEEPER
    start
    ask share $((1 << 20))
    look --holders
    equal "$(row 1)" "1048576 1  several roots; the nearest is the global left in keeper"
    shows '^ +128 .* 2  the global right in keeper$'
    shows '^ +64 .* 1  the global left in keeper$'
}

@test "stacks, mappings and a global's object outside the heap are named" {
    SERVER=$KEEPER
    start
    for way in 2 3 4 6 8; do
        ask hide $way
    done
    look --holders
    thread=$(find "/proc/$PID/task" -mindepth 1 -maxdepth 1 ! -name "$PID" -printf %f)
    shows "^ +75[0-9]{4} .*  the stack of thread $thread\$"
    shows '^ +3072 .*  the anonymous mapping at 0x'
    shows '^ +3072 .*  the mapping of /dev/zero'
    shows '^ +3072 .*  the events that epoll keeps$'
    shows '^ +3072 .*  the object at 0x.*, which the global foreign in keeper points to$'
}

@test "the data of a stripped program has no names, but --why gives its offset" {
    strip -o keeper "$KEEPER"
    SERVER=./keeper
    start
    ask chain 1 64
    look --why="$REPLY"
    equal "${lines[0]}" "unnamed data of keeper, at offset $((16#$(nm "$KEEPER" | awk '$3 == "chain" { print $1 }')))"
}

@test "--why gives each block of a shortest chain, with its size and the offset of its pointer" {
    SERVER=$KEEPER
    start
    ask cache 8192 200
    look --why="$(printf %x $((REPLY + 100)))"
    equal "${lines[0]}" "the global cache in keeper, at offset 0"
    equal "$(tail -n +3 <<<"$output" | awk '{ print $2, $3 }' | xargs)" "65536 +32768 48 +24 208 -"
    shows "^ +$REPLY "
    ask share 5000
    look --why="$REPLY"
    equal "${lines[0]}, ${#lines[@]}" "the global left in keeper, at offset 0, 4"
    ask lose 1
    exits 1 --pid="$PID" --why="$REPLY"
    shows '^no root: lost'
    exits 1 --pid="$PID" --why=10
    shows '^0x10 is in no live block'
}

@test "a long list needs no deep stack, and is one row" {
    count=$((${LONG:+9000000} + 1000000))
    SERVER=$KEEPER
    start
    ask chain $count 32
    LOOKER=(prlimit --stack=$((256 << 10)))
    look --holders
    equal "$(row 2)" "$((32 * count)) $count    $count blocks of up to 32 bytes, such as 0x"
    look --why="$REPLY"
    shows "^ +\.\.\.  $((count - 100)) more blocks$"
    equal "${#lines[@]}" 103
}

@test "a C++ server's holder and types are named, and no block's contents are shown" {
    start
    ask objects 16000
    look --holders
    shows '^ +[0-9]+ +9[0-9]\.[0-9]% .*  the global \(anonymous namespace\)::kept in server$'
    shows '    [0-9]+ of \(anonymous namespace\)::Session, such as 0x'
    shows '    [0-9]+ of shop::Order, such as 0x'
    [[ $output != *constant* ]]
}

@test "Redis's keys are put down to its global server" {
    PATH=$TOP_SRCDIR/build/servers/usr/bin:$PATH
    command -v redis-server >/dev/null || skip "Redis is not installed"
    run_idle redis-server --port 0 --unixsocket redis.socket --save '' --enable-debug-command yes
    until redis-cli -s redis.socket debug populate 100000 key 100 2>/dev/null; do sleep 0.1; done
    look --holders
    [[ ${lines[2]} =~ \ 9[0-9]\.[0-9]%.*the\ global\ server\ in\ redis ]] || fail "$output"
    look --lost
}

@test "the caches in an extension of Python are named" {
    read -ra flags < <(/usr/bin/python3-config --includes) || skip "python3-dev is not installed"
    $TEST_CC -O2 -shared -fPIC "${flags[@]}" -o planted.so "$BATS_TEST_DIRNAME/extension.c"
    run_idle /usr/bin/python3 -c 'import planted; print(flush=True); input()'
    look --holders
    shows '^ +20[0-9]{6} .* (199[0-9]{2}|20000)  the global planted_cache in planted.so$'
    shows '^ +1[23][0-9]{6} .*, which the global planted_list in planted.so points to$'
    look --lost
}
