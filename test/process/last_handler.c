/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A library that starts before libtcalloc, so that its handlers are the last to run before a fork
 * and the first in the child.
 */
#include <pthread.h>
#include <stdlib.h>

/* What the program wants done there. */
void (*volatile in_last_handler)(void);
void (*volatile in_first_child_handler)(void);

static void before_fork(void)
{
    if (in_last_handler)
        in_last_handler();
}

static void in_child(void)
{
    if (in_first_child_handler)
        in_first_child_handler();
}

__attribute__((constructor)) static void register_handler(void)
{
    if (pthread_atfork(before_fork, NULL, in_child) != 0)
        abort();
}
