# shellcheck shell=bash disable=SC2034
# What the tests of jemalloc's and gperftools' interfaces share.
load ../harness/common

HELPER=$BIN/compat/helper

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# library_or_skip NAME: sets $REAL to the path of an installed library.
library_or_skip() {
    REAL=$($TEST_CC -print-file-name="$1")
    [[ -f $REAL ]] || skip "$1 is not installed"
}

# functions_of LIBRARY
functions_of() {
    nm --dynamic --defined-only "$1" | awk '$2 ~ /[TWi]/ { print $3 }' | sort -u
}

# on_real COMMAND...: on the library that library_or_skip found.
on_real() {
    LIBRARY=$REAL preloaded "" "$@"
}

# compile SOURCE FLAG...
compile() {
    $TEST_CC -w -fPIC -fno-builtin -x c - -x none "${@:2}" <<<"$1"
}
