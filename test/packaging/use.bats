#!/usr/bin/env bats
# The installed library serves programs in each way that the manual gives. Under "make check" it is
# installed in a DESTDIR for the purpose; "make installcheck" uses the real installation.
# shellcheck disable=SC2030,SC2031 # extension_works reads the $output of its own `run`
load common

if [[ -n ${INSTALLED-} ]]; then STAGE=${DESTDIR-}; else STAGE=$BATS_FILE_TMPDIR/stage; fi
LIBS=$STAGE$LIBDIR
HEADERS=$STAGE$INCLUDEDIR
C_PROGRAM=$BATS_TEST_DIRNAME/every_function.c
CXX_PROGRAM=$BATS_TEST_DIRNAME/never_names_malloc.cc
CXX_OUTPUT=2890

export PKG_CONFIG_LIBDIR=$LIBS/pkgconfig PKG_CONFIG_PATH=
[[ -z $STAGE ]] || export PKG_CONFIG_SYSROOT_DIR=$STAGE
export PKG_CONFIG_ALLOW_SYSTEM_CFLAGS=1 PKG_CONFIG_ALLOW_SYSTEM_LIBS=1

setup_file() {
    [[ -n ${INSTALLED-} ]] || make_top install DESTDIR="$STAGE"
}

# link_by_pkg_config COMPILER SOURCE [-static]
link_by_pkg_config() {
    [[ -z ${3-} ]] || skip_without_archive
    read -ra flags <<<"$(pkg-config --cflags --libs ${3:+--static} "${PACKAGE:-tcalloc}")"
    $1 -o program "${@:2}" "${flags[@]}"
}

# program_is_served OUTPUT [LAUNCHER...]
program_is_served() {
    LD_LIBRARY_PATH=$LIBS TCALLOC_OPTIONS=stats timeout "$TIME_LIMIT" "${@:2}" ./program \
        >printed 2>summary || fail "status $?" "$(cat summary)"
    equal "$(cat printed)" "$1"
    was_served summary
}

@test "pkg-config knows the version" {
    equal "$(pkg-config --modversion tcalloc)" "$PACKAGE_VERSION"
}

@test "a C program linked with -ltcalloc" {
    $TEST_CC -o program -I"$HEADERS" "$C_PROGRAM" -L"$LIBS" -ltcalloc -pthread
    program_is_served "$PACKAGE_VERSION"
}

@test "a C program linked by pkg-config" {
    link_by_pkg_config "$TEST_CC" "$C_PROGRAM"
    program_is_served "$PACKAGE_VERSION"
}

@test "a static C program that calls every function, with link-time optimisation" {
    link_by_pkg_config "$TEST_CC -O2 -flto" "$C_PROGRAM" -static
    program_is_served "$PACKAGE_VERSION"
}

@test "a dynamic C program with the archive linked in" {
    skip_without_archive
    $TEST_CC -o program -I"$HEADERS" "$C_PROGRAM" "$LIBS/libtcalloc.a" -pthread
    program_is_served "$PACKAGE_VERSION"
    # It gets none of the operators, and needs nothing from a C++ runtime.
    run -1 grep -E ' ([TW] _Z(nw|na|dl|da)|U (_Z|__cxa_throw))' <(nm program)
}

@test "the archive goes into a shared object, which serves a program that is linked with that" {
    skip_without_archive
    $TEST_CC -shared -fPIC -Dmain=run -o libwhole.so -I"$HEADERS" "$C_PROGRAM" "$LIBS/libtcalloc.a" -pthread
    $TEST_CC -o program -x c - -x none ./libwhole.so <<<'int run(void); int main(void) { return run(); }'
    program_is_served "$PACKAGE_VERSION"
}

@test "an extension with the archive in it has heaps, leaves malloc to its host, and outlasts dlclose" {
    skip_without_archive
    $TEST_CC -shared -fPIC -DEXTENSION -o extension.so -I"$HEADERS" "$BATS_TEST_DIRNAME/extension.c" \
        "$LIBS/libtcalloc.a" -pthread
    $TEST_CC -o host -I"$HEADERS" "$BATS_TEST_DIRNAME/extension.c" -pthread -ldl
    run -0 ./host
    equal "$output" "heap: ours; malloc: the host's"
}

# link_extension FLAG...: makes extension.so from extension.cc.
link_extension() {
    [[ -f extension.o ]] ||
        $TEST_CXX -O2 -std=c++17 -c -fPIC -DWITH_TCALLOC -I"$HEADERS" "$BATS_TEST_DIRNAME/extension.cc"
    $TEST_CXX -shared -o extension.so extension.o -L"$LIBS" "$@" -pthread
}

extension_works() {
    LD_LIBRARY_PATH=$LIBS run -0 --separate-stderr "$@"
    equal "$output" "52 25780 1"
}

@test "a C++ extension trades blocks with its runtime and libc, however it has the library" {
    skip_without_archive
    $TEST_CC -o host -I"$HEADERS" "$BATS_TEST_DIRNAME/extension.c" -pthread -ldl
    $TEST_CXX -O2 -std=c++17 -shared -fPIC -o plain.so "$BATS_TEST_DIRNAME/extension.cc"
    echo '{ global: work; local: *; };' >only_work.map
    for way in -ltcalloc -l:libtcalloc.a "-l:libtcalloc.a -Wl,--exclude-libs=ALL" \
        "-l:libtcalloc.a -Wl,--version-script=only_work.map"; do
        read -ra flags <<<"$way"
        link_extension "${flags[@]}"
        extension_works ./host
        # Here the runtime has bound its operators before the library arrives.
        extension_works ./host ./plain.so
    done
}

