/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Faults whose reports must name the right functions, through awkward frames. */
#include <alloca.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "debug/catch.h"

#define FRAME __attribute__((noinline)) static

static char *victim;

FRAME void make_victim(void)
{
    victim = malloc(40);
}

FRAME void variable_frame(size_t size)
{
    opaque(alloca(size));
    make_victim();
}

FRAME void realigned_frame(size_t size)
{
    _Alignas(256) char aligned[256];

    opaque(aligned);
    opaque(alloca(size));
    variable_frame(size);
}

FRAME void on_signal(int number)
{
    variable_frame(opaque_size((size_t)number));
}

#if defined(__x86_64__)
/* Where a handler returns to, as a runtime with no C library writes it: with no unwind table. */
void bare_restorer(void);
__asm__(".pushsection .text\nnop\n.globl bare_restorer\n.hidden bare_restorer\n"
        "bare_restorer:\nmovq $15, %rax\nsyscall\n.popsection");

static void raise_with_bare_restorer(void)
{
    const unsigned long has_restorer = 0x04000000;
    const struct {
        void (*handler)(int);
        unsigned long flags;
        void (*restorer)(void);
        uint64_t mask;
    } action = {on_signal, has_restorer, bare_restorer, 0};

    CHECK(syscall(SYS_rt_sigaction, SIGUSR1, &action, NULL, sizeof action.mask) == 0);
    CHECK(raise(SIGUSR1) == 0);
}
#else
#define raise_with_bare_restorer() skip_test("only x86-64 has restorers")
#endif

FRAME void *drop_victim(void *unused)
{
    free(victim);
    return unused;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
FRAME void descend(size_t levels)
{
    if (levels)
        descend(opaque_size(levels - 1));
    else
        make_victim();
    opaque(victim);
}

/* Argument: the kind of frame. The first rounds teach the walk other frame sizes. */
SCENARIO(stale_write)
{
    struct sigaction action = {.sa_handler = on_signal};

    for (size_t size = 3000; size > 0; size -= 1000) {
        if (strcmp(arguments[0], "variable") == 0)
            variable_frame(opaque_size(size));
        else if (strcmp(arguments[0], "realigned") == 0)
            realigned_frame(opaque_size(size));
        else if (strcmp(arguments[0], "deep") == 0)
            descend(100);
        else if (strcmp(arguments[0], "bare_restorer") == 0)
            raise_with_bare_restorer();
        else
            CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0);
    }
    run_in_thread(drop_victim, NULL);
    memcpy(victim + 5, "\x1b[2J", opaque_size(4));
    tcalloc_check_heap();
}

FRAME void *overflow(void *unused)
{
    char *block = opaque(malloc(10));

    block[10] = 0;
    free(opaque(block));
    return unused;
}

static void *overflow_while_cancelled(void *unused)
{
    pthread_cancel(pthread_self());
    return overflow(unused);
}

SCENARIO(fault_in_cancelled_thread)
{
    run_in_thread(overflow_while_cancelled, NULL);
}

/* The pages below the stack are closed, so that a large frame cannot skip over its guard. */
SCENARIO(fault_on_small_stack)
{
    pthread_attr_t attributes;
    pthread_t thread;

    CHECK(pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstacksize(&attributes, 128 * KIB) == 0);
    CHECK(pthread_attr_setguardsize(&attributes, MIB) == 0);
    CHECK(pthread_create(&thread, &attributes, overflow, NULL) == 0);
    join_thread(thread);
}

/* Prints the first free descriptor, or checks it against the argument. */
SCENARIO(opens_lowest_descriptor)
{
    free(opaque(malloc(1)));
    int descriptor = dup(0);

    if (arguments[0])
        CHECK((size_t)descriptor == parse_number(arguments[0]));
    else
        printf("%d\n", descriptor);
}
