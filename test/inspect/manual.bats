#!/usr/bin/env bats
# The commands of "My program's memory keeps growing", as the manual has them.
# shellcheck disable=SC2154 # `run` sets $stderr
load common

# step NUMBER: runs that block of commands.
step() {
    awk -v wanted="$1" '/^## My program/ { inside = 1 } /^###/ { inside = 0 }
        inside && /```$/ { copying = 0 } copying; inside && /```sh$/ { copying = ++seen == wanted }' \
        "$TOP_SRCDIR/docs/profiling.md" >commands
    run --separate-stderr env PID="$PID" PATH="${TCALLOC%/*}:$PATH" timeout "${2-$TIME_LIMIT}" sh commands
    equal "$(grep -v '^Using local file' <<<"$stderr")" ""
}

live_bytes() {
    "$TCALLOC" --pid="$PID" --stats=summary | awk '$1 == "live" { print $2 }'
}

let_it_grow() {
    local enough=$(($(live_bytes) + (8 << 20)))
    until (($(live_bytes) > enough)); do sleep 0.05; done
}

@test "each step finds what the manual says, in a server that was started with no option" {
    command -v jeprof >/dev/null || skip "jeprof is not installed"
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
    shows '100  shop::Order$'
    step 4
    let_it_grow
    step 5
    shows '^ +[0-9.]+ +(9[0-9]|100)\.[0-9]% .*remember'
    step 6
    let_it_grow
    step 7
    shows '^tcalloc: leak: [0-9]+000 bytes in [0-9]+ blocks'
    shows '#0 +\(anonymous namespace\)::remember'
    step 8
    [[ ! -s commands ]] || fail "this step is not tested:" "$(<commands)"
}
