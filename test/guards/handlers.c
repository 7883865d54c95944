/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Programs with their own use for SIGSEGV. */
#include "profile/api.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

static struct sigaction previous;
static volatile sig_atomic_t repairs;
static char *volatile own_page;

/* As a runtime's does: it deals with its own faults, and passes the rest to its predecessor. */
static void repair_or_pass_on(int number, siginfo_t *info, void *context)
{
    if (info->si_addr == own_page && mprotect(own_page, page_size(), PROT_WRITE) == 0)
        repairs++;
    else if (previous.sa_flags & SA_SIGINFO)
        previous.sa_sigaction(number, info, context);
    else
        _exit(3);
}

static void install_handler(void)
{
    static char small_stack[16 * KIB];
    stack_t stack = {.ss_sp = small_stack, .ss_size = sizeof small_stack};
    struct sigaction action = {.sa_sigaction = repair_or_pass_on,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK};

    CHECK(sigaltstack(&stack, NULL) == 0 && sigaction(SIGSEGV, &action, &previous) == 0);
}

NAMED static void overflow(void)
{
    ((volatile char *)opaque(malloc(32)))[32] = 1;
}

/* none|first|later: when the handler is installed. own|wild|sent|overflow: what happens. */
SCENARIO(segv)
{
    const char *event = arguments[1];

    if (strcmp(arguments[0], "first") != 0)
        free(opaque(malloc(1)));
    if (strcmp(arguments[0], "none") != 0)
        install_handler();
    own_page = valloc(page_size());
    if (strcmp(event, "own") == 0) {
        CHECK(mprotect(own_page, page_size(), PROT_NONE) == 0);
        *(volatile char *)own_page = 1;
        CHECK(repairs == 1);
    } else if (strcmp(event, "wild") == 0) {
        *(volatile char *)opaque(NULL) = 1;
    } else if (strcmp(event, "sent") == 0) {
        raise(SIGSEGV);
    } else {
        overflow();
    }
}

static void say_and_pass_on(int number, siginfo_t *info, void *context)
{
    (void)!write(STDOUT_FILENO, "+", 1);
    if (previous.sa_flags & SA_SIGINFO)
        previous.sa_sigaction(number, info, context);
    else
        signal(number, SIG_DFL);
}

/* It takes our handler, which leads to its own, for a stranger's that it must pass faults to. */
SCENARIO(installs_again)
{
    struct sigaction action = {.sa_sigaction = say_and_pass_on, .sa_flags = SA_SIGINFO};
    struct sigaction found;

    for (int i = 0; i < 2; i++) {
        CHECK(sigaction(SIGSEGV, &action, &found) == 0);
        if (found.sa_sigaction != say_and_pass_on)
            previous = found;
        free(opaque(malloc(1)));
    }
    *(volatile char *)opaque(NULL) = 1;
}

static sigjmp_buf recovery;

static void recover(int number)
{
    siglongjmp(recovery, number);
}

/* A plain handler passes on one argument, and leaves anything in the others' registers. */
static void pass_on_plainly(int number)
{
    previous.sa_sigaction(number, (siginfo_t *)opaque_size(8), (void *)opaque_size(8));
}

/* NOLINTNEXTLINE(misc-no-recursion): faults at rising depths must not pass for a loop */
NAMED static void fault_ever_deeper(int levels)
{
    if (!sigsetjmp(recovery, true))
        *(volatile char *)opaque(NULL) = 1;
    if (levels)
        fault_ever_deeper(levels - 1);
}

SCENARIO(plain_chain)
{
    signal(SIGSEGV, recover);
    free(opaque(malloc(1)));
    previous.sa_handler = signal(SIGSEGV, pass_on_plainly);
    fault_ever_deeper(20);
    free(opaque(malloc(1)));
    fault_ever_deeper(20);
}

static void *allocate_for_ever(void *unused)
{
    for (;;)
        free(opaque(malloc(5000)));
    return unused;
}

SCENARIO(overflow_among_threads)
{
    for (int i = 0; i < 3; i++)
        start_thread(allocate_for_ever, NULL);
    usleep(2000);
    overflow();
}
