#!/usr/bin/env bats
# tcalloc --report, and --format=html, in a browser.
# shellcheck disable=SC2154,SC2034 # `run` sets $stderr; common.bash reads the settings
load common

SERVER=$KEEPER

fill() {
    start "${1-profile=p,profile_interval=64k}"
    ask cache 20000 200
    ask chain 1000 64
    ask markup 3000000
    ask lose 100
}

# browse report|profile PAGE
browse() {
    command -v chromium-headless-shell >/dev/null || skip "Chromium is not installed"
    HOME=$PWD timeout "$TIME_LIMIT" python3 "$BATS_TEST_DIRNAME/browser.py" "$@"
}

@test "the report's tree opens and its flame graph widens, with no script and no request" {
    fill
    look --report=heap.html
    equal "$output" heap.html
    run -1 grep s3cr3t heap.html
    browse report heap.html
}

@test "so does the page of a profile" {
    fill
    look --dump
    "$TCALLOC" --show="$output" --format=html >profile.html
    browse profile profile.html
}

@test "a core with no profile has all of the page but the flame graph, and exact totals" {
    fill ""
    look --types
    blocks=$(awk '/\(all\)/ { print $2 }' <<<"$output")
    dump_core
    mv core '<b>core'
    exits 0 --core='<b>core' --report=heap.html
    equal "$(grep -oP '<section id="\K\w+' heap.html | xargs)" "totals map holders types lost"
    grep -q "live, in $blocks blocks" heap.html
    grep -q '<h1>The heap of &#60;b&#62;core</h1>' heap.html
}

@test "a page that cannot be written gets a message" {
    start
    exits 125 --pid="$PID" --report=absent/heap.html
    says '^tcalloc: cannot write absent/heap.html: No such file'
    exits 125 --pid="$PID" --report=/dev/full
    says '^tcalloc: cannot write /dev/full: No space'
}
