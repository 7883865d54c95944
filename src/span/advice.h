/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A program may give the kernel advice on a large block, such as MADV_DONTFORK, and then just free
 * it. With glibc that does no harm, if the block had a mapping of its own. Our pages go on to other
 * blocks, so the advice is reset first.
 *
 * That takes several system calls, so it is done only where glibc would have unmapped the block.
 * glibc maps blocks from 128 KiB, and stops for the sizes that it has seen freed, up to 32 MiB.
 */
#ifndef TC_SPAN_ADVICE_H
#define TC_SPAN_ADVICE_H

#include "span/span.h"

extern TC_HIDDEN size_t tc_least_mapped_by_glibc;

/* For a block that is being handed out or resized. Returns whether glibc would have mapped it. */
TC_INLINE bool tc_advice_expect(struct tc_span *span, size_t requested)
{
    if (tc_likely(requested < tc_load(&tc_least_mapped_by_glibc)))
        return false;
    tc_store(&span->may_have_advice, true);
    return true;
}

/*
 * Resets the advice on a block's span from this offset on, before that part is freed. False if
 * pages are missing there, as they are in a forked child after MADV_DONTFORK.
 */
bool tc_advice_reset(struct tc_span *span, size_t offset);

#endif
