#!/usr/bin/env bats
# The builder's flags get past libtool, and show in the libraries.
load common

# built_with PATTERN
built_with() {
    [[ "$LIBRARY_CFLAGS $LIBRARY_LDFLAGS" =~ $1 ]] || skip "this build does not ask for it"
}

@test "the stack protector is kept" {
    built_with '-fstack-protector-(strong|all)'
    nm --dynamic --undefined-only "$SHIPPED" | grep -q __stack_chk_fail
}

@test "fortified calls are kept" {
    built_with '-D_FORTIFY_SOURCE=[23]'
    built_with '-O[23]'
    nm --dynamic --undefined-only "$SHIPPED" | grep -qE '_chk(@|$)'
}

@test "control-flow protection is kept" {
    built_with '-fcf-protection( |=full)'
    for pair in "tcalloc_version:$SHIPPED" "memcpy:$MEMCPY"; do
        objdump --disassemble="${pair%%:*}" "${pair#*:}" | grep -A1 '>:$' | grep -q endbr64
    done
}

@test "the linker's flags are kept" {
    built_with '-z,relro'
    built_with '-z,now'
    # Unlike the libraries, the command does not ask for this itself.
    readelf --dynamic "$TOP_BUILDDIR/tools/tcalloc" | grep -q BIND_NOW
    readelf --segments "$SHIPPED" | grep -q GNU_RELRO
}

# is_bytecode OBJECT: gcc's or clang's.
is_bytecode() {
    grep -qaF .gnu.lto_ "$1" || [[ $(head -c 2 "$1") == BC ]]
}

@test "link-time optimisation applies to the shared libraries, and not to the archive" {
    built_with '-flto'
    [[ $LIBRARY_CFLAGS == *-flto* && $LIBRARY_CFLAGS != *-fno-lto* ]] || skip "it is not in CFLAGS"
    is_bytecode "$TOP_BUILDDIR/src/api/.libs/malloc.o"
    is_bytecode "$TOP_BUILDDIR/memcpy/.libs/memcpy.o"
    skip_without_archive
    ar x "$ARCHIVE" malloc.o
    run ! is_bytecode malloc.o
}

@test "whatever the flags, the dynamic linker chooses operator new and delete" {
    for symbol in _Znwm _ZdlPv; do
        readelf --wide --relocs "$SHIPPED" | grep -qw "$symbol"
    done
}
