#!/usr/bin/env bats
# Valgrind and gdb, used as docs/installing.md says.
load common

PROGRAMS=$BATS_FILE_TMPDIR
STATUS_FOUND=9

setup_file() {
    local compile=(-gdwarf-4 -O0 -fno-builtin -w -pthread "$BATS_TEST_DIRNAME/mistakes.c")
    cd "$PROGRAMS" || return
    $TEST_CC -o shared "${compile[@]}" "$SHIPPED" -Wl,-rpath,"${SHIPPED%/*}"
    $TEST_CC -o unlinked "${compile[@]}"
    [[ ! -f $ARCHIVE ]] || $TEST_CC -o archive "${compile[@]}" "$ARCHIVE"
}

# shows PATTERN: the last command's output matches, across lines.
shows() {
    [[ $output =~ $1 ]] || fail "nothing matches '$1' in:" "$output"
}

# under_valgrind STATUS ARGUMENT...
under_valgrind() {
    skip_without valgrind
    run timeout "$TIME_LIMIT" valgrind -q --error-exitcode="$STATUS_FOUND" "${@:2}"
    [[ $output != *"debuginfo reader"* ]] || skip "this Valgrind cannot read this compiler's DWARF"
    [[ $output != *"Fatal error at startup"* ]] || skip "Valgrind lacks libc's debug symbols"
    ((status == $1)) || fail "status $status from: $*" "$output"
}

# under_gdb PROGRAM COMMAND...
under_gdb() {
    skip_without gdb
    printf '%s\n' "${@:2}" >commands
    run timeout "$TIME_LIMIT" gdb -batch -nx -iex 'set debuginfod enabled off' -x commands \
        "$PROGRAMS/$1"
    [[ $output != *"ptrace: "* ]] || skip "ptrace is not allowed"
}

# memcheck_finds_mistakes PROGRAM OPTION...
memcheck_finds_mistakes() {
    under_valgrind "$STATUS_FOUND" "${@:2}" "$PROGRAMS/$1" overflow
    shows 'Invalid write of size 1.*0 bytes after a block of size 40.*make_victim'
    under_valgrind "$STATUS_FOUND" "${@:2}" --leak-check=full "$PROGRAMS/$1" leak
    shows '40 bytes in 1 blocks are definitely lost.*make_victim'
}

@test "memcheck finds mistakes in a program linked with the shared library" {
    memcheck_finds_mistakes shared
}

@test "memcheck finds mistakes in a program with the archive linked in" {
    skip_without_archive
    memcheck_finds_mistakes archive --soname-synonyms=somalloc=NONE
}

@test "memcheck finds nothing in a correct program" {
    under_valgrind 0 --leak-check=full "$PROGRAMS/shared" every_function
    equal "$output" ""
}

@test "memcheck can leave the heap to libtcalloc" {
    TCALLOC_OPTIONS=stats under_valgrind 0 --soname-synonyms=somalloc=nouserintercepts \
        "$PROGRAMS/shared" every_function
    echo "$output" >summary
    was_served summary
}

@test "callgrind counts the library's own malloc" {
    TCALLOC_OPTIONS=stats,log=summary under_valgrind 0 --tool=callgrind \
        --callgrind-out-file=counts "$PROGRAMS/shared" every_function
    was_served summary
    grep -qE '^c?ob=.*libtcalloc\.so' counts
}

@test "gdb shows the caller of a bad free" {
    under_gdb shared 'run double_free' backtrace
    shows 'double free.*SIGABRT.* in drop_victim .* in main '
}

@test "gdb stops at break_at, and can watch the byte that a report names" {
    run -"$STATUS_ABORTED" env TCALLOC_OPTIONS=debug "$PROGRAMS/shared" overflow
    serial=$(sed -n 's/.*, serial //p' <<<"$output")
    under_gdb shared "set exec-wrapper env TCALLOC_OPTIONS=break_at=$serial" 'run overflow' \
        backtrace 'frame function make_victim' finish 'watch -location victim[40]' continue
    shows 'SIGTRAP.* in make_victim .*New value = 1 .*main '
}

@test "gdb preloads the library into the program alone" {
    under_gdb unlinked "set exec-wrapper env LD_PRELOAD=$SHIPPED TCALLOC_OPTIONS=help" \
        'run double_free'
    shows 'tcalloc: free\(\): double free'
    equal "$(grep -c 'set TCALLOC_OPTIONS' <<<"$output")" 1
}

@test "gdb calls the library's functions" {
    under_gdb shared 'break drop_victim' run \
        'print (long) tcalloc_remaining_bytes(((char *(*)(long)) malloc)(48) + 8)' continue
    # Some processors have more registers than an older gdb can save.
    [[ $output != *"extended state"* ]] || skip "this gdb cannot call functions on this processor"
    shows '= 40.*exited normally'
}
