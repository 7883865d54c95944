#!/usr/bin/env bats
# jemalloc's interface, beside the real library and on its own.
# shellcheck disable=SC2154 # `run` sets $stderr
load common

# agrees OPTIONS SCENARIO...: passes, and prints what it does on the real library.
agrees() {
    [[ -f expected ]] || on_real "$HELPER" "${@:2}" >expected
    passes "$1" "$HELPER" "${@:2}"
    diff expected - <<<"$output"
}

@test "random calls keep the manual's promises on jemalloc, and here in every mode" {
    library_or_skip libjemalloc.so.2
    for options in debug=0 debug guard=3 "profile=$PWD/p,profile_interval=20k" cache_budget=0; do
        agrees "$options" sequences 1 3000
    done
    use_library checked
    agrees "" sequences 1 3000
}

@test "and with the real library loaded behind us" {
    library_or_skip libjemalloc.so.2
    passes "" LD_PRELOAD="$SHIPPED $REAL" "$HELPER" sequences 2 3000
}

@test "right and wrong names and lengths get jemalloc's answers" {
    library_or_skip libjemalloc.so.2
    agrees "" answers 1 6000
}

@test "so do impossible requests, MIBs, partial reads and epochs" {
    library_or_skip libjemalloc.so.2
    agrees debug=0 edges
    agrees debug edges
}

@test "what is refused changes nothing" {
    passes_on_both "" "$HELPER" refusals
}

@test "the totals are true, and a purge gives the memory back" {
    for size in 1000 100000; do
        passes debug=0 "$HELPER" figures "$size"
        passes debug "$HELPER" figures "$size"
    done
}

@test "so are the figures by class and by arena" {
    passes_on_both debug=0 "$HELPER" bins
    passes_on_both debug=0 "$HELPER" by_arena
}

@test "xallocx grows and shrinks a large block where it is" {
    passes_on_both debug=0 "$HELPER" in_place
}

@test "rallocx gives a large block from malloc all that nallocx promises, and zeroes it" {
    passes_on_both debug=0 "$HELPER" resizes_large_blocks_of_malloc
}

@test "mallocx and rallocx write the whole block and no more, while debug mode comes and goes" {
    passes debug=0,stack_depth=0,quarantine=0 "$HELPER" resizes_while_modes_change
}

@test "threads can create every arena that the flags can name, and destroying them frees all" {
    passes_on_both "" "$HELPER" many_arenas
}

@test "background_thread starts and ends the purge thread" {
    passes "" "$HELPER" background_thread
}

@test "a forked child has no background_thread, but does have a purge_thread" {
    equal "$(preloaded "" MALLOC_CONF=background_thread:true "$HELPER" threads_in_child)" 1
    equal "$(preloaded "" "$HELPER" threads_in_child mallctl)" 1
    equal "$(preloaded purge_thread MALLOC_CONF=background_thread:true "$HELPER" threads_in_child)" 2
    equal "$(preloaded "" MALLOC_CONF=background_thread:true "$HELPER" threads_in_child option)" 2
}

@test "the profile is switched, and dumped by name or by prefix" {
    passes debug=0 MALLOC_CONF=prof:true,prof_active:false,lg_prof_sample:12 "$HELPER" profile
    equal "$(head -n 1 next.*.0.heap)" heap_v2/1
    [[ $(head -n 1 next.*.1.heap) == "heap profile: "* ]]
}

@test "prof_final leaves a last profile in jemalloc's format too" {
    passes debug=0 MALLOC_CONF=prof:true,prof_final:true true
    equal "$(head -n 1 jeprof.*.0.heap)" heap_v2/1
}

@test "jeprof reads the true figures from prof.dump, even for the smallest blocks" {
    command -v jeprof >/dev/null || skip "jeprof is not installed"
    passes debug=0 MALLOC_CONF=prof:true,prof_active:false,lg_prof_sample:12 "$HELPER" profile
    run -0 --separate-stderr jeprof --text --show_bytes "$HELPER" named
    equal "${lines[0]}" "Total: 2097152 B"
    for size in 0 1; do
        passes debug=0 MALLOC_CONF=prof:true,lg_prof_sample:0 "$HELPER" tiny_profile "$size"
        run -0 --separate-stderr jeprof --text --inuse_objects "$HELPER" named
        equal "${lines[0]}" "Total: 1000 objects"
    done
}

@test "the line of totals has jemalloc's fields" {
    library_or_skip libjemalloc.so.2
    passes "" "$HELPER" print callback
    equal "$(grep ^Allocated <<<"$output" | tr -d 0-9)" \
        "$(on_real "$HELPER" print callback | grep ^Allocated | tr -d 0-9)"
}

@test "malloc_stats_print writes to the callback, to malloc_message, or to stderr" {
    for way in callback variable; do
        passes "" "$HELPER" print "$way"
        [[ $output == *$'\nAllocated: 104'* && $output == *"by class"* ]]
    done
    succeeds "" "$HELPER" print default gbl
    says '^Allocated: 104'
    [[ $stderr != *"by class"* ]]
    passes "" "$HELPER" print callback J
    python3 -c 'import json, sys
both = json.load(sys.stdin)
assert both["jemalloc"]["stats"]["allocated"] >= 10 << 20 and both["libtcalloc"]["classes"]' <<<"$output"
}

@test "libraries that probe for these functions find a path that works" {
    for options in debug=0 debug guard=1; do
        passes "$options" "$HELPER" probes
    done
}

@test "a wrong size, and a block of a destroyed arena, are reported" {
    for options in debug=0 debug; do
        for sizes in "1000 100" "1000 1025" "100000 99999"; do
            # shellcheck disable=SC2086 # two arguments
            aborts "$options" "$HELPER" wrong_size $sizes
            says '^tcalloc: sdallocx\(\): '
        done
        aborts "$options" "$HELPER" stale
        says '^tcalloc: dallocx\(\): '
    done
}
