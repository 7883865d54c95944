#!/usr/bin/env bats
# malloc_stats and malloc_info give true figures, under the names that readers of glibc's know.
# shellcheck disable=SC2154 # `run` sets $stderr
load ../harness/common

# between VALUE LOW_MIB HIGH_MIB
between() {
    (($1 >= $2 << 20 && $1 <= $3 << 20)) || fail "$1 is not between $2 and $3 MiB"
}

last_figure() {
    awk -v name="$1" 'index($0, name) == 1 { figure = $NF } END { print figure }' <<<"$stderr"
}

attribute() {
    xmllint --xpath "string(/malloc/$1)" - <<<"$output"
}

@test "malloc_stats totals the bytes in use" {
    succeeds "" "$BIN/abi/helper" malloc_stats
    equal "$(last_figure 'in use bytes')" "$output"
    between "$output" 60 62
    between "$(last_figure 'system bytes')" 60 192
    equal "$(last_figure 'max mmap regions')" 2
    between "$(last_figure 'max mmap bytes')" 400 402
}

@test "malloc_info is XML that counts the heap and the huge blocks" {
    passes "" "$BIN/abi/helper" malloc_info
    xmllint --noout - <<<"$output"
    equal "$(attribute 'total[@type="mmap"]/@count')" 2
    between "$(attribute 'total[@type="mmap"]/@size')" 80 84
    between "$(attribute 'system[@type="current"]/@size')" 10 64
}

# shapes: each kind of element, with its type and the names of its attributes.
shapes() {
    sed -E 's/"[0-9]+"//g; s/^ +//' | grep -vE '^<(size|unsorted) ' | uniq
}

@test "malloc_info has glibc's elements, in glibc's order" {
    passes "" "$BIN/abi/helper" malloc_info
    local ours theirs
    ours=$(shapes <<<"$output")
    theirs=$("$BIN/abi/helper" malloc_info | shapes)
    # glibc 2.43 has no fast bins. Scripts written for earlier ones still look for their total.
    [[ $theirs == *'"fast"'* ]] || ours=$(grep -v '"fast"' <<<"$ours")
    equal "$ours" "$theirs"
    (($(attribute 'heap/sizes/size[1]/@count') > 0))
    between "$(attribute 'system[@type="max"]/@size')" 10 64
}
