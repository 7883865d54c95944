#!/usr/bin/env bats
# tcalloc --pid, where it gives an order.
# shellcheck disable=SC2154,SC2030,SC2031,SC2034 # `run` sets $stderr; common.bash reads the settings
load common

# start_working [OPTIONS]: a thousand small calls a second, all of which the cache can serve.
start_working() {
    use_library checked
    start "${1-}"
    ask work 1000 48
}

limit_is() {
    look --stats=json
    shows "\"limit\":$1,"
}

# await_order COMMAND: until the command with that process id has posted its order.
await_order() {
    until grep -q '^syscw: 3' "/proc/$1/io"; do sleep 0.01; done
}

@test "light work, busy work, large blocks and the purge thread all pick an order up" {
    for work in "10000 48" "0 48" "0 100000" "0 $((40 << 20))"; do
        start
        ask work "${work% *}" "${work#* }"
        order 0 --set=limit=1g
        limit_is $((1 << 30))
    done
    start purge_thread,strategy=memory
    order 0 --set=limit=2g
    limit_is $((2 << 30))
}

@test "--trim gives memory back, and says how much" {
    start_working strategy=speed
    ask keep 100000 100
    ask drop
    look --stats=json
    dirty=$(figure 's["dirty"]')
    ((dirty > 5000000))
    order 0 --trim
    shows "^process $PID gave back [0-9]{7,} bytes$"
    look --stats=json
    equal "$(figure 's["dirty"]')" 0
}

@test "--dump needs --profile, and prints each file's name" {
    start_working
    order 125 --dump
    says 'has no heap profile; start one with --profile'
    order 125 --profile=missing/p
    says "cannot write profiles to $PWD/missing/p: No such file"
    mkdir ours
    cd ours
    order 0 --profile
    ask keep $((1 << 20)) 3
    for number in 0 1; do
        order 0 --dump
        equal "$output" "$PWD/tcalloc.$PID.$number.heap"
    done
    grep -q '^3: 3145728 ' "$output"
    cd "$BATS_TEST_TMPDIR"
    rm -r ours
    order 125 --dump
    says 'cannot write the heap profile .*/ours/tcalloc.PID.N.heap: No such file'
    equal "$(<messages)" ""
}

@test "paths are right after the main thread has ended" {
    start_working
    ask retire
    until grep -q '^State:.Z' "/proc/$PID/status"; do sleep 0.01; done
    mkdir ours
    cd ours
    order 0 --profile
    order 0 --dump
    equal "$output" "$PWD/tcalloc.$PID.0.heap"
}

@test "--leaks needs debug mode, and brings the report back" {
    start_working
    order 125 --leaks
    says 'has not been in debug mode'
    order 0 --set=debug=1
    order 0 --leaks
    shows 'has lost no block'
    ask lose 777
    order 1 --leaks
    shows '^tcalloc: leak: 777 bytes in 1 block'
    shows '#0 +\(anonymous namespace\)::remember'
    ask handler
    order 1 --leaks
    shows 'has lost 1 block.*; the report went to its own handler'
    equal "$(<messages)" ""
}

@test "the purge thread can check for leaks and end itself, and still ends with the program" {
    use_library checked
    start debug,purge_thread,strategy=memory
    ask lose 777
    order 1 --leaks
    shows '777 bytes in 1 block'
    ask retire
    wait "$PID"
    start purge_thread,strategy=memory
    order 0 --set=purge_thread=0
    until grep -q '^Threads:.1$' "/proc/$PID/status"; do sleep 0.01; done
}

@test "a bad setting is refused with the library's reason" {
    start_working limit=1g
    order 125 --set=limit=much
    says "refused the setting: bad value 'much' for limit"
    order 125 --set=limt=1g
    says "refused the setting: .*limt"
    order 125 --set=log=file
    says 'log cannot change while the program runs'
    order 125 --set="limit=$(printf %02000d 1)"
    says 'an order takes at most'
    limit_is $((1 << 30))
    equal "$(<messages)" ""
}

@test "an order that an idle process does not pick up is withdrawn, and never obeyed" {
    start limit=1g
    exits 125 --pid="$PID" --wait=0.05 --set=limit=2g
    says 'has not picked the order up in 0.05 s.*The order is withdrawn'
    ask keep $((1 << 20)) 10
    limit_is $((1 << 30))
    ask work 1000 48
    order 0 --set=limit=3g
    limit_is $((3 << 30))
}

@test "so is the order of a command that is interrupted" {
    start limit=1g
    "$TCALLOC" --pid="$PID" --wait="$TIME_LIMIT" --set=limit=2g 2>said 3>&- &
    await_order $!
    kill $!
    wait $! || equal $? 125
    grep -q 'the order is withdrawn' said
    ask keep $((1 << 20)) 10
    limit_is $((1 << 30))
}

