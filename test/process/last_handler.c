/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A library that starts before libtcalloc, so that its fork handler runs after ours. */
#include <pthread.h>
#include <stdlib.h>

/* What the program wants done there. */
void (*volatile in_last_handler)(void);

static void before_fork(void)
{
    if (in_last_handler)
        in_last_handler();
}

__attribute__((constructor)) static void register_handler(void)
{
    if (pthread_atfork(before_fork, NULL, NULL) != 0)
        abort();
}
