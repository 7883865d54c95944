/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A server that leaks, stays busy in malloc, and has no handler for the signal that stops it. */
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void *volatile last;

static void serve(void)
{
    for (int i = 0; i < 10; i++)
        last = malloc(10);
    kill(getpid(), SIGTERM);
    for (;;) {
        last = malloc(100000);
        free(last);
    }
}

/* The worker is stopped first. */
int main(void)
{
    if (fork() != 0)
        wait(NULL);
    serve();
}
