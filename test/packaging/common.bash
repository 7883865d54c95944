# shellcheck shell=bash disable=SC2034
# What the tests of the packaging share.
load ../harness/common

ARCHIVE=${SHIPPED%.so}.a
MEMCPY=$TOP_BUILDDIR/memcpy/.libs/libtcalloc-memcpy.so

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# make_top ARGUMENT...: without the variables and jobs of the make that runs the tests.
make_top() {
    MAKEFLAGS='' make -s -C "$TOP_BUILDDIR" "$@"
}

skip_without_archive() {
    [[ -f $ARCHIVE ]] || skip "this build has no static library"
}

skip_without() {
    command -v "$1" >/dev/null || skip "$1 is not installed"
}

# defined_names [--dynamic] FILE
defined_names() {
    nm --defined-only --extern-only "$@" | awk 'NF == 3 { print $3 }' | sort -u
}

# dynamic_entry TAG FILE
dynamic_entry() {
    objdump -p "$2" | awk -v tag="$1" '$1 == tag && $2 !~ /^ld-linux/ { print $2 }' | xargs
}
