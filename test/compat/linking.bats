#!/usr/bin/env bats
# The archive beside jemalloc, gperftools, and a program's own uses of their names.
load common

ARCHIVE=${SHIPPED%.so}.a
# A library whose blocks pass between the interfaces, and a program that names none of them.
USER='void *mallocx(long, int), *tc_malloc(long), free(void *);
    void work(void) { free(mallocx(100, 0)); free(tc_malloc(100)); }'
MAIN='void work(void), *malloc(long), free(void *); int main(void) { free(malloc(1)); work(); }'

setup() {
    [[ -f $ARCHIVE ]] || skip "this build has no static library"
    cd "$BATS_TEST_TMPDIR" || return
}

program_is_served() {
    TCALLOC_OPTIONS=stats ./program 2>summary || fail "status $?" "$(cat summary)"
    was_served summary
}

@test "each name that the archive shares with those libraries, but for the C library's, is weak" {
    nm --defined-only --extern-only "$ARCHIVE" | awk 'NF == 3 && $2 !~ /[WV]/ { print $3 }' |
        sort -u >strong
    grep -qx tc_start strong
    for library in libjemalloc.so.2 libtcmalloc.so.4; do
        library_or_skip "$library"
        nm --dynamic --defined-only "$REAL" | awk '{ print $3 }' | sort -u | comm -12 - strong >both
        grep -qx malloc both
        equal "$(grep -E '^(tc_|MallocExt|mallctl|malloc_(conf|message|stats_))|allocx$' both)" ""
    done
}

@test "a shared library that was linked with the real ones uses the program's heap" {
    library_or_skip libjemalloc.so.2
    jemalloc=$REAL
    library_or_skip libtcmalloc.so.4
    compile "$USER" -shared -o libuser.so "$jemalloc" "$REAL"
    compile "$MAIN" -o program -Wl,-u,_Znwm "$ARCHIVE" "$PWD/libuser.so" -pthread
    program_is_served
}

@test "the archive links before jemalloc's, and takes all the calls" {
    library_or_skip libjemalloc_pic.a
    compile "$USER $MAIN"' extern const char *malloc_conf; const void *used = &malloc_conf;' \
        -o program "$ARCHIVE" "$REAL" -pthread -lm
    program_is_served
}

@test "a program may define any of the names itself" {
    nm --defined-only "$ARCHIVE" | awk '$2 == "W" && $3 ~ /^[a-zM]/ { print $3 }' >names
    grep -qx mallocx names && grep -qx tc_new names
    compile "$(sed 's/.*/void &(void) { __builtin_trap(); }/' names) void work(void) {} $MAIN" \
        -o program -Wl,-u,_Znwm "$ARCHIVE" -pthread
    program_is_served
}
