#!/usr/bin/env bats
# The threaded stress programs under ThreadSanitizer and UBSan. They are built here, so that the
# rest of the tests can be built where the sanitizers' run-time libraries are missing.
load ../harness/common
load ../kernel/common

# liburcu takes the address of a member of a null pointer. A real access still faults.
# shellcheck disable=SC2054
FLAGS=(-std=gnu11 -O1 -g -pthread -fno-builtin -fno-strict-aliasing
    -fsanitize=thread,undefined -fno-sanitize=null -fno-sanitize-recover=all
    -D_GNU_SOURCE -DTC_TESTING=1 -DTC_PREFIXED=1
    -iquote "$TOP_SRCDIR/src" -iquote "$TOP_BUILDDIR" -I"$TOP_SRCDIR/include" -I"$TOP_SRCDIR/test")

compile() {
    local compiler
    read -ra compiler <<<"$TEST_CC"
    "${compiler[@]}" "${FLAGS[@]}" "$@"
}

setup_file() {
    local tests=$TOP_SRCDIR/test gated=(closer.o "-Wl,--wrap=run_threads")
    cd "$BATS_FILE_TMPDIR" || return
    compile -r -nostdlib -o heap.o "$TOP_SRCDIR"/src/*/*.c "$tests"/kernel/kernel.c \
        "$tests"/support/{blocks,check,process}.c
    compile -c "$tests"/model/{random,shadow}.c "$tests"/sanitizers/closer.c
    compile -c "$tests"/heaps/{owners,slots}.c "$tests"/model/depots.c \
        "$tests"/support/{scenario,stall}.c
    compile -o random {heap,random,shadow}.o
    compile -o gated {heap,random,shadow}.o "${gated[@]}"
    compile -o phases {heap,shadow,stall}.o "$tests"/model/phases.c -lrt
    compile -c "$tests"/recast/busy.c
    compile -o busy {heap,busy,stall}.o -lrt
    compile -o gated_busy {heap,busy,stall}.o -lrt "${gated[@]}"
    compile -o heaps {heap,slots}.o "$tests"/heaps/random.c
    compile -o gated_heaps {heap,slots}.o "$tests"/heaps/random.c "${gated[@]}"
    compile -o owners {heap,owners,slots,stall}.o -lrt
    compile -o gated_owners {heap,owners,slots,stall}.o -lrt "${gated[@]}"
    compile -o depots {heap,depots,scenario}.o
    compile -o gated_depots {heap,depots,scenario}.o "${gated[@]}"
    compile -c "$tests"/model/span_bins.c
    compile -o span_bins {heap,span_bins,shadow,stall}.o -lrt
    compile -o gated_span_bins {heap,span_bins,shadow,stall}.o -lrt "${gated[@]}"
    compile -o handoff heap.o "$tests"/model/handoff.c
}

# The sanitizer forgets a range's past when it sees it mapped, so mremap must always move.
is_clean() {
    local fixed_layout=(setarch -R)
    # Older run-time libraries cannot cope with a widely randomised address space.
    setarch -R true 2>/dev/null || fixed_layout=()
    TSAN_OPTIONS=halt_on_error=1 runs_on moving "$1" "${fixed_layout[@]}" \
        "$BATS_FILE_TMPDIR/$2" "${@:3}"
}

@test "random calls have no race and no undefined behaviour" {
    for arenas in "${ARENA_COUNTS[@]}"; do
        is_clean "arenas=$arenas" random 1 2500 4
    done
    is_clean strategy=memory,purge_thread,membarrier random 2 2000 8
    # libunwind is not instrumented, so the sanitizer cannot see how it orders its threads.
    is_clean debug=1,unwinder=compiler random 3 1500 4
}

@test "nor have they while the gate closes and opens, as for forks" {
    is_clean "" gated 4 2000 4
    is_clean debug=1,unwinder=compiler gated 5 1000 4
}

@test "nor have recasts and take-backs" {
    is_clean unwinder=compiler phases 1 2000 debug
}

@test "nor have calls on blocks whose slabs are being recast and purged" {
    is_clean "" busy 1 1500
    is_clean "" gated_busy 2 1000
}

@test "nor have user heaps, with the gate open or closing" {
    is_clean "" heaps 1 3000 4
    is_clean debug=1,unwinder=compiler heaps 2 1000 3
    is_clean "" gated_heaps 3 2000 3
}

@test "nor have heaps whose shards change owner" {
    is_clean "" owners 1 24 500
    is_clean "" gated_owners 2 16 500
}

@test "producers and consumers have no race and no undefined behaviour" {
    for arenas in "${ARENA_COUNTS[@]}"; do
        is_clean "arenas=$arenas" handoff 1 60
    done
}

@test "nor have they through depots, with the gate open or closing" {
    for arenas in "${ARENA_COUNTS[@]}"; do
        is_clean "arenas=$arenas" depots flow 1 200
    done
    is_clean "" gated_depots flow 2 200
}

@test "nor have the bins of spans, with the gate open or closing" {
    is_clean "" span_bins 1 1500 watch
    is_clean "" gated_span_bins 2 1000
}
