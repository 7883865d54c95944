#!/usr/bin/env bats
# The class MallocExtension, and the rest of a libtcmalloc that the program is still linked with.
# shellcheck disable=SC2154 # `run` sets $stderr
load common

OBJECT=$BATS_FILE_TMPDIR/extension.o

compile_extension() {
    $TEST_CXX -std=gnu++17 -fno-builtin -fPIC -c "$BATS_TEST_DIRNAME/extension.cc" "$@"
}

setup_file() {
    compile_extension -o "$OBJECT"
}

# linked_with_real SOURCE: a C program that has all of libtcmalloc's constructors.
linked_with_real() {
    library_or_skip libtcmalloc.so.4
    compile "$1" -o program -Wl,--no-as-needed "$REAL"
}

@test "the class serves our heap in a program that is linked with the real library" {
    for library in libtcmalloc{,_minimal,_debug}.so.4; do
        library_or_skip "$library"
        $TEST_CXX "$OBJECT" "$REAL" -o program
        passes_on_both debug=0 ./program unsampled
        passes "debug=0,profile=$PWD/p" ./program sampled
    done
}

@test "the real library passes the same checks" {
    library_or_skip libtcmalloc.so.4
    $TEST_CXX "$OBJECT" "$REAL" -o program
    ./program
}

@test "the class needs no other library, shared or static" {
    $TEST_CXX "$OBJECT" "$SHIPPED" -o program
    passes debug=0 ./program unsampled
    [[ -f ${SHIPPED%.so}.a ]] || skip "this build has no static library"
    for flag in -pie -static; do
        $TEST_CXX "$flag" "$OBJECT" "${SHIPPED%.so}.a" -pthread -o program
        TCALLOC_OPTIONS=debug=0 ./program unsampled
    done
}

@test "a sample is also added to a string of libstdc++'s older ABI" {
    compile_extension -D_GLIBCXX_USE_CXX11_ABI=0 -o older.o
    $TEST_CXX older.o "$SHIPPED" -o program
    passes debug=0 ./program unsampled
}

@test "the command has no warning about the class" {
    library_or_skip libtcmalloc.so.4
    $TEST_CXX "$OBJECT" "$REAL" -o program
    run -0 env TCALLOC_OPTIONS=debug=0 "$TOP_BUILDDIR/tools/tcalloc" ./program
    equal "$output" ""
}

@test "each of the class's C functions is ours" {
    library_or_skip libtcmalloc.so.4
    equal "$(comm -23 <(functions_of "$REAL") <(functions_of "$SHIPPED") |
        grep -E '^MallocExtension_|HeapProfile(r[A-Z][a-z]*)?$' | grep -v ^_Z)" ""
}

@test "gperftools' heap profiler gives our profile" {
    linked_with_real '#include <stdio.h>
        #include <stdlib.h>
        char *GetHeapProfile(void);
        void HeapProfilerStart(const char *), HeapProfilerDump(const char *), HeapProfilerStop(void);
        int IsHeapProfilerRunning(void);
        int main(void) {
            HeapProfilerStart("called");
            malloc(3 << 20);
            HeapProfilerDump("now");
            char *text = GetHeapProfile();
            printf("%d %.40s", IsHeapProfilerRunning(), text);
            free(text);
            HeapProfilerStop();
            return IsHeapProfilerRunning();
        }'
    passes debug=0 ./program
    [[ $output == "1 heap profile: "* ]]
    grep -q '^1: 3145728 ' called.*.0.heap
    passes debug=0 HEAPPROFILE=variable ./program
    grep -q '^1: 3145728 ' variable.*.0.heap
}

@test "its other variables and hooks stop no program" {
    linked_with_real 'long malloc_size(void *); void *malloc(long); void hook(void) {}
        int MallocHook_AddNewHook(void *), tc_set_new_mode(int);
        void _ZN15HeapLeakChecker14UnIgnoreObjectEPKv(void *);
        int main(void) {
            _ZN15HeapLeakChecker14UnIgnoreObjectEPKv(malloc(1));
            tc_set_new_mode(MallocHook_AddNewHook(hook));
            return malloc_size(malloc(5 << 20)) != 5 << 20;
        }'
    passes "" ./program
    succeeds "" MALLOCSTATS=2 ./program
    equal "$(grep -cE '^  live +5[0-9]{6} bytes' <<<"$stderr")" 1
    succeeds "" HEAPCHECK=normal ./program
    says '^tcalloc: HEAPCHECK: .*leaks'
}
