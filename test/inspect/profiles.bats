#!/usr/bin/env bats
# Heap profiles: --dump and --peak, the files that the library writes by itself, and --show.
# shellcheck disable=SC2154,SC2030,SC2031,SC2034 # `run` sets $stderr; common.bash reads the settings
load common

SERVER=$KEEPER
EXACT=profile=p,profile_interval=1

# bytes_in FUNCTION ARGUMENT...: what --show gives for the stacks that pass through that function.
bytes_in() {
    "$TCALLOC" --format=collapsed "${@:2}" | awk -v f=";$1[; ]" '$0 ~ f { sum += $NF } END { print sum + 0 }'
}

# profile_of_chain: $FILE has 100 blocks of 1000 bytes from make_chain.
profile_of_chain() {
    start $EXACT
    ask chain 100 1000
    look --dump
    FILE=$output
}

names_the_chain() {
    exits 0 "$@"
    equal "$stderr" ""
    # An inlined call has a frame too, and its caller has the line of the call.
    shows '^ +99000 .* 99  new_link .*keeper.c:[0-9]+$'
    shows "^ +make_chain .*keeper.c:$(awk '/^ +chain = new_link/ { print NR }' "$BATS_TEST_DIRNAME/keeper.c")\$"
}

@test "an idle process, and its core, give the profile that the process itself writes" {
    profile_of_chain
    equal "$FILE" "$PWD/p.$PID.0.heap"
    ask dump
    diff <(grep '@\|^#' "$FILE" | grep -v heapprofile | grep '^[19]9*: 9*[19]000 \|^#') \
        <(grep '@\|^#' "p.$PID.1.heap" | grep -v heapprofile | grep '^[19]9*: 9*[19]000 \|^#')
    pid=$PID
    for dumper in dump_with_gdb dump_core; do
        $dumper
        exits 0 --core=core --dump
        [[ $output == p.$pid.[23].heap ]]
        names_the_chain --show="$output"
    done
}

@test "jeprof reads what the library and the command write" {
    command -v jeprof >/dev/null || skip "jeprof is not installed"
    profile_of_chain
    ask dump
    for file in p.*.heap; do
        run -0 --separate-stderr jeprof --text --show_bytes "$KEEPER" "$file"
        shows ' 100000 +[0-9.]+% make_chain$'
    done
}

