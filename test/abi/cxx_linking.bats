#!/usr/bin/env bats
# The C++ operators, however the program is linked with libtcalloc and with the C++ runtime.
load ../packaging/common

SUPPORT=$BIN/support/.libs/libsupport.a

# compile SOURCE FLAG...
compile() {
    $TEST_CXX -std=gnu++17 -fsized-deallocation -fno-builtin -fPIC -I"$TOP_SRCDIR/test" -c \
        -o program.o "$BATS_TEST_DIRNAME/$1" "${@:2}"
}

# runs_linked_with ARGUMENT...: ./program, linked so, runs on libtcalloc with $OPTIONS and passes.
runs_linked_with() {
    echo "linked with: $*"
    $TEST_CXX -o program program.o "$@" -L"${SHIPPED%/*}" -Wl,-rpath,"${SHIPPED%/*}",--fatal-warnings
    TCALLOC_OPTIONS=stats,${OPTIONS-} timeout "$TIME_LIMIT" ./program 2>summary ||
        fail "status $?" "$(cat summary)"
    was_served summary
}

# runs_however_linked [ARGUMENT...]
runs_however_linked() {
    runs_linked_with "$@" -ltcalloc -static-libstdc++
    runs_linked_with "$@" -ltcalloc -static-libstdc++ -static-libgcc -Wl,--gc-sections
    [[ $(dynamic_entry NEEDED program) != *libstdc++* ]]
    runs_linked_with "$@" -Wl,-u,tc_keep "$TOP_BUILDDIR/src/libtcalloc-keep.a" -ltcalloc \
        -static-libstdc++ -Wl,--exclude-libs,ALL
    skip_without_archive
    runs_linked_with "$@" "$ARCHIVE"
    runs_linked_with "$@" "$ARCHIVE" -static-libstdc++ -Wl,--exclude-libs,libstdc++.a
    runs_linked_with "$@" "$ARCHIVE" -static
}

@test "a failure of new is caught as bad_alloc" {
    compile catches.cc -DCAUGHT=std::bad_alloc
    runs_however_linked
}

@test "or as any exception, by a program that does not name bad_alloc" {
    compile catches.cc -DCAUGHT=std::exception
    runs_however_linked
}

@test "every form calls the new handler, and the nothrow forms catch what it throws" {
    compile catches.cc -DWITH_HANDLERS
    runs_however_linked
}

@test "the same in a plugin that has the runtime linked in, with either kind of hash table" {
    compile catches.cc -DWITH_HANDLERS
    for style in gnu sysv; do
        $TEST_CXX -shared -static-libstdc++ -Wl,--hash-style="$style" -o plugin.so program.o
        passes "" "$BIN/abi/helper" late_cxx ./plugin.so local every_form_fails_properly
    done
}

@test "a program's own plain new and delete serve the other forms" {
    compile replaced.cc
    runs_however_linked "$SUPPORT"
}

@test "so do its own array and aligned ones" {
    compile replaces_all.cc
    runs_however_linked "$SUPPORT"
}

@test "naming any one operator brings in the archive, with all the others" {
    skip_without_archive
    for call in 'new(1)' 'new[](1, std::align_val_t{64}, std::nothrow)' 'delete(nullptr, 1)'; do
        compile one_form.cc -DCALL="$call"
        runs_linked_with "$ARCHIVE"
        diff <(grep -E '^_Z(n[wa]|d[la])' "$TOP_SRCDIR/test/packaging/exports.txt" | sort) \
            <(defined_names program | grep -E '^_Z(n[wa]|d[la])')
    done
}

# takes_address NAME TYPE: builds ./program from addresses.cc, as a program that is not a PIE.
takes_address() {
    compile addresses.cc -fno-pic -DNAME="$1" -DTYPE="$2"
    $TEST_CXX -no-pie -o program program.o
}

@test "an operator whose address a non-PIE program takes does not count as replaced" {
    for brackets in '' '[]'; do
        for aligned in '' ', align_val_t'; do
            for form in "new$brackets:void *(size_t$aligned)" "delete$brackets:void(void *$aligned)"; do
                takes_address "${form%:*}" "${form#*:}"
                passes debug ./program
                aborts debug,stack_depth=0 ./program mismatch
                says 'new\[\]'
            done
        done
    done
}

@test "unless a shared library does replace it" {
    compile replaced.cc -Dmain=other_forms_reach_the_replacements
    $TEST_CXX -shared -o libreplaced.so program.o "$SUPPORT"
    $TEST_CXX -fno-pic -no-pie -o program -x c++ - -x none ./libreplaced.so <<<'
        int other_forms_reach_the_replacements();
        int main()
        {
            void (*volatile address)(void *) = &::operator delete;
            return other_forms_reach_the_replacements();
        }'
    passes "" LD_PRELOAD="./libreplaced.so:$SHIPPED" ./program
}
