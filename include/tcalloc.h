/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What libtcalloc offers beyond <stdlib.h> and <malloc.h>.
 *
 * Any thread may call any of these at any time, except from a signal handler.
 */
#ifndef TCALLOC_H
#define TCALLOC_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The library's version, as "MAJOR.MINOR.PATCH". */
const char *tcalloc_version(void);

/*
 * Gives the calling thread's cached blocks back to the heap. Worth calling
 * before a long sleep; the cache fills again by itself.
 */
void tcalloc_thread_flush(void);

/*
 * Called, with no lock held, when a request of `size` bytes would pass
 * `limit=SIZE` even after a purge. It may allocate and free. Return non-zero
 * after freeing something to have the request tried again, or zero to let it
 * fail with NULL and ENOMEM. Compilers assume that malloc runs none of the
 * program's code, so make the variables that it changes volatile or atomic.
 */
typedef int (*tcalloc_limit_handler)(size_t size);

/* Installs `handler` (NULL for none) and returns the previous one. */
tcalloc_limit_handler tcalloc_set_limit_handler(tcalloc_limit_handler handler);

/*
 * Checks the heap's invariants and, in debug mode, the red zones and the fill
 * of freed blocks. Damage is reported, and aborts the program.
 */
void tcalloc_check_heap(void);

/*
 * Turns debug mode on for the whole process, until the matching end. Calls nest.
 * A block that was allocated meanwhile is checked for the rest of its life.
 */
void tcalloc_debug_begin(void);
void tcalloc_debug_end(void);

/*
 * Reports the blocks from debug mode that nothing points to, and returns how many.
 * If it cannot check, as when debug mode has never been on, it says why and returns
 * (size_t)-1. Other threads stand still meanwhile, and a sleep may end with EINTR.
 */
size_t tcalloc_check_leaks(void);

/*
 * Keeps the block that `p` points into, and all that it leads to, out of leak reports
 * until it is freed or resized. Returns zero if that is no live block from debug mode.
 */
int tcalloc_expect_leak(const void *p);

enum tcalloc_fault {
    TCALLOC_WRITE_AFTER_FREE = 1,
    TCALLOC_OVERFLOW,
    TCALLOC_UNDERFLOW,
    TCALLOC_DOUBLE_FREE,
    TCALLOC_INVALID_POINTER,
    TCALLOC_INVALID_SIZE,
    TCALLOC_MISMATCH,
    TCALLOC_LEAK
};

/* Later releases may add fields at the end. What is unknown is zero. */
struct tcalloc_report {
    enum tcalloc_fault fault;
    const char *text; /* the whole report; it lasts until the handler returns */
    const void *block;
    size_t size; /* of the block, or of all the lost blocks */
    size_t serial;
    ptrdiff_t offset; /* in the block, of the first changed byte or of the bad pointer */
};

/*
 * Gets debug mode's reports in place of stderr or the log, with no lock held. It
 * may allocate. Return zero to abort the program, or non-zero to carry on: damage
 * is then repaired, and a call with a bad pointer does nothing. Leaks never abort.
 */
typedef int (*tcalloc_report_handler)(const struct tcalloc_report *report);

/* Installs `handler` (NULL for none) and returns the previous one. */
tcalloc_report_handler tcalloc_set_report_handler(tcalloc_report_handler handler);

#ifdef __cplusplus
}
#endif

#endif
