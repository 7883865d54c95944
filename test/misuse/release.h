/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Every call that gives up a block, by name. The misuse scenarios take "SIZE CALL". */
#ifndef TEST_MISUSE_RELEASE_H
#define TEST_MISUSE_RELEASE_H

#include "support/scenario.h"

/* A block of SIZE bytes, fit for any CALL, with a live neighbour on either side. */
void *victim(char **arguments);

/* Prints `pointer` on stdout and passes it to CALL, which should abort. */
__attribute__((noreturn)) void release_badly(char **arguments, void *pointer, size_t claimed_size);

/* The same, with SIZE as the size. */
__attribute__((noreturn)) void release(char **arguments, void *pointer);

#endif