@test "one that hides the library uses its host's operators, and can be linked to a program" {
    skip_without_archive
    link_extension -l:libtcalloc.a -Wl,--exclude-libs=ALL
    $TEST_CC -o host -I"$HEADERS" "$BATS_TEST_DIRNAME/extension.c" -pthread -ldl
    # Debug mode reports a block from new that reaches free, or the other way round.
    extension_works env LD_PRELOAD=libtcalloc.so.1 TCALLOC_OPTIONS=debug,leaks=0 ./host
    $TEST_CC -o linked -x c - -x none ./extension.so <<<'void work(void); int main(void) { work(); }'
    extension_works ./linked
}

@test "a library that a program starts with keeps its operators, though libc comes before it" {
    $TEST_CXX -shared -fPIC -o libuser.so -x c++ - -I"$HEADERS" -L"$LIBS" -ltcalloc <<<'
        #include <tcalloc.h>
        static char *block;
        extern "C" int work() { return tcalloc_remaining_bytes(block = new char[16]) != 16; }'
    $TEST_CC -o linked -x c - -x none ./libuser.so -Wl,-rpath-link,"$LIBS" <<<'
        int work(void); int main(void) { return work(); }'
    LD_LIBRARY_PATH=$LIBS ./linked
}

@test "a C++ program that never names malloc" {
    link_by_pkg_config "$TEST_CXX -Wl,--as-needed" "$CXX_PROGRAM"
    program_is_served "$CXX_OUTPUT"
}

# bats test_tags=long
@test "the same with each other linker, which drops unused sections" {
    for linker in gold lld; do
        skip_without "ld.$linker"
        link_by_pkg_config "$TEST_CXX -fuse-ld=$linker -Wl,--as-needed,--gc-sections" "$CXX_PROGRAM"
        program_is_served "$CXX_OUTPUT"
    done
}

@test "a static C++ program that never names malloc" {
    link_by_pkg_config "$TEST_CXX" "$CXX_PROGRAM" -static
    program_is_served "$CXX_OUTPUT"
}

# The installation is not where it was configured to be, so this shows that it can be moved.
# bats test_tags=long
@test "a C++ program that never names malloc, built by CMake with each target" {
    skip_without cmake
    cp "$BATS_TEST_DIRNAME/CMakeLists.txt" "$CXX_PROGRAM" .
    # With DESTDIR set, pkgconf adds the system root to -I and -L only, not to every variable.
    CXX=$TEST_CXX CXXFLAGS='' LDFLAGS=-Wl,--as-needed MAKEFLAGS='' env -u DESTDIR cmake . \
        -Dtcalloc_DIR="$LIBS/cmake/tcalloc" -DVERSION="$PACKAGE_VERSION"
    MAKEFLAGS='' cmake --build .
    cp by_pkg_config program
    program_is_served "$CXX_OUTPUT"
    cp on_shared program
    # CMake gives it a run path.
    program_is_served "$CXX_OUTPUT" env -u LD_LIBRARY_PATH
    [[ $(dynamic_entry NEEDED program) == *libtcalloc.so.1* ]]
    skip_without_archive
    cp on_archive program
    program_is_served "$CXX_OUTPUT"
    [[ $(dynamic_entry NEEDED program) != *libtcalloc* ]]
}

# bats test_tags=long
@test "the same built by Meson, which links the shared library or the archive as asked" {
    skip_without meson
    skip_without_archive
    cp "$BATS_TEST_DIRNAME/meson.build" "$CXX_PROGRAM" .
    CXX=$TEST_CXX CXXFLAGS='' LDFLAGS='' meson setup built
    ninja -C built
    cp built/on_shared program
    program_is_served "$CXX_OUTPUT"
    [[ $(dynamic_entry NEEDED program) == *libtcalloc.so.1* ]]
    cp built/on_archive program
    program_is_served "$CXX_OUTPUT"
    [[ $(dynamic_entry NEEDED program) != *libtcalloc* ]]
}

# bats test_tags=long
@test "a Rust program, linked as the manual says" {
    skip_without rustc
    rustc -o program "$BATS_TEST_DIRNAME/app.rs" -L "$LIBS" -l static:+whole-archive=tcalloc-keep \
        -l tcalloc -C link-arg=-Wl,-u,tc_keep
    program_is_served "$CXX_OUTPUT"
}

@test "a program that was not linked with it, by preloading and by the command" {
    $TEST_CC -o program "$TOP_SRCDIR/test/memcpy/overflow.c"
    expected=$(./program)
    program_is_served "$expected" env LD_PRELOAD=libtcalloc.so.1
    program_is_served "$expected" env -u LD_LIBRARY_PATH "$STAGE$BINDIR/tcalloc"
}

@test "a fortified program linked with tcalloc-memcpy is stopped at the end of a block" {
    PACKAGE=tcalloc-memcpy link_by_pkg_config "$TEST_CC -O2 -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2" \
        "$TOP_SRCDIR/test/memcpy/overflow.c"
    LD_LIBRARY_PATH=$LIBS ./program 0123456789abcde
    LD_LIBRARY_PATH=$LIBS run -"$STATUS_ABORTED" ./program 0123456789abcdef
    [[ $output == "tcalloc: memcpy(): buffer overflow"* ]]
}
