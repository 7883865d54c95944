# shellcheck shell=bash
# ./dev test: "make check" on gcc's default build, and some of it again on one later glibc.
# ./dev test all: "make check-long" there, and some of it on three other builds. Builds are slow, so
# each differs in several ways at once:
#   clang       clang with link-time optimisation, and debug mode on by default
#   distcheck   from the tarball, with distributions' flags and one arena
#   clone       from a git URL, built unoptimised in the source tree, and installed under a prefix
# They test the library that users get, and do not build the copies that have assertions.
# Some of it also runs on gcc's build again, with the glibc of a later Debian release:
#   trixie      Debian 13
#   sid         Debian's newest
# Three more stages end it:
#   packages    the Debian packages, built and then installed in roots of their own; and the RPMs
#   lint        the linters that are slow, or that see more once every package is installed
#   held        the benchmark's check of held memory, which reads /proc/kpageflags

SHORT_STAGES=(gcc trixie)
STAGES=("${SHORT_STAGES[@]}" sid clang distcheck clone packages lint held)
STATUS_SKIPPED=77

# Debian's, Ubuntu's and Fedora's together.
DISTRIBUTION_CPPFLAGS="-Wdate-time -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=3"
DISTRIBUTION_CFLAGS="-g -O2 -flto=auto -ffat-lto-objects -fstack-protector-strong \
-fstack-clash-protection -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer \
-Wformat -Werror=format-security"
[[ $HOSTTYPE != x86_64 ]] || DISTRIBUTION_CFLAGS+=" -fcf-protection"
DISTRIBUTION_LDFLAGS="-flto=auto -Wl,-Bsymbolic-functions -Wl,--as-needed -Wl,-z,relro -Wl,-z,now"

# make's arguments for the tests that depend on the build, and no more than those need.
# shellcheck disable=SC2016 # make expands them
VARIANT_ARGUMENTS=(TESTS='$(VARIANT_TESTS)' check_PROGRAMS='$(VARIANT_HELPERS)' check_DATA=
    CHECKED_LIBRARY= PREFIXED_LIBRARY=)

make_in() {
    make --no-print-directory -s -j"$JOBS" -C "$ROOT/build/$1" "${@:2}"
}

# prepare VARIANT
prepare() {
    say "testing build/$1"
    configure_for_tests "$1" && build "$1"
}

check_gcc() {
    prepare gcc && make_in gcc "check${LONG:+-long}" VERBOSE=1
}

# check_files TEST...
check_files() {
    prepare gcc && quietly make_in gcc/src check && make_in gcc/test check VERBOSE=1 TESTS="$*"
}

# check_on_glibc RELEASE: everything is built first, so that it links with the machine's own glibc.
check_on_glibc() {
    local on_glibc=("$ROOT/scripts/on-glibc" "$1")
    "${on_glibc[@]}" true || return
    say "testing build/gcc on the glibc of $1"
    configure_for_tests gcc && build gcc && quietly make_in gcc check TESTS= || return
    "${on_glibc[@]}" make --no-print-directory -s -j"$JOBS" -C "$ROOT/build/gcc/test" check-TESTS \
        VERBOSE=1 TESTS="\$(GLIBC_TESTS)" TEST_SUITE_LOG="test-suite-$1.log"
}

check_trixie() {
    check_on_glibc trixie
}

check_sid() {
    check_on_glibc sid
}

check_clang() {
    prepare clang && make_in clang/test check VERBOSE=1 "${VARIANT_ARGUMENTS[@]}"
}

check_distcheck() {
    local flags="--quiet --disable-dependency-tracking --with-arenas=1"
    flags+=" CPPFLAGS='$DISTRIBUTION_CPPFLAGS'"
    flags+=" CFLAGS='$DISTRIBUTION_CFLAGS' LDFLAGS='$DISTRIBUTION_LDFLAGS'"
    say "running make distcheck"
    configure_for_tests gcc || return
    make_in gcc distcheck VERBOSE=1 DISTCHECK_CONFIGURE_FLAGS="$flags" LIBTOOLFLAGS=--silent \
        "${VARIANT_ARGUMENTS[@]}"
}

