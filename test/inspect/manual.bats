#!/usr/bin/env bats
# The commands of "My program's memory keeps growing", as the manual has them.
# shellcheck disable=SC2154 # `run` sets $stderr
load common

# step NUMBER: runs that block of commands.
step() {
    awk -v wanted="$1" '/^## My program/ { inside = 1; next } /^##/ { inside = 0 }
        inside && /```$/ { copying = 0 } copying; inside && /```sh$/ { copying = ++seen == wanted }' \
        "$TOP_SRCDIR/docs/profiling.md" >commands
    run --separate-stderr env PID="$PID" ADDRESS="${ADDRESS-}" PATH="${TCALLOC%/*}:$PATH" timeout "${2-$TIME_LIMIT}" sh commands
    equal "$stderr" ""
}

live_bytes() {
    "$TCALLOC" --pid="$PID" --stats=summary | awk '$1 == "live" { print $2 }'
}

let_it_grow() {
    local enough=$(($(live_bytes) + (8 << 20)))
    until (($(live_bytes) > enough)); do sleep 0.05; done
}

@test "each step finds what the manual says, in a server that was started with no option" {
    start
    ask objects 100
    ask grow 12000
    # It runs until it is interrupted.
    for seconds in 1.5 5 20; do
        step 1 $seconds
        [[ $(grep -c ^process <<<"$output") -lt 2 ]] || break
    done
    shows '^live +[0-9]+ +\+[1-9]'
    equal "$(grep -A1 ' class ' <<<"$output" | awk 'END { print $1 }')" 12288
    step 2
    shows '^by class'
    shows 'gave back [0-9]+ bytes'
    step 3
    shows '  the global \(anonymous namespace\)::kept in server$'
    ADDRESS=$(grep -A1 'the global .*kept' <<<"$output" | grep -om1 '0x[0-9a-f]*$')
    step 4
    shows '^the global \(anonymous namespace\)::kept in server, at offset [0-9]+$'
    step 5
    shows '^ +[0-9]+ +[0-9]+    blocks of up to 12288 bytes, such as'
    shows 'it was stopped for [0-9]+ ms$'
    step 6
    grep -q 'shop::Order' heap.html
    step 7
    let_it_grow
    step 8
    shows '^ +[0-9]+ +[0-9.]+% +[0-9]+  \(anonymous namespace\)::remember.*server.cc:[0-9]+$'
    step 9
    [[ ! -s commands ]] || fail "this step is not tested:" "$(<commands)"
}
