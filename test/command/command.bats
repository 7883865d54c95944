#!/usr/bin/env bats
# The tcalloc command, in the build tree. packaging/install.bats has it installed.
# shellcheck disable=SC2154,SC2016 # `run` sets $stderr; the child shells expand their own words
load ../harness/common

TCALLOC=$TOP_BUILDDIR/tools/tcalloc
PROGRAM=$BATS_FILE_TMPDIR/overflow

setup_file() {
    $TEST_CC -o "$PROGRAM" "$TOP_SRCDIR/test/memcpy/overflow.c"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# link_statically NAME FLAG...
link_statically() {
    $TEST_CC -o "$1" "${@:2}" "$TOP_SRCDIR/test/memcpy/overflow.c" || skip "there is no static C library"
}

# exits STATUS ARGUMENT...
exits() {
    run "-$1" --separate-stderr "$TCALLOC" "${@:2}"
}

# options_from ARGUMENT...
options_from() {
    "$TCALLOC" "$@" printenv TCALLOC_OPTIONS 2>/dev/null
}

@test "the program runs on the library, with its own arguments and input" {
    exits 0 --stats cat --number - <<<hello
    equal "$output" $'     1\thello'
    says '^  arenas +1 of'
    exits 0 -- "$PROGRAM"
    equal "$stderr" ""
}

@test "the exit status, signals and process id are the program's" {
    exits 42 sh -c 'exit 42'
    exits 143 sh -c 'kill -TERM $$'
    run -0 sh -c 'echo $$; exec "$0" sh -c "echo \$\$"' "$TCALLOC"
    equal "${lines[0]}" "${lines[1]}"
}

@test "LD_PRELOAD and TCALLOC_OPTIONS are kept" {
    LD_PRELOAD=libm.so.6 exits 0 printenv LD_PRELOAD
    [[ $output == *libtcalloc.so.1:libm.so.6 ]]
    equal "$(TCALLOC_OPTIONS=arenas=1,debug=0 options_from --debug)" arenas=1,debug=0,debug=1
}

@test "each option becomes the library's" {
    equal "$(options_from --guard --guard=7)" guard=20000,guard=7
    equal "$(options_from --stats=json)" stats=1,stats_format=json
    equal "$(options_from --profile)" "profile=\"$(pwd -P)/tcalloc\""
    equal "$(options_from --profile="$PWD/a, \"b")" "profile='$PWD/a, \"b'"
}

@test "--debug, --leaks and --memcpy find their faults" {
    exits 134 --debug "$PROGRAM" 0123456789abcdef
    says 'buffer overflow in'
    exits 0 --leaks "$PROGRAM"
    says '^tcalloc: leak: '
    exits 134 --memcpy "$PROGRAM" 0123456789abcdef
    says 'memcpy\(\): buffer overflow'
}

@test "a static program is named, found by its path or through PATH, and still runs" {
    link_statically overflow-static -static
    link_statically "$PROGRAM-static-pie" -static-pie -fPIE
    exits 0 ./overflow-static
    says 'overflow-static is statically linked, so libtcalloc cannot be preloaded'
    PATH=$BATS_FILE_TMPDIR:$PATH exits 0 overflow-static-pie
    says 'overflow-static-pie is statically linked'
}

# link_with NAME ARGUMENT...
link_with() {
    $TEST_CC -D_GNU_SOURCE -fno-builtin -o "$1" "$TOP_SRCDIR/test/memcpy/overflow.c" "${@:2}"
}

@test "each mode says so if the program has a malloc of its own" {
    link_with own "$BATS_TEST_DIRNAME/own_malloc.c"
    for mode in --debug --leaks --guard --profile --stats; do
        exits 0 "$mode" ./own
        says '^tcalloc: the program has a malloc of its own.* nothing .* was checked'
    done
    TCALLOC_OPTIONS=debug=0 exits 0 ./own
    equal "$stderr" ""
    jemalloc=$($TEST_CC -print-file-name=libjemalloc_pic.a)
    [[ -f $jemalloc ]] || skip "jemalloc is not installed"
    link_with jemalloc "$jemalloc" -lm -pthread
    exits 0 --debug sh -c ./jemalloc
    says 'has a malloc of its own'
}

@test "a wrapper of malloc, or a copy of libtcalloc, is not taken for another allocator" {
    link_with wrapper -DWRAPPER "$BATS_TEST_DIRNAME/own_malloc.c"
    for mode in --debug --guard=1 --profile; do
        exits 0 "$mode" ./wrapper
        equal "$stderr" ""
    done
    exits 134 --debug ./wrapper 0123456789abcdef
    [[ -f ${SHIPPED%.so}.a ]] || skip "this build has no static library"
    link_with linked -s "${SHIPPED%.so}.a" -pthread
    exits 0 --debug ./linked
    equal "$stderr" ""
    exits 134 --debug ./linked 0123456789abcdef
}

@test "the dynamic linker is not taken for a static program" {
    exits 0 "$(readelf --segments "$PROGRAM" | sed -n 's/.*interpreter: \(.*\)]/\1/p')" "$PROGRAM"
    equal "$stderr" ""
}

@test "a script is judged by its interpreter" {
    link_statically static -static
    echo '#! ./static -x' >inner
    echo '#!./inner' >outer
    printf '#!/bin/sh\n' >plain
    chmod +x inner outer plain
    exits 0 ./outer
    says '\./static, the interpreter of \./outer, is statically linked'
    exits 0 ./plain
    equal "$stderr" ""
}

@test "another architecture is named" {
    cp "$PROGRAM" foreign
    printf '\376\177' | dd of=foreign bs=1 seek=18 conv=notrunc status=none
    run --separate-stderr "$TCALLOC" ./foreign
    says 'foreign is built for another architecture'
}

@test "setuid and setgid are named exactly when they defeat preloading" {
    cp "$PROGRAM" privileged
    chmod ug+s privileged
    exits 0 --stats ./privileged
    says '^  arenas'
    [[ $stderr != *cannot* ]]
    chown 65534:65534 privileged || skip "only root can give a file away"
    for bit in u g; do
        chmod "ug-s,$bit+s" privileged
        exits 0 --stats ./privileged
        [[ $stderr != *arenas*cannot* && $stderr != *cannot*arenas* ]]
        says "is set${bit}id|^  arenas"
    done
}

@test "bad arguments are explained, with control characters escaped" {
    exits 125
    says 'no program to run'
    exits 125 --frobnicate true
    says "unknown option '--frobnicate'"
    for option in --guard=0 --guard=1,debug --guard= --stats=xml --profile= --debug=1 -x; do
        exits 125 "$option" true
        says 'see tcalloc --help$'
    done
    exits 127 $'no\e[1msuch'
    says '^tcalloc: cannot run no\\x1b\[1msuch: No such file'
    exits 126 "$PWD"
}

@test "--version, and every option of --help is in the manual page" {
    exits 0 --version
    equal "$output" "tcalloc $PACKAGE_VERSION"
    exits 0 --help
    equal "$(grep -oP '^  --\K\w+' <<<"$output")" \
        "$(grep -A1 '^\.TP' "$TOP_SRCDIR/man/tcalloc.1" | grep -oP '^\.BR? \\-\\-\K\w+')"
}
