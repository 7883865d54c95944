/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the Criterion tests of the ABI share. */
#ifndef TEST_ABI_SUITE_H
#define TEST_ABI_SUITE_H

#include <criterion/criterion.h>
#include <errno.h>

#include "config.h"
#include "support/allocator.h"
#include "support/blocks.h"
#include "support/process.h"

/* A suite whose every test leaves the heap whole. */
#define ABI_SUITE(name) TestSuite(name, .fini = check_heap, .timeout = 120)

#define assert_refused(call, error)                                                             \
    do {                                                                                        \
        errno = 0;                                                                              \
        void *refused_block = (call);                                                           \
        int refused_errno = errno;                                                              \
        cr_assert(!refused_block && refused_errno == (error), "%s gave %p and errno %d", #call, \
                  refused_block, refused_errno);                                                \
    } while (0)

/* Sizes that no heap can serve, among them those that wrap when rounded up. Ends with 0. */
static const size_t impossible_sizes[] = {SIZE_MAX,
                                          SIZE_MAX - 7,
                                          SIZE_MAX - 15,
                                          SIZE_MAX - 16,
                                          SIZE_MAX - 4095,
                                          SIZE_MAX - 65535,
                                          SIZE_MAX - 2 * MIB,
                                          (size_t)PTRDIFF_MAX + 1,
                                          (size_t)PTRDIFF_MAX + 17,
                                          PTRDIFF_MAX,
                                          ((size_t)1 << 60) + 16,
                                          ((size_t)1 << 48) + 16,
                                          0};

/* Each divides TOTAL, so that a chain of such blocks holds exactly that much. */
static const size_t one_size_per_tier[] = {64, 1024, 256 * KIB, 48 * MIB};
#define TOTAL (48 * MIB)

static inline void check_heap(void)
{
    tcalloc_check_heap();
}

#endif
