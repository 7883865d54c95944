/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The switch in front of the fast paths. */
#include "heap/fast.h"

size_t tc_fast_limit TC_LINE_ALIGNED;

TC_SLOW bool tc_fast_push_called(const struct tc_slab_entry *entry, void *p)
{
    return tc_fast_push(entry, p);
}
