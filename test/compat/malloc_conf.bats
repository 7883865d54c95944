#!/usr/bin/env bats
# jemalloc's settings.
# shellcheck disable=SC2154 # `run` sets $stderr
load common

# gives MALLOC_CONF OPTION=VALUE...: help shows these, with $OPTIONS in TCALLOC_OPTIONS.
gives() {
    succeeds "help,${OPTIONS-}" MALLOC_CONF="$1" "${PROGRAM:-true}"
    for option in "${@:2}"; do
        says "^  $option "
    done
}

# dirty_kib OPTIONS MALLOC_CONF [DECAY_MS]
dirty_kib() {
    preloaded "debug=0,$1" MALLOC_CONF="$2" "$HELPER" decay "${@:3}"
}

@test "each setting that has a meaning here sets its option" {
    gives narenas:1,background_thread:true,tcache:false,thp:never \
        arenas=1 purge_thread=1 cache_budget=0 huge_pages=0
    gives stats_print:true,stats_print_opts:gJ stats=1 stats_format=json
    gives lg_prof_sample:010,prof_prefix:my:file,prof:true,prof_active:false \
        profile=my:file profile_interval=256 profile_active=0
    gives prof:true,prof_active:false profile=jeprof
    gives prof_prefix:unused,thp:never,thp:default,tcache:true profile= huge_pages=1 \
        'cache_budget=[1-9][0-9]*'
}

@test "blanks around an item, a name or a value change nothing" {
    gives $' narenas:1, thp : never ,\ttcache:false, \r\n' arenas=1 huge_pages=0 cache_budget=0
    passes "" MALLOC_CONF=" narenas: default , " true
}

@test "junk and zero fill new blocks" {
    equal "$(preloaded "" MALLOC_CONF=junk:true "$HELPER" first_byte)" a5
    equal "$(preloaded debug MALLOC_CONF=zero:true "$HELPER" first_byte)" 0
}

@test "dirty_decay_ms gives memory back at once or never, unless a strategy is named" {
    (($(dirty_kib "" "") > 1024 && $(dirty_kib "" "") < 34000))
    (($(dirty_kib "" dirty_decay_ms:0) < 512 && $(dirty_kib "" "" 0) < 512))
    (($(dirty_kib "" dirty_decay_ms:-1) > 40000 && $(dirty_kib "" "" -1) > 40000))
    (($(dirty_kib strategy=memory dirty_decay_ms:-1) < 4096))
}

@test "every arena that narenas asks for can be named" {
    passes "" MALLOC_CONF=narenas:100 "$HELPER" automatic_arenas 100
}

@test "TCALLOC_OPTIONS wins over MALLOC_CONF, and that over the program's malloc_conf" {
    compile 'const char *malloc_conf = "thp:never,tcache:false,narenas:1,abort:true";
        int main(void) { return 0; }' -o program -rdynamic
    PROGRAM=./program OPTIONS=cache_budget=1k gives thp:always \
        huge_pages=1 cache_budget=1024 arenas=1
    says '^  ignored in malloc_conf: abort:true$'
}

@test "help lists what was ignored" {
    gives metadata_thp:auto,,narenas:1,muzzy_decay_ms:0,muzzy_decay_ms:5,
    equal "$(grep ignored <<<"$stderr" | xargs)" \
        "ignored in MALLOC_CONF: metadata_thp:auto ignored in MALLOC_CONF: muzzy_decay_ms:5"
}

@test "one line names the items that would have had an effect" {
    succeeds "" MALLOC_CONF=stats_interval:30,narenas:1,abort_conf:true,prof_gdump:true true
    equal "$stderr" "tcalloc: MALLOC_CONF: no effect here: stats_interval:30, prof_gdump:true"
    passes "" MALLOC_CONF=stats_interval:30,stats_interval:-1,retain:true,prof_accum:true true
    passes "log=$PWD/log" MALLOC_CONF=prof_leak:true true
    grep -q prof_leak log
}

@test "every setting that jemalloc lists is known, and its default draws no message" {
    library_or_skip libjemalloc.so.2
    defaults=$(on_real MALLOC_CONF=stats_print:true true 2>&1 |
        sed -nE 's/"//g; s/^  opt\.(\w+): ([^ ]*).*/\1:\2/p' | grep -v ^stats_print: | paste -sd,)
    [[ $defaults == *lg_prof_interval:-1* ]]
    passes "" MALLOC_CONF="abort_conf:true,$defaults" true
}

@test "abort_conf aborts on the items that jemalloc refuses, wherever it stands" {
    for item in bogus:1 narenas:many narenas:0 narenas lg_prof_interval:soon metadata_thp:maybe \
        prof_gdump:1; do
        aborts "" MALLOC_CONF="abort_conf:true,$item" true
        says "^tcalloc: MALLOC_CONF: .*'$item'"
        says abort_conf
        aborts "" MALLOC_CONF="$item,abort_conf:true" true
        succeeds "" MALLOC_CONF="abort_conf:true,$item,abort_conf:false" true
    done
    succeeds "" MALLOC_CONF=abort_conf:true,experimental_anything:1 true
}

# shellcheck disable=SC2016 # the program's shell expands it
@test "a libjemalloc that is still linked does not act on the settings again" {
    library_or_skip libjemalloc.so.2
    compile '#include <stdlib.h>
        int main(void) { return system("ls /proc/$PPID/task >threads"); }' -o program \
        -Wl,--no-as-needed "$REAL"
    passes "" MALLOC_CONF=background_thread:true ./program
    equal "$(wc -l <threads)" 2
    compile 'const char *malloc_conf = "stats_print:true"; int main(void) { return 0; }' \
        -o program -Wl,--no-as-needed "$REAL"
    succeeds "" ./program
    equal "$(grep -c '^  live ' <<<"$stderr")" 1
}

@test "a bad item gets a message, and the rest still apply" {
    for item in narenas:many narenas:-1 tcache:maybe dirty_decay_ms:-2 narenas: narenas \
        "prof_prefix:$(printf %01100d 0)"; do
        gives "narenas:1,$item,thp:never" arenas=1 huge_pages=0 'cache_budget=[1-9][0-9]*'
        says "^tcalloc: MALLOC_CONF: .*'${item:0:20}"
    done
}
