# shellcheck shell=bash disable=SC2034,SC2154
# What the tests of other targets share. Each file configures a build of its own, and the
# harness's $BIN and $SHIPPED lead into that.

TOP_BUILDDIR=$BATS_FILE_TMPDIR/build
load ../harness/common

STATUS_SEGV=139
SOURCES=$BATS_FILE_TMPDIR/sources

# The outer build's flags are for another compiler.
unset MAKEFLAGS MFLAGS CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS LIBS CONFIG_SITE

# needs COMMAND...: skips the test unless all are installed.
needs() {
    local command
    for command; do
        command -v "$command" >/dev/null ||
            skip "$command is not installed; see test/ports/packages.txt"
    done
}

# configure refuses sources that have been configured in place, so it gets links to them.
link_sources() {
    mkdir "$SOURCES" && ln -s "$TOP_SRCDIR"/* "$SOURCES" && rm -f "$SOURCES/config.status"
}

# liburcu's headers suit every target, but Debian keeps them among the native C library's.
link_liburcu() {
    local header
    header=$($TEST_CC -M -include urcu/hlist.h -x c /dev/null | grep -om1 '[^ ]*/urcu/hlist.h')
    mkdir "$1" && ln -s "${header%/hlist.h}"* "$1"
}

# build_port CONFIGURE_ARGUMENT...: the libraries and the plain test programs.
build_port() {
    link_sources
    link_liburcu "$BATS_FILE_TMPDIR/include"
    mkdir -p "$TOP_BUILDDIR"
    cd "$TOP_BUILDDIR" || return
    # Libtool starts once for each file, and bash takes longer over that than a plain shell.
    CONFIG_SHELL=/bin/sh "$SOURCES/configure" --quiet --enable-werror --disable-command \
        --disable-dependency-tracking CXX=no CPPFLAGS="-isystem $BATS_FILE_TMPDIR/include" "$@"
    make -s -j2 SUBDIRS="src memcpy"
    make -s -j2 -C test model/{random,handoff} {misuse,process,debug,guards}/helper \
        process/{early,trivial,atfork.la,guarded.la,last_handler.la,lifetime.la}
}

# segfaults OPTIONS COMMAND...
segfaults() {
    run --separate-stderr preloaded "$@"
    ((status == STATUS_SEGV)) || fail "status $status, not SIGSEGV, from: $*" "$stderr"
}

# functions_of EVENT PROGRAM: the program's own functions in that stack of the last report.
# There is no libdw for these targets, so the names come from addr2line.
functions_of() {
    awk -v event="$1" '$2 !~ /^#/ { inside = $2 == event; next } inside' <<<"$stderr" |
        sed -n "s|.*/${2##*/}+\(0x[0-9a-f]*\))\$|\1|p" | "${TOOL_PREFIX-}addr2line" -f -e "$2" |
        awk 'NR % 2' | xargs
}

# shows EVENT PROGRAM PATTERN
shows() {
    local functions
    functions=$(functions_of "$1" "$2")
    [[ $functions =~ $3 ]] || fail "the stack '$1' is '$functions', not '$3', in:" "$stderr"
}

# The checks that every port must pass.

follows_the_model() {
    for options in "" debug,stack_depth=0 guard=50,arenas=1,purge_thread; do
        passes "$options" "$BIN/model/random" 2 200 4 "$@"
    done
    passes "" "$BIN/model/handoff" 1 10
}

stops_bad_frees() {
    for size in 48 20000 "${HUGE_SIZES[@]}"; do
        aborts "" "$BIN/misuse/helper" twice_from_two_threads "$size" free
        says "^tcalloc: free\(\): double free of $output"
        aborts "" "$BIN/misuse/helper" offset "$size" realloc_grow 16
        says "^tcalloc: realloc\(\): invalid pointer $output"
    done
    aborts "" "$BIN/misuse/helper" stack_before_any_malloc 48 free
    says "^tcalloc: free\(\): invalid pointer $output"
}

finds_damage() {
    passes debug "$BIN/debug/helper" new_fills 0xcb 0xdf
    passes debug,stack_depth=0 "$BIN/debug/helper" zones_follow_realloc
    for size in 48 20000; do
        aborts debug "$BIN/misuse/helper" stale_write_then_exit "$size" 17
        says "write after free .*\($size-byte block\) at offset 17$"
    done
}

traces_the_stack() {
    for kind in variable realigned; do
        aborts debug "$BIN/debug/helper" stale_write "$kind"
        shows allocated "$BIN/debug/helper" '^make_victim variable_frame.* scenario_stale_write main'
        shows freed "$BIN/debug/helper" '^drop_victim'
    done
    aborts debug "$BIN/debug/helper" fault_on_small_stack
    shows allocated "$BIN/debug/helper" '^overflow'
}
