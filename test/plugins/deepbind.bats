#!/usr/bin/env bats
# Plugins that are opened with RTLD_DEEPBIND share the heap, and dlopen is otherwise as it was.
# shellcheck disable=SC2154,SC2016 # `run` sets $stderr; the dynamic linker expands $ORIGIN
load ../harness/common

HOST=$BIN/plugins/host
PLUGIN=$BIN/plugins/.libs/plugin.so
OBJECTS=$BIN/plugins/.libs/objects.so
ARCHIVE=$TOP_BUILDDIR/src/.libs/libtcalloc.a

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# link_host FLAG...: leaves ./host.
link_host() {
    $TEST_CC -pthread -o host "$BIN/plugins/host.o" "$BIN/support/.libs/libsupport.a" "$@"
}

@test "blocks pass both ways in every mode, and the plugin's other symbols still bind deeply" {
    for options in "" debug debug=0,guard=1; do
        for scenario in opens_deeply opens_deeply_by_dlmopen; do
            passes "$options" "$HOST" $scenario "$PLUGIN"
            equal "$output" "the plugin's"
        done
    done
}

@test "threads may open the first such plugin at once" {
    for _ in {1..10}; do
        passes "" "$HOST" opens_deeply_in_threads "$PLUGIN"
    done
}

@test "without the flag, nothing is changed" {
    passes "" "$HOST" opens_plainly "$PLUGIN"
    equal "$output" "the host's"
}

@test "dlopen still searches its caller's RUNPATH, and expands its \$ORIGIN" {
    mkdir plugins
    cp "$PLUGIN" plugins/nearby.so
    link_host -Wl,--enable-new-dtags,-rpath,'$ORIGIN/plugins'
    for name in nearby.so '$ORIGIN/plugins/nearby.so'; do
        for scenario in opens_plainly opens_deeply opens_deeply_by_dlmopen; do
            passes "" ./host $scenario "$name"
        done
    done
}

@test "a C++ plugin gets no report of a mismatch, wherever its runtime comes from" {
    passes debug "$HOST" opens_cxx "$OBJECTS"
    passes debug LD_PRELOAD="$LIBRARY:libstdc++.so.6" "$HOST" opens_cxx "$OBJECTS"
}

@test "a plugin that is linked with the program's jemalloc or tcmalloc shares the heap too" {
    for other in libjemalloc.so.2 libtcmalloc_minimal.so.4; do
        $TEST_CC -shared -fPIC -fno-builtin -o plugin.so "$BATS_TEST_DIRNAME/plugin.c" "-l:$other"
        passes "" LD_PRELOAD="$LIBRARY:$other" "$HOST" opens_deeply ./plugin.so
    done
}

@test "dlopen works behind a library that wraps dlsym" {
    $TEST_CC -shared -fPIC -O0 -o wrapper.so -x c - <<<'#define _GNU_SOURCE
        #include <dlfcn.h>
        void *dlsym(void *handle, const char *name) {
            void *(*next)(void *, const char *) = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
            return next(handle, name);
        }'
    readelf --wide --dyn-syms "$HOST" | grep -q 'dlsym@GLIBC_2.34' || skip "this takes glibc 2.34"
    passes "" LD_PRELOAD="./wrapper.so:$LIBRARY" "$HOST" opens_deeply "$PLUGIN"
}

@test "a library that wraps dlopen sees the call, whether it comes before or after" {
    $TEST_CC -shared -fPIC -o wrapper.so -x c - <<<'#define _GNU_SOURCE
        #include <dlfcn.h>
        #include <stdio.h>
        void *dlopen(const char *file, int flags) {
            void *(*next)(const char *, int) = dlsym(RTLD_NEXT, "dlopen");
            puts("wrapped");
            return next(file, flags);
        }'
    for order in "./wrapper.so:$LIBRARY" "$LIBRARY:./wrapper.so"; do
        passes "" LD_PRELOAD="$order" "$HOST" opens_deeply "$PLUGIN"
        equal "${lines[*]}" "wrapped the plugin's"
    done
}

@test "the library's dlopen works if it was loaded after libc" {
    "$HOST" opens_through "$LIBRARY" "$PLUGIN"
    LD_PRELOAD=libc.so.6:$LIBRARY "$HOST" opens_through "$LIBRARY" "$PLUGIN"
}

@test "a filter that forbids mprotect is no obstacle" {
    passes "" "$HOST" opens_without_mprotect "$PLUGIN"
}

@test "where nothing can be changed, one message says so" {
    succeeds "" "$HOST" opens_with_no_way_to_write "$PLUGIN"
    equal "$(grep -c 'RTLD_DEEPBIND cannot share the heap.*libc.so.6' <<<"$stderr")" 1
}

@test "a program that links the archive shares its heap, and a static one can still call dlopen" {
    [[ -f $ARCHIVE ]] || skip "this build has no static library"
    link_host -rdynamic "$ARCHIVE"
    run -0 ./host opens_deeply "$PLUGIN"
    equal "$output" "the plugin's"
    succeeds "" ./host opens_deeply "$PLUGIN" # the first of two copies has the heap
    [[ -z ${GLIBC_VERSION-} ]] || return 0 # a static program opens only its own glibc
    $TEST_CC -static -pthread -o static -x c - -x none "$ARCHIVE" 2>/dev/null <<<'#include <dlfcn.h>
        int main(void) { return !dlsym(dlopen("libm.so.6", RTLD_NOW | RTLD_DEEPBIND), "cos"); }'
    ./static
}