@test "a signal that the command was told to ignore does not interrupt it" {
    start
    nohup "$TCALLOC" --pid="$PID" --wait="$TIME_LIMIT" --trim >said 2>&1 3>&- &
    await_order $!
    (($(sed -n 's/^SigIgn:./0x/p' /proc/$!/status) & 1))
    kill -HUP $!
    ask keep $((1 << 20)) 1
    wait $!
}

@test "an order is obeyed if and only if the command says so, however close the race" {
    start limit=99g
    ask work 100 $((1 << 20))
    obeyed=99
    for round in {1..20}; do
        run "$TCALLOC" --pid="$PID" --wait=0.000001 --set=limit="${round}g"
        if ((status == 0)); then obeyed=$round; else shows 'The order is withdrawn'; fi
        ask keep $((1 << 20)) 1
        limit_is $((obeyed << 30))
    done
}

@test "a forked child does not obey its parent's order" {
    start
    "$TCALLOC" --pid="$PID" --wait="$TIME_LIMIT" --set=debug=1 3>&- &
    command=$!
    await_order $command
    for skip_handlers in 0 1; do
        ask fork $skip_handlers
        equal "$REPLY" 0x0
    done
    ask keep $((1 << 20)) 1
    wait $command
    ask fork
    equal "$REPLY" 0x1
}

@test "no order is obeyed in a call from the dynamic linker" {
    make_plugin
    # The second has the library linked in, and nothing has made its unwinder ready.
    for options in debug cache_budget=0; do
        [[ $options == debug ]] || link_server -pie
        start $options,limit=1g
        "$TCALLOC" --pid="$PID" --wait="$TIME_LIMIT" --set=limit=2g 3>&- &
        command=$!
        await_order $command
        ask load
        limit_is $((1 << 30))
        ask keep $((1 << 20)) 1
        wait $command
        limit_is $((2 << 30))
    done
}

@test "--leaks does not hold up a thread that dlopen is waiting for" {
    make_plugin '#include <pthread.h>
        static void *work(void *p) { for (int i = 0; i < 9; i++) p = realloc(p, 9); return p; }
        void *kept;
        __attribute__((constructor)) static void on_load(void) {
            pthread_t thread;
            pthread_create(&thread, NULL, work, NULL);
            pthread_join(thread, &kept);
        }'
    use_library checked
    start debug
    ask lose 777
    # The plugin's thread gets this one's stack, where a stale pointer may hide its block.
    ask lose 1
    "$TCALLOC" --pid="$PID" --wait="$TIME_LIMIT" --leaks >report 3>&- &
    command=$!
    await_order $command
    ask load
    wait $command || equal $? 1
    grep -qE 'leak: 77[78] bytes' report
}

@test "every order is obeyed under a lock that a callback of dl_iterate_phdr waits for" {
    make_plugin '#include <pthread.h>
        #include <unistd.h>
        int dl_iterate_phdr(int (*callback)(void), void *data);
        static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
        static volatile int waiting;
        static int wait_for_lock(void) { waiting = 1; return pthread_mutex_lock(&lock); }
        static void *iterate(void *p) { dl_iterate_phdr(wait_for_lock, p); return p; }
        static void *work(void *p) { for (;; usleep(1000)) free(malloc(100000)); }
        void *plugin_make(long n) {
            pthread_t thread;
            pthread_mutex_lock(&lock);
            pthread_create(&thread, NULL, iterate, NULL);
            while (!waiting) usleep(1000);
            pthread_create(&thread, NULL, work, NULL);
            return NULL;
        }'
    TIME_LIMIT=30
    for each in --set=guard=20 --set=purge_thread=1 --trim --profile --set=debug=1; do
        start
        ask plugin
        order 0 $each
        ask keep 100000 100
        [[ $each != --profile ]] || order 0 --dump
    done
    ask lose 777
    order 1 --leaks
    shows 'leak: 777 bytes'
    shows 'names are missing'
}

@test "a process that the dynamic linker was run for takes orders, and has its frames named" {
    linker=$(readelf --wide --segments "$SERVER" | sed -n 's/.*interpreter: \(.*\)]/\1/p')
    printf '#!/bin/sh\nexec %s --preload %s %s\n' "$linker" "$LIBRARY" "$SERVER" >by_linker
    chmod +x by_linker
    SERVER=./by_linker LIBRARY=
    start debug
    ask work 1000 48
    ask keep 777 1
    look --block="$REPLY"
    shows 'remember.*server.cc'
    ask lose 777
    order 1 --leaks
    shows 'remember.*server.cc'
}

