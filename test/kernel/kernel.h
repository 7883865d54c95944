/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A stand-in for the kernel's memory calls, installed before the allocator's first one.
 * The variable MACHINE names what it emulates; kernel.c has the list. Any call with an address
 * or a size that is not a multiple of the emulated page fails the test.
 */
#ifndef TEST_KERNEL_KERNEL_H
#define TEST_KERNEL_KERNEL_H

#include <stddef.h>

enum kernel_call { CALL_MAP, CALL_UNMAP, CALL_REMAP, CALL_ADVISE, CALL_MOVE, CALL_KINDS };

/* What becomes of the range that a refused move was to replace. */
enum aftermath {
    TARGET_STAYS,
    TARGET_IS_UNMAPPED,
    TARGET_GOES_TO_A_STRANGER,
    /* From Linux 6.17, a move of several mappings can fail after the first. */
    HALF_MOVES_AND_ITS_HOLE_GOES_TO_A_STRANGER,
    AFTERMATHS
};

/* Refuses `count` calls, starting with the n-th from now. The next call is the 0th. */
void kernel_refuse(size_t n, size_t count);
size_t kernel_refusals(void);
void kernel_set_aftermath(enum aftermath chosen);
/* Fails if the range that went to a stranger has been unmapped, purged or written. */
void kernel_check_stranger(void);
size_t kernel_calls(enum kernel_call kind);

/* Has a function see each madvise before it is made. */
typedef void advice_watcher(const char *start, size_t size, int advice);
void kernel_watch_advice(advice_watcher *watcher);

#endif
