# shellcheck shell=bash disable=SC2034,SC2154
# What all tests share. "make check" sets TOP_BUILDDIR and the rest; Bats' `run` sets $status,
# $output and $stderr.

BIN=$TOP_BUILDDIR/test
SHIPPED=$TOP_BUILDDIR/src/.libs/libtcalloc.so
CHECKED=$TOP_BUILDDIR/src/.libs/libtcalloc-checked.so
LIBRARY=$SHIPPED
# The names that use_library takes, less any that this build lacks.
LIBRARY_NAMES=(checked shipped)
[[ -n $CHECKED_LIBRARY ]] || LIBRARY_NAMES=(shipped) CHECKED=$SHIPPED

ARENA_COUNTS=(1)
((MAX_ARENAS == 1)) || ARENA_COUNTS+=("$MAX_ARENAS")

# Sizes at both ends of each tier.
SMALL_SIZES=(48 16384)
MEDIUM_SIZES=(20000 $((8 << 20)))
HUGE_SIZES=($((40 << 20)))
TIER_SIZES=("${SMALL_SIZES[@]}" "${MEDIUM_SIZES[@]}" "${HUGE_SIZES[@]}")

# Seconds, and only against hangs.
TIME_LIMIT=${TIME_LIMIT:-240}
STATUS_SKIPPED=77
STATUS_ABORTED=134

unset TCALLOC_OPTIONS GLIBC_TUNABLES "${!MALLOC_@}"
export LC_ALL=C
ulimit -S -c 0
[[ -z ${BATS_VERSION-} ]] || bats_require_minimum_version 1.8.0

# use_library shipped|checked
use_library() {
    if [[ $1 == checked ]]; then LIBRARY=$CHECKED; else LIBRARY=$SHIPPED; fi
}

# preloaded OPTIONS [NAME=VALUE...] COMMAND...: only COMMAND runs on the library.
preloaded() {
    # The loader only warns of a missing library, and the test would then pass on glibc.
    [[ -f $LIBRARY ]] || fail "$LIBRARY is not built" || return
    timeout -k 5 "$TIME_LIMIT" env LD_PRELOAD="$LIBRARY" ${1:+"TCALLOC_OPTIONS=$1"} "${@:2}"
}

fail() {
    printf '%s\n' "$@" >&2
    return 1
}

# succeeds OPTIONS COMMAND...: exits with 0; its output is left in $output and $stderr.
succeeds() {
    run --separate-stderr preloaded "$@"
    ((status != STATUS_SKIPPED)) || skip "$output"
    ((status == 0)) || fail "status $status on ${LIBRARY##*/} from: $*" "$stderr"
}

# passes OPTIONS COMMAND...: exits with 0, and says nothing on stderr.
passes() {
    succeeds "$@"
    [[ -z $stderr ]] || fail "unexpected message on ${LIBRARY##*/} from: $*" "$stderr"
}

# passes_on_both OPTIONS COMMAND...: on the checked library, then on the shipped one.
passes_on_both() {
    local library
    for library in "${LIBRARY_NAMES[@]}"; do
        use_library "$library"
        passes "$@"
    done
}

# aborts OPTIONS COMMAND...
aborts() {
    run --separate-stderr preloaded "$@"
    ((status == STATUS_ABORTED)) || fail "status $status, not SIGABRT, from: $*" "$stderr"
}

# says PATTERN: a line of the last command's stderr matches.
says() {
    grep -qE -- "$1" <<<"$stderr" || fail "no line matches '$1' in:" "$stderr"
}

# equal ACTUAL EXPECTED
equal() {
    [[ $1 == "$2" ]] || fail "expected: $2" "     got: $1"
}

skip_in_debug_build() {
    ((DEBUG_DEFAULT == 0)) || skip "debug mode is on by default in this build"
}

# arenas_used FILE...: the most arenas that any of these summaries reports in use.
arenas_used() {
    awk '$1 == "arenas" && $3 == "of" && $2 > most { most = $2 } END { print most + 0 }' "$@"
}

# was_served FILE...: one of these summaries shows memory mapped for blocks. Loading the library and
# printing the summary set up an arena, but only a request for a block maps any.
was_served() {
    grep -qE '^  mapped +[1-9][0-9]* bytes' "$@" || fail "libtcalloc served no call:" "$(cat "$@")"
}

first_cpu() {
    awk '$1 == "Cpus_allowed_list:" { print $2 + 0 }' /proc/self/status
}
