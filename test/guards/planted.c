/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A Redis module that reads a block after freeing it. It needs none of Redis's functions. */
#include <stdlib.h>

int RedisModule_OnLoad(void *context, void *arguments, int count);

static volatile char *volatile session;

__attribute__((noinline)) static void open_session(void)
{
    session = malloc(200);
}

__attribute__((noinline)) static void close_session(void)
{
    free((void *)session);
}

__attribute__((noinline)) static void use_session(void)
{
    (void)session[100]; /* NOLINT(clang-analyzer-unix.Malloc): the planted error */
}

/* It refuses to be loaded, after which a server that has survived goes on as before. */
int RedisModule_OnLoad(void *context, void *arguments, int count)
{
    (void)context;
    (void)arguments;
    (void)count;
    open_session();
    close_session();
    use_session();
    return 1;
}
