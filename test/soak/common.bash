# shellcheck shell=bash disable=SC2034
# What the parts share. A part starts in an empty directory, with MODE (glibc, default or debug),
# DURATION in seconds, TOP_SRCDIR and TOP_BUILDDIR set. It prints "NAME VALUE" lines, which must
# be the same in every mode. All else goes to stderr.
set -euo pipefail

SOAK=$TOP_SRCDIR/test/soak
PLUGINS=$TOP_BUILDDIR/test/soak/.libs
RUN=$PWD

unset TCALLOC_OPTIONS GLIBC_TUNABLES "${!MALLOC_@}"
export LC_ALL=C.UTF-8
ulimit -c 0

PRELOAD=$TOP_BUILDDIR/src/.libs/libtcalloc.so
# Naming the C library puts its malloc before a program's own choice, such as Redis's jemalloc.
[[ $MODE != glibc ]] || PRELOAD=libc.so.6
OPTIONS="log='$RUN/messages'"
[[ $MODE != debug ]] || OPTIONS+=,debug=1

fail() {
    echo "$*" >&2
    exit 1
}

# subject [NAME=VALUE...] COMMAND...: runs COMMAND and its children on this mode's allocator.
subject() {
    : >>"$RUN/witness"
    env LD_PRELOAD="$PRELOAD $PLUGINS/witness.so" TCALLOC_OPTIONS="$OPTIONS" \
        BENCH_WITNESS="$RUN/witness" "$@"
}

# served PROGRAM...: each of these ran, and every process was on this mode's allocator.
served() {
    local program stray
    for program in "$@"; do
        grep -qxF "$program $MODE" "$RUN/witness" || fail "$program did not run in mode $MODE"
    done
    if stray=$(grep -m 1 -v " $MODE\$" "$RUN/witness"); then
        fail "not in mode $MODE: $stray"
    fi
}
