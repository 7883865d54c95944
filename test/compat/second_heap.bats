#!/usr/bin/env bats
# The tcalloc command tells of an allocator that the preload leaves in place.
# shellcheck disable=SC2154 # `run` sets $stderr
load common

TCALLOC=$TOP_BUILDDIR/tools/tcalloc

# calling NAME: a program that would call this function if it had an argument.
calling() {
    echo "void $1(void); int main(int count, char **words) { if (count > 1) $1(); return 0; }"
}

@test "a prefixed jemalloc is named, whether the program or one of its libraries imports it" {
    mkdir 'odd (place)' && cd 'odd (place)'
    compile 'void je_mallocx(void) {}' -shared -o libother.so
    compile 'void je_mallocx(void); void work(void) { je_mallocx(); }' -shared -o libwork.so \
        -L. -lother -Wl,-rpath,\$ORIGIN
    compile "$(calling je_mallocx)" -o direct -L. -lother -Wl,-rpath,\$ORIGIN
    compile "$(calling work)" -o indirect -L. -lwork -Wl,-rpath,\$ORIGIN
    run -0 --separate-stderr "$TCALLOC" ./direct
    says '^tcalloc: ./direct imports je_mallocx, which libtcalloc does not replace: .* second heap'
    equal "$(wc -l <<<"$stderr")" 1
    ln -s "$PWD/indirect" ../link
    run -0 --separate-stderr "$TCALLOC" ../link
    says '^tcalloc: .*/odd \(place\)/libwork.so imports je_mallocx'
}

@test "so is a private copy in a program that was not stripped" {
    compile 'void _rjem_malloc(void) {} int main(void) { return 0; }' -o program
    run -0 --separate-stderr "$TCALLOC" ./program
    says 'program contains _rjem_malloc, which libtcalloc does not replace'
}

@test "what we replace, and a mere probe, get no warning" {
    library_or_skip libjemalloc.so.2
    compile "$(calling mallocx)" -o replaced "$REAL"
    compile "__attribute__((weak)) $(calling je_malloc)" -o probes
    for program in ./replaced ./probes; do
        run -0 "$TCALLOC" "$program"
        equal "$output" ""
    done
}

@test "each allocating function of the real libraries is replaced, or gets a warning" {
    for library in libjemalloc.so.2 libtcmalloc.so.4; do
        library_or_skip "$library"
        comm -23 <(functions_of "$REAL") <(functions_of "$SHIPPED") |
            grep -E '^(tc_|_Zn[wa])|^[a-z_]*(allocx?|memalign)$' |
            grep -vE '_new_mode$|^__st(art|op)_' >unreplaced || true
        while read -r name; do
            compile "$(calling "$name")" -o program "$REAL"
            run -0 --separate-stderr "$TCALLOC" ./program
            says "imports $name, which"
        done <unreplaced
    done
    grep -qx __posix_memalign unreplaced
}

@test "a damaged table of sections is passed over" {
    compile 'void je_malloc(void) {} int main(void) { return 0; }' -o whole
    table=$(readelf -h whole | awk '/Start of section headers/ { print $5 }')
    head -c $((table + 100)) whole >short
    { head -c "$table" whole && tail -c +$((table + 1)) whole | tr '\0' '\377'; } >spoilt
    chmod +x short spoilt
    for program in ./short ./spoilt; do
        run -0 "$TCALLOC" "$program"
        equal "$output" ""
    done
}
