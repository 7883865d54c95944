/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Before any constructor has run and before the first malloc, registers so many handlers and
 * keys that the C library allocates for them, under its own locks, and for ours too.
 * The argument, "atexit", "atfork" or "keys", says which kind makes that first malloc.
 */
#include <unistd.h>

#include "support/blocks.h"
#include "support/process.h"

enum { HANDLERS = 100, KEYS = 40 };

static pthread_key_t keys[KEYS];
static void *first_block;
static int handler_calls;

static void allocate(void)
{
    free(filled_block(100, 1));
    free(filled_block(100 * KIB, 1));
    handler_calls++;
}

static void *use_keys(void *unused)
{
    for (int i = KEYS - 1; i >= 0; i--) {
        CHECK(pthread_setspecific(keys[i], NULL) == 0);
        CHECK(pthread_setspecific(keys[i], filled_block(64, 1)) == 0);
    }
    return unused;
}

static void register_everything(int argc, char **argv)
{
    CHECK(argc == 2);
    for (int i = 0; i < KEYS; i++)
        CHECK(pthread_key_create(&keys[i], free) == 0);
    if (strcmp(argv[1], "keys") == 0) {
        CHECK(pthread_setspecific(keys[KEYS - 1], keys) == 0);
        CHECK(pthread_setspecific(keys[KEYS - 1], NULL) == 0);
    }
    for (int i = 0; i < 2 * HANDLERS; i++) {
        if ((i < HANDLERS) == (strcmp(argv[1], "atexit") == 0))
            CHECK(atexit(allocate) == 0);
        else
            CHECK(pthread_atfork(allocate, allocate, allocate) == 0);
    }
    first_block = filled_block(200, 7);
}

__attribute__((used, section(".preinit_array"))) static void (*const run_first)(int, char **) =
    register_everything;

int main(void)
{
    CHECK(is_filled(first_block, 200, 7));
    free(first_block);
    run_threads(4, use_keys);

    pid_t child = fork_child();
    CHECK(handler_calls == 2 * HANDLERS);
    run_threads(4, use_keys);
    if (child != 0)
        await_child(child);
    return 0;
}