# The repository that is cloned has the working tree as its one commit, so edits are tested too.
check_clone() {
    local top=$ROOT/build/clone
    local git=(git --git-dir="$top/origin.git" --work-tree="$ROOT" -c user.name=dev -c user.email=)
    if [[ ! -f $ROOT/.gitignore ]]; then
        echo "SKIP: clone: this is not a git checkout"
        return "$STATUS_SKIPPED"
    fi
    say "testing a clone"
    rm -rf "$top" &&
        quietly git init --bare "$top/origin.git" &&
        quietly "${git[@]}" add --all "$ROOT" &&
        quietly "${git[@]}" commit --no-gpg-sign --no-verify --message="The working tree" &&
        quietly git clone "file://$top/origin.git" "$top/source" &&
        quietly autoreconf -fi "$top/source" &&
        (cd "$top/source" && quietly ./configure --prefix="$top/prefix" CFLAGS=-O0 \
            --disable-dependency-tracking) &&
        quietly make_in clone/source install &&
        make_in clone/source installcheck VERBOSE=1 &&
        make_in clone/source/test check VERBOSE=1 TESTS=packaging/use.bats \
            check_PROGRAMS= check_LTLIBRARIES=
}

check_lint() {
    "$ROOT/dev" lint services clang analyzer
}

check_held() {
    prepare gcc && make_in gcc/bench check-held VERBOSE=1
}

# count PATTERN LOG: adds up automake's totals of these kinds.
count() {
    awk -v kinds="^($1):\$" '$1 == "#" && $2 ~ kinds { sum += $3 } END { print sum + 0 }' "$2"
}

# tally COMMAND...: adds its results to the caller's totals. A build that breaks is one failure,
# and one that cannot be tried here is one skip.
tally() {
    local log status=0 failures
    log=$(mktemp)
    "$@" | tee "$log" || status=$?
    if ((status == STATUS_SKIPPED)); then
        skipped=$((skipped + 1))
        status=0
    fi
    # A linter has no summary of automake's, nor has every stage.
    passed=$((passed + $(grep -cE '^PASS: (lint|stage) ' "$log" || true)))
    # After a failure, automake prints the log, which repeats the totals.
    sed -i -n '/Testsuite summary/,/# ERROR:/p' "$log"
    failures=$(count 'FAIL|XPASS|ERROR' "$log")
    passed=$((passed + $(count PASS "$log")))
    skipped=$((skipped + $(count 'SKIP|XFAIL' "$log")))
    failed=$((failed + (failures ? failures : status != 0)))
    rm -f "$log"
}

# needs_long_packages STAGE...|TEST...: whether any of them is outside the short run.
needs_long_packages() {
    local name
    for name; do
        case $name in
        clang | distcheck | clone | lint | held | *ports/* | *packaging/debuggers.bats) return 0 ;;
        esac
    done
    return 1
}

# run_tests [all] [STAGE... | TEST...]
run_tests() {
    local passed=0 failed=0 skipped=0 name lists=(scripts/packages-build.txt test/packages.txt)
    export LONG=
    if [[ ${1-} == all ]]; then
        LONG=yes
        shift
        (($#)) || set -- "${STAGES[@]}"
    fi
    (($#)) || set -- "${SHORT_STAGES[@]}"
    if [[ -n $LONG ]] || needs_long_packages "$@"; then
        lists+=(test/packages-long.txt test/ports/packages.txt bench/packages.txt)
    fi
    need_packages "${lists[@]}"
    need_servers
    if [[ " ${STAGES[*]} " == *" $1 "* ]]; then
        for name in "$@"; do
            tally "check_$name"
        done
    else
        tally check_files "${@#test/}"
    fi
    ((skipped == 0)) || echo "$skipped skipped"
    echo "$passed passed, $failed failed"
    ((failed == 0 && passed > 0))
}