@test "nor is a leak hidden by what an ended thread left on its stack" {
    make_plugin '#include <pthread.h>
        static void *lose(void *unused) {
            void *volatile copies[1024];
            copies[0] = malloc(777);
            for (int i = 1; i < 1024; i++) copies[i] = copies[0];
            return unused;
        }
        void *plugin_make(long n) {
            pthread_t thread;
            pthread_create(&thread, NULL, lose, NULL);
            pthread_join(thread, NULL);
            return NULL;
        }'
    start_working debug
    ask plugin
    order 1 --leaks
    shows 'leak: 777 bytes in 1 block'
}

@test "--leaks in a forked child leaves the stacks of the parent's other threads alone" {
    make_plugin '#include <pthread.h>
        #include <sys/wait.h>
        #include <unistd.h>
        static pthread_barrier_t holding;
        static void *hold(void *unused) {
            void *volatile block = malloc(555);
            pthread_barrier_wait(&holding);
            for (;;) pause();
        }
        void *plugin_make(long n) {
            pthread_t thread;
            pthread_barrier_init(&holding, NULL, 2);
            pthread_create(&thread, NULL, hold, NULL);
            pthread_barrier_wait(&holding);
            if (fork()) _exit(wait(NULL) < 0);
            return (void *)(long)getpid();
        }'
    start debug
    ask plugin
    child=$((REPLY))
    # The block is lost if the holder's stack is overwritten. Twice, to reuse a stack of ours.
    for _ in 1 2; do
        "$TCALLOC" --pid="$child" --wait="$TIME_LIMIT" --leaks >report 3>&- &
        command=$!
        await_order $command
        ask keep $((1 << 20)) 1
        wait $command || fail "$(<report)"
    done
}

@test "a child's lost caches are read from outside, and --trim empties them" {
    make_plugin '#include <sys/wait.h>
        #include <unistd.h>
        void *plugin_make(long n) {
            if (fork()) _exit(wait(NULL) < 0);
            return (void *)(long)getpid();
        }'
    start
    for _ in 1 2; do
        ask sleeper 1
        ask plugin
    done
    child=$((REPLY))
    exits 0 --pid="$child" --stats=json
    equal "$(figure 's["threads"]')" 1
    before=$(figure 's["cached"]')
    "$TCALLOC" --pid="$child" --wait="$TIME_LIMIT" --trim >report 3>&- &
    command=$!
    await_order $command
    ask keep $((1 << 20)) 1
    wait $command
    exits 0 --pid="$child" --stats=json
    equal "$(figure "s['cached'] < $before / 4")" True
}

@test "a fault during an order is reported in the log, since no answer will come" {
    make_plugin 'void *tcalloc_set_report_handler(int (*handler)(void *));
        static int misbehave(void *not_a_block) {
            tcalloc_set_report_handler(NULL);
            free(not_a_block);
            return 0;
        }
        void *plugin_make(long n) { return tcalloc_set_report_handler(misbehave); }'
    start_working debug
    ask plugin
    ask lose 777
    order 125 --leaks
    says 'has ended$'
    grep -q '^tcalloc: free()' messages
}

@test "commands at once each get their own answer" {
    start_working
    commands=()
    for i in {1..12}; do
        "$TCALLOC" --pid="$PID" --wait="$TIME_LIMIT" --set="name_$i=1" 2>"said.$i" 3>&- &
        commands+=($!)
    done
    for i in {1..12}; do
        wait "${commands[i - 1]}" || equal $? 125
        equal "$(grep -o 'name_[0-9]*' "said.$i")" "name_$i"
    done
}

@test "a process that ends is not waited for" {
    start
    "$TCALLOC" --pid="$PID" --wait="$TIME_LIMIT" --trim 2>said 3>&- &
    command=$!
    await_order $command
    stop
    wait $command || equal $? 125
    grep -q 'has ended$' said
}

@test "a setuid program obeys no orders, but root can read it" {
    needs_root
    $TEST_CXX -pthread -o setuid "$BIN/inspect/server.o" -Wl,--no-as-needed "$SHIPPED" \
        -Wl,-rpath,"${SHIPPED%/*}"
    # Set-group-id counts alike, and leaves it the right to read the build directory.
    chgrp 65534 setuid
    chmod g+s setuid
    SERVER=./setuid LIBRARY=
    start
    grep -qP '^Gid:\t0\t65534' "/proc/$PID/status" || skip "this file system ignores setuid"
    order 125 --trim
    says 'obeys no orders: it is setuid'
    look --stats
}
