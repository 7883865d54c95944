#!/usr/bin/env bats
# What "make install" puts where.
load common

# make_for PREFIX TARGET: whatever directories the build was configured with, nothing leaves PREFIX.
make_for() {
    make_top "$2" DESTDIR= prefix="$1" exec_prefix="$1" libdir="$1/lib" includedir="$1/include" \
        mandir="$1/man" bindir="$1/bin"
}

@test "exactly these files are installed, and uninstall leaves none" {
    make_for "$PWD/prefix" install
    diff <(find prefix -not -type d -printf '%P\n' | sed 's/\.so\.1\..*/.so.1.*/' | sort) \
        <(printf '%s\n' bin/tcalloc include/tcalloc.h man/man1/tcalloc.1 man/man3/tcalloc.3 \
            man/man3/tcalloc_heap.3 \
            lib/libtcalloc{,-memcpy}.{la,so,so.1,'so.1.*'} lib/pkgconfig/tcalloc{,-memcpy}.pc \
            lib/cmake/tcalloc/tcalloc-config{,-version}.cmake \
            lib/libtcalloc-keep.a "$([[ ! -f $ARCHIVE ]] || echo lib/libtcalloc.a)" | grep . | sort)
    make_for "$PWD/prefix" uninstall
    equal "$(find prefix -not -type d)" ""
}

@test "the command finds its own libraries, wherever the installation has moved" {
    make_for "$PWD/prefix" install
    cp -a prefix moved
    cp -a prefix "with space"
    ln -s "with space/bin/tcalloc" link
    for pair in "$PWD/prefix/bin/tcalloc:prefix" moved/bin/tcalloc:moved "./link:with space"; do
        "${pair%:*}" --memcpy --stats cat /proc/self/maps >maps 2>summary
        was_served summary
        equal "$(grep -o '[^/]*/lib/libtcalloc[-a-z]*' maps | sort -u | xargs -d '\n')" \
            "${pair##*:}/lib/libtcalloc ${pair##*:}/lib/libtcalloc-memcpy"
    done
    mv moved with:colon
    run -125 with:colon/bin/tcalloc true
    [[ $output == *"the path has a colon"* ]]
}
