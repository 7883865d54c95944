#!/usr/bin/env bats
# tcalloc --core, on whole core files and on damaged ones.
# shellcheck disable=SC2154,SC2030,SC2031,SC2034 # `run` sets $stderr; common.bash reads the settings
load common

# answers_alike DUMPER: the core gives the answers that the process gave.
answers_alike() {
    ask objects 100
    ask sleeper 1
    ask keep 41 1
    local block=$REPLY stats types description
    look --stats=json
    stats=$(figure '{**s, "footprint": None}')
    look --types
    types=$output
    shows 'shop::Order'
    look --block="$block"
    description=$output
    "$1"
    stop
    exits 0 --core=core --stats=json
    equal "$(figure s)" "$stats"
    exits 0 --core=core --types
    equal "$output$stderr" "$types"
    exits 0 --core=core --block="$block"
    equal "$output$stderr" "$description"
}

# small_core [OPTIONS]: the kernel's if possible, since that is quicker. $BLOCK is a block in it.
small_core() {
    start "${1-}"
    ask objects 100
    ask keep 41 1
    BLOCK=$REPLY
    dump_core
}

# damaged HOW: makes ./bad.
damaged() {
    cp core bad
    python3 "$BATS_TEST_DIRNAME/damage.py" bad "$1"
}

@test "the kernel's core gives the answers that the process gave" {
    for options in "" debug; do
        start "$options"
        answers_alike dump_by_abort
    done
    shows '#0 +\(anonymous namespace\)::remember'
}

@test "so does gdb's" {
    start debug
    answers_alike dump_with_gdb
}

@test "a core has a block of moved pages, and not their hole" {
    start
    move_pages
    look --types
    types=$output
    dump_core
    exits 0 --core=core --types
    equal "$output$stderr" "$types"
    knows_moved_pages --core=core
}

@test "and that of a stripped, static program" {
    link_server -static
    start
    answers_alike dump_by_abort
}

@test "names are not taken from a program that has gone or changed" {
    strip -o server "$SERVER"
    SERVER=./server
    small_core
    exits 0 --core=core --types
    shows_objects
    rm server
    for state in missing "another build"; do
        exits 0 --core=core --types
        equal "$stderr" "tcalloc: $PWD/server is $state, so the names in it are unknown"
        shows '^ +12800 +200  \(others of up to 64 bytes\)$'
        cp "$BASH" server
    done
}

@test "a core that does not list its files is read, with a word on the names" {
    small_core
    exits 0 --core=core --stats=json
    whole=$output
    damaged file_list
    exits 0 --core=bad --stats=json
    equal "$output" "$whole"
    says '^tcalloc: bad does not list its mapped files, so types, functions and globals have no names'
    exits 0 --core=bad --lost
}

@test "guarded blocks that gdb has left out are counted as unread" {
    start guard=1
    ask objects 100
    dump_with_gdb
    exits 0 --core=core --types
    # Where pages are closed by protection and not by markers, gdb keeps them.
    [[ -n $stderr ]] || { shows '100  shop::Order$' && skip "gdb has kept them here"; }
    says "^tcalloc: could not read $(awk '/\(all\)/ { print $2 }' <<<"$output") guarded blocks"
}

@test "control characters in names are escaped" {
    sed 's/4shop5Order/4shop5O\x1b\n\xc2\x9b/g' "$SERVER" >server
    chmod +x server
    SERVER=./server
    small_core
    exits 0 --core=core --types
    shows '100  shop::O\\x1b\\x0a\\xc2\\x9b$'
}

@test "locks that were held are no obstacle" {
    small_core
    exits 0 --core=core
    whole=$output
    damaged locks
    exits 0 --core=bad
    equal "$output" "$whole"
}

@test "wild pointers, huge counts and cycles are reported as damage" {
    small_core
    for how in pointer count leaf_cycle cache_cycle variables; do
        damaged $how
        exits 125 --core=bad
        equal "$output$stderr" "tcalloc: the heap of bad is damaged, or changed while it was read"
    done
}

@test "another layout is refused" {
    small_core
    damaged layout
    exits 125 --core=bad
    says 'bad has a libtcalloc of another layout'
    damaged version
    exits 125 --core=bad
    says 'another layout \(version 9.9\\x1b\[2J\\xc2\\x9b; this command'
}

@test "a truncated core is refused, wherever it ends" {
    small_core
    for size in 100 3000 100000 $(($(stat -c %s core) * 9 / 10)); do
        head -c $size core >bad
        exits 125 --core=bad
        says '^tcalloc: bad is truncated'
    done
}

@test "no damage makes the command crash, hang or print control characters" {
    for options in profile=p,profile_interval=4k debug,guard=20; do
        small_core "$options"
        python3 "$BATS_TEST_DIRNAME/fuzz.py" "$TCALLOC" core "$BLOCK" 1 60
    done
}
