/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* tcalloc_should_move and tcalloc_packed_copy. */
#include "block/moving.h"

#include "api/startup.h"
#include "block/calls.h"

#include <string.h>

static bool find(enum tc_call call, const void *p, struct tc_block *block)
{
    tc_started_cache();
    return p && tc_block_expect(call, (void *)p, block);
}

TC_EXPORT int tcalloc_should_move(const void *p)
{
    struct tc_block block;
    return find(TC_CALL_SHOULD_MOVE, p, &block) && tc_block_should_move(&block);
}

TC_EXPORT void *tcalloc_packed_copy(const void *p)
{
    struct tc_block block;
    void *place = find(TC_CALL_PACKED_COPY, p, &block) ? tc_block_packed_place(&block) : NULL;
    return place ? memcpy(place, p, block.size) : NULL;
}
