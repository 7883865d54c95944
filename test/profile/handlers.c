/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Programs with their own use for SIGSEGV. */
#include "profile/api.h"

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
