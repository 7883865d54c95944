#!/usr/bin/env bats
# Installed under a prefix, the library serves the programs that link with it.
load ../harness/common

PREFIX=$BATS_FILE_TMPDIR/prefix
C_PROGRAM=$BATS_TEST_DIRNAME/every_function.c
CXX_PROGRAM=$BATS_TEST_DIRNAME/never_names_malloc.cc

# make_for PREFIX TARGET: whatever directories the build was configured with, nothing leaves PREFIX.
make_for() {
    MAKEFLAGS='' make -s -C "$TOP_BUILDDIR" "$2" DESTDIR= prefix="$1" exec_prefix="$1" \
        libdir="$1/lib" includedir="$1/include" datarootdir="$1/share" bindir="$1/bin"
}

setup_file() {
    make_for "$PREFIX" install
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

pkg_config() {
    PKG_CONFIG_LIBDIR=$PREFIX/lib/pkgconfig pkg-config --define-variable=libdir="$PREFIX/lib" \
        --define-variable=includedir="$PREFIX/include" "$@" "${PACKAGE:-tcalloc}"
}

# link_by_pkg_config COMPILER SOURCE [-static]
link_by_pkg_config() {
    [[ -z ${3-} || -f $PREFIX/lib/libtcalloc.a ]] || skip "this build has no static library"
    read -ra flags <<<"$(pkg_config --cflags --libs ${3:+--static})"
    $1 -o program "${@:2}" "${flags[@]}"
}

# program_is_served OUTPUT
program_is_served() {
    LD_LIBRARY_PATH=$PREFIX/lib TCALLOC_OPTIONS=stats timeout "$TIME_LIMIT" ./program \
        >printed 2>summary || fail "status $?" "$(cat summary)"
    equal "$(cat printed)" "$1"
    was_served summary
}

@test "pkg-config knows the version" {
    equal "$(pkg_config --modversion)" "$PACKAGE_VERSION"
}

@test "a C program linked with -ltcalloc" {
    $TEST_CC -o program -I"$PREFIX/include" "$C_PROGRAM" -L"$PREFIX/lib" -ltcalloc -pthread
    program_is_served "$PACKAGE_VERSION"
}

@test "a C program linked by pkg-config" {
    link_by_pkg_config "$TEST_CC" "$C_PROGRAM"
    program_is_served "$PACKAGE_VERSION"
}

@test "a static C program that calls every function" {
    link_by_pkg_config "$TEST_CC" "$C_PROGRAM" -static
    program_is_served "$PACKAGE_VERSION"
}

@test "a dynamic C program with the archive linked in" {
    [[ -f $PREFIX/lib/libtcalloc.a ]] || skip "this build has no static library"
    $TEST_CC -o program -I"$PREFIX/include" "$C_PROGRAM" "$PREFIX/lib/libtcalloc.a" -pthread
    program_is_served "$PACKAGE_VERSION"
}

@test "a C++ program that never names malloc" {
    link_by_pkg_config "$TEST_CXX -Wl,--as-needed" "$CXX_PROGRAM"
    program_is_served 2890
}

@test "a static C++ program that never names malloc" {
    link_by_pkg_config "$TEST_CXX" "$CXX_PROGRAM" -static
    program_is_served 2890
}

@test "the header stands alone in strict C and C++" {
    $TEST_CC -fsyntax-only -std=c89 -pedantic -Wall -Werror -x c "$PREFIX/include/tcalloc.h"
    $TEST_CXX -fsyntax-only -std=c++98 -pedantic -Wall -Werror -x c++ "$PREFIX/include/tcalloc.h"
}

@test "a program linked with tcalloc-memcpy by pkg-config is stopped at the end of a block" {
    PACKAGE=tcalloc-memcpy link_by_pkg_config "$TEST_CC -O2 -D_FORTIFY_SOURCE=2" \
        "$TOP_SRCDIR/test/inside/overflow.c"
    LD_LIBRARY_PATH=$PREFIX/lib ./program 0123456789abcde
    LD_LIBRARY_PATH=$PREFIX/lib run -"$STATUS_ABORTED" ./program 0123456789abcdef
    [[ $output == "tcalloc: memcpy(): buffer overflow"* ]]
}

@test "the command finds its own libraries, wherever the installation has moved" {
    [[ -f $PREFIX/share/man/man1/tcalloc.1 ]]
    cp -a "$PREFIX" moved
    cp -a "$PREFIX" "with space"
    ln -s "with space/bin/tcalloc" link
    for pair in "$PREFIX/bin/tcalloc:prefix" moved/bin/tcalloc:moved "./link:with space"; do
        "${pair%:*}" --memcpy --stats cat /proc/self/maps >maps 2>summary
        was_served summary
        equal "$(grep -o '[^/]*/lib/libtcalloc[-a-z]*' maps | sort -u | xargs -d '\n')" \
            "${pair##*:}/lib/libtcalloc ${pair##*:}/lib/libtcalloc-memcpy"
    done
    mv moved with:colon
    run -125 with:colon/bin/tcalloc true
    [[ $output == *"the path has a colon"* ]]
}

@test "no test library is installed, and uninstall leaves nothing" {
    make_for "$PWD/prefix" install
    equal "$(find prefix -name '*checked*')" ""
    make_for "$PWD/prefix" uninstall
    equal "$(find prefix -not -type d)" ""
}
