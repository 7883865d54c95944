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
 * fail with NULL and ENOMEM.
 */
typedef int (*tcalloc_limit_handler)(size_t size);

/* Installs `handler` (NULL for none) and returns the previous one. */
tcalloc_limit_handler tcalloc_set_limit_handler(tcalloc_limit_handler handler);

/*
 * Checks the heap's invariants and, in debug mode, the patterns of freed
 * blocks. Damage is reported on stderr and aborts the program.
 */
void tcalloc_check_heap(void);

#ifdef __cplusplus
}
#endif

#endif
