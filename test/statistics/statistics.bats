#!/usr/bin/env bats
# The statistics, as structs, text and JSON.
# shellcheck disable=SC2154,SC2030,SC2031 # `run` sets $stderr
load common

# json_holds TEXT: it is one whole report, whose figures add up.
json_holds() {
    python3 -c '
import json, sys
stats = json.loads(sys.argv[1])
footprint, classes = stats["footprint"], {row["size"]: row for row in stats["classes"]}
assert (stats["format"], stats["version"]) == ("libtcalloc-stats", 1)
assert stats["mapped"] == sum(stats[k] for k in ("live", "cached", "slab_free", "dirty", "clean"))
assert stats["mapped"] == sum(arena["mapped"] for arena in stats["arenas"])
assert stats["live"] == sum(row["live_bytes"] for row in classes.values())
assert footprint["resident"] == sum(footprint[k] for k in ("slabs", "large", "unused", "metadata"))
assert classes[1024]["live_blocks"] in range(1000, 1010) and classes[4 << 20]["live_blocks"] == 2
' "$1"
}

@test "address space and resident bytes are what smaps shows" {
    in_each_mode matches_the_kernel
    passes strategy=speed,huge_pages=1 "$HELPER" matches_the_kernel
}

@test "pages that were only read are not resident" {
    printf '%s\n' 6.7 "$(uname -r)" | sort -C -V || skip "the kernel cannot tell before Linux 6.7"
    in_each_mode leaves_out_pages_only_read
}

@test "each class counts its blocks and how full its slabs are" {
    in_each_mode counts_by_class
}

@test "callers with a shorter or a longer struct are served" {
    passes "" "$HELPER" structs_can_grow
}

@test "arenas show contention, and statistics can be read while threads allocate" {
    passes_on_both "" "$HELPER" shows_contention
}

@test "the text has totals, classes and arenas" {
    passes debug=0 "$HELPER" prints 1
    stderr=$output
    says '^  resident +[1-9][0-9]+ bytes'
    says '^ +1024 +1000 +1024000 .* 9[0-9]% '
    says '^ +4194304 +2 +6291456 +0$'
    says '^ +0 +1 +0 +[1-9][0-9]+ +[1-9][0-9]+$'
}

@test "the JSON has a version, and adds up" {
    for options in debug=0 debug=1; do
        passes "$options" "$HELPER" prints 2
        json_holds "$output"
    done
}

@test "stats_format chooses the report at exit" {
    succeeds stats=1,stats_format=json "$HELPER" prints 0
    json_holds "$stderr"
    succeeds stats=1,stats_format=text "$HELPER" prints 0
    says '^by class'
    succeeds stats=1,stats_format=prometheus "$HELPER" prints 0
    says '^tcalloc_class_live_blocks\{size="4194304"\} 2$'
}

@test "Prometheus's own parser finds the figures that the JSON has" {
    # Debian's package is for Debian's interpreter, which need not be the first on the path.
    /usr/bin/python3 -c 'import prometheus_client' || skip "python3-prometheus-client is missing"
    # The kernel may be moving a page during one of the two reports, which then leaves it out.
    for _ in {1..5}; do
        passes limit=1g "$HELPER" prints_json_and_prometheus
        /usr/bin/python3 "$BATS_TEST_DIRNAME/prometheus.py" <<<"$output" && return
    done
    fail "the two formats differ every time"
}

@test "the peak, and the bytes purged and faulted in again, are what the kernel saw" {
    for size in 1024 $((512 << 10)) $((48 << 20)); do
        passes debug=0,huge_pages=0 "$HELPER" history_matches_the_kernel "$size"
    done
    passes debug=0,huge_pages=0 "$HELPER" history_has_pages_inside_slabs
}

@test "growth and purges that the kernel refused are not counted" {
    passes_on_both debug=0,huge_pages=0 "$HELPER" history_leaves_out_what_the_kernel_refused
}

@test "a full disk or a bad argument gives an error number" {
    passes "" "$HELPER" print_fails
}