@test "root writes the file as the process's user, and where that user may" {
    needs_root
    chmod 755 "$BATS_RUN_TMPDIR"
    mkdir -m 777 open
    cp "$KEEPER" "$LIBRARY" open
    SERVER=open/keeper LIBRARY=$PWD/open/${LIBRARY##*/}
    LAUNCHER=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    start profile=open/p
    look --dump
    equal "$(stat -c %u:%g "$output")" 65534:65534
    chmod 755 open
    exits 125 --pid="$PID" --dump
    says 'Permission denied; --dump=FILE names another place$'
    look --dump=mine.heap
    grep -q '^heap profile' mine.heap
}

@test "a peak between two files has a profile of its own" {
    start $EXACT
    ask chain 100 1000
    ask surge 237 1000000
    ask cache 10 5000
    look --peak
    rm -f p.*.heap
    mv "$output" from_command.peak
    ask dump
    for file in from_command.peak p.*.peak; do
        equal "$(bytes_in surge --show="$file")" 237000000
        equal "$(bytes_in make_chain --show="$file")" 100000
        equal "$(bytes_in fill_cache --show="$file")" 0
    done
    equal "$(bytes_in surge --show="$(echo p.*.heap)")" 0
    ask dump
    peaks=(p.*.peak)
    equal ${#peaks[@]} 1
}

@test "files are written for each so many bytes, also by jemalloc's setting" {
    start $EXACT,profile_every=1m
    ask surge 7 $((1 << 19))
    equal "$(echo p.*.heap)" "p.$PID.0.heap p.$PID.1.heap p.$PID.2.heap"
    LAUNCHER=(env "MALLOC_CONF=prof:true,prof_prefix:j,lg_prof_sample:0,lg_prof_interval:20")
    start
    ask surge 7 $((1 << 19))
    equal "$(echo j.*.heap)" "j.$PID.0.heap j.$PID.1.heap j.$PID.2.heap"
    equal "$(head -n 1 "j.$PID.2.heap")" heap_v2/1
    equal "$(bytes_in surge --show="j.$PID.2.heap")" $((3 << 20))
}

@test "and for each so many seconds, at the next sample" {
    start $EXACT,profile_seconds=1
    sleep 1.1
    ask chain 1 100
    [[ -f p.$PID.0.heap ]]
}

@test "the interval can change, and each sample keeps the weight that it had" {
    start $EXACT,purge_thread
    ask chain 100 1000
    order 0 --set=profile_interval=64k
    ask cache 20000 1000
    look --dump=after.heap
    equal "$(bytes_in make_chain --show=after.heap)" 100000
    bytes=$(bytes_in fill_cache --show=after.heap)
    ((bytes > 15000000 && bytes < 27000000 && bytes != 21120000)) || fail "$bytes"
    # A sample that is freed under another interval must take away just what it added.
    SERVER=$BIN/inspect/server
    start profile=p,profile_interval=4k,purge_thread
    ask keep 1000 1000
    order 0 --set=profile_interval=1m
    ask drop
    look --dump=dropped.heap
    exits 0 --show=dropped.heap
    [[ $output != *remember* ]] || fail "$output"
}

@test "--base shows what has changed, also between two runs" {
    profile_of_chain
    start $EXACT
    ask chain 40 1000
    ask share 300000
    look --dump=later.heap
    exits 0 --show=later.heap --base="$FILE"
    shows '^ +\+300000 +\+1  share '
    shows '^ +-60000 +-60  new_link '
    equal "$(bytes_in make_chain --show=later.heap --base="$FILE")" -60000
    exits 0 --show=later.heap --base=later.heap
    equal "$(xargs <<<"${lines[*]:1}")" "+0 +0 (all)"
}

@test "Go's pprof reads --format=pprof without the program" {
    command -v go >/dev/null || skip "Go is not installed"
    cp "$KEEPER" keeper
    SERVER=./keeper
    profile_of_chain
    "$TCALLOC" --show="$FILE" --format=pprof >heap.pb.gz
    stop
    rm keeper
    gzip --test heap.pb.gz
    run -0 --separate-stderr env HOME="$PWD" go tool pprof -top -lines -unit=B heap.pb.gz
    shows '^Type: inuse_space$'
    shows '^ +100000B .* new_link .*keeper.c:[0-9]+$'
    run -0 --separate-stderr env HOME="$PWD" go tool pprof -top -alloc_objects heap.pb.gz
    shows '^ +0 .* 100 .* make_chain$'
}

@test "a program that was replaced is found through its process, and then said to be another build" {
    cp "$KEEPER" keeper
    SERVER=./keeper
    start $EXACT
    ask chain 100 1000
    ask dump
    FILE=p.$PID.0.heap
    sed '/^# build id/d; s/format 2/format 1/' "$FILE" >first_format.heap
    rm keeper
    cp "$BASH" keeper
    names_the_chain --show="$FILE"
    names_the_chain --show=first_format.heap
    look --dump=later.heap
    names_the_chain --show=later.heap
    stop
    exits 0 --show="$FILE"
    equal "$stderr" "tcalloc: $PWD/keeper is another build, so the names in it are unknown"
    shows '^ +99000 .* 99  keeper\+0x[0-9a-f]+$'
    touch -d '1 minute ago' first_format.heap
    exits 0 --show=first_format.heap
    says 'keeper is newer than the profile'
}

@test "a container's program and its debug file are found through its root" {
    unshare --mount true 2>/dev/null || skip "there are no namespaces"
    [[ -d /usr/lib/debug ]] || skip "there is no /usr/lib/debug to cover"
    id=$(readelf -n "$KEEPER" | awk '/Build ID/ { print $3 }')
    mkdir -p inner "debug/.build-id/${id:0:2}"
    objcopy --only-keep-debug "$KEEPER" "debug/.build-id/${id:0:2}/${id:2}.debug"
    # shellcheck disable=SC2016 # the inner shell expands its own words
    LAUNCHER=(unshare --mount sh -c 'mount --bind debug /usr/lib/debug && mount -t tmpfs none inner &&
        strip -o inner/keeper "$0" && cd inner && exec "$@"' "$KEEPER")
    SERVER=./keeper
    profile_of_chain
    names_the_chain --show="$FILE"
    cp "$FILE" copy.heap
    names_the_chain --show=copy.heap
    # Another run has other addresses, so the command must be told of it.
    start
    names_the_chain --show=copy.heap --pid="$PID"
}

@test "jemalloc's own sampled figures are scaled" {
    printf 'heap_v2/524288\n  t*: 1: 1 [0: 0]\n@ 0x10 0x20\n  t*: 2: 1048576 [0: 0]\n  t0: 2: 1048576 [0: 0]\n\nMAPPED_LIBRARIES:\n' >own.heap
    exits 0 --show=own.heap --format=collapsed
    # 1048576 / (1 - 1/e)
    equal "$output" "0x1f;0x10 1658823"
}

@test "a profile from another editor gives the same, and a bad one gets a message with its line" {
    profile_of_chain
    exits 0 --show="$FILE"
    clean=$output
    { printf '\xef\xbb\xbf' && sed 's/$/ \r/' "$FILE"; } >windows.heap
    exits 0 --show=windows.heap
    equal "$output$stderr" "$clean"
    refused() {
        exits 125 --show=bad.heap
        equal "$output$stderr" "tcalloc: bad.heap$1"
    }
    head -n 4 "$FILE" >bad.heap
    refused ", line 5: the file is truncated: it has no MAPPED_LIBRARIES:"
    sed '3s/^[0-9]*/many/' "$FILE" >bad.heap
    refused ", line 3: a number is missing"
    sed '3s/^[0-9]*/9999999999999999999/' "$FILE" >bad.heap
    refused ", line 3: a number is too large"
    sed 's/format 2/format 3/' "$FILE" >bad.heap
    refused ", line 2: this format is of a later release; use that release's command"
    : >bad.heap
    refused " is empty"
    gzip <"$FILE" >bad.heap
    exits 125 --show=bad.heap
    says 'bad.heap is not a heap profile'
}
