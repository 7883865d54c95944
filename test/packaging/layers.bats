#!/usr/bin/env bats
# Each folder of src/ includes only itself and those before it, as "layer/file.h". Nor is api/
# tangled within itself.
load ../harness/common

LAYERS="base sys meta span arena cache heap user trace fault sample debug block leak stats outside api compat"

# violations SOURCE_DIRECTORY
violations() {
    (cd "$1" && grep -rE --include='*.[ch]' '^\s*#\s*include' .) | awk -F '["<>]' -v layers="$LAYERS" '
        BEGIN { for (i = split(layers, names, " "); i > 0; i--) rank[names[i]] = i }
        {
            split($1, from, "/")
            parts = split($2, to, "/")
            if (!(from[2] in rank))
                print "not in a layer: " $0
            else if ($0 !~ /include *"/ || $2 == "config.h" || $2 == "tcalloc.h")
                next
            else if (parts != 2 || $2 !~ /\.h$/ || !(to[1] in rank) || rank[to[1]] > rank[from[2]])
                print $0
        }'
}

@test "no layer includes a later one" {
    [[ -d $TOP_SRCDIR/src/api ]]
    equal "$(violations "$TOP_SRCDIR/src")" ""
}

@test "the check sees each way of breaking the order" {
    mkdir "$BATS_TEST_TMPDIR"/{span,other}
    printf '#include "%s"\n' base/a.h span/a.h arena/a.h ../api/a.h a.h base/a.c >"$BATS_TEST_TMPDIR/span/a.c"
    echo '#include <stddef.h>' >"$BATS_TEST_TMPDIR/other/a.c"
    equal "$(violations "$BATS_TEST_TMPDIR" | wc -l)" 5
}

# references OBJECT...: "USER DEFINER" for each symbol that one takes from another. The anchors
# are left out: start-up names them only to pull their files into a static link.
references() {
    nm -A --extern-only --format=posix "$@" | awk '
        $2 ~ /^tc_anchor_/ { next }
        $3 ~ /^[Uvw]$/ { used[$1 " " $2]; next }
        { definer[$2] = $1 }
        END {
            for (use in used)
                if (split(use, part, " ") && part[2] in definer)
                    print part[1], definer[part[2]]
        }'
}

# valgrind.c goes back to an exported function on purpose, since Valgrind replaces that.
@test "the files of api/ have no cycle of references" {
    cd "$TOP_BUILDDIR/src/api"
    run references libtcalloc_prefixed_a-*.o
    grep -q 'startup.o: .*fork.o:' <<<"$output"
    grep -v valgrind.o <<<"$output" | tsort >/dev/null
}
