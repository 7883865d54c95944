/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The benchmark's versions of free and realloc, each of which lacks one mechanism. No release has
 * them. */
#ifndef TC_API_VARIANTS_H
#define TC_API_VARIANTS_H

#include "heap/exchange.h"

#ifdef TC_VARIANT_FREE_CALLS
static TC_SLOW __attribute__((unused)) bool tc_called_push(const struct tc_slab_entry *entry,
                                                           void *p)
{
    return tc_fast_push(entry, p);
}

TC_INLINE bool tc_variant_free(void *p)
{
    const struct tc_slab_entry *entry = tc_first_map_entry(p);
    return tc_likely(tc_fast_is_block(entry, p)) && tc_called_push(entry, p);
}
#define tc_fast_free tc_variant_free
#endif

#ifdef TC_VARIANT_NO_CHECKS
TC_INLINE bool tc_variant_free(void *p)
{
    const struct tc_slab_entry *entry = tc_first_map_entry(p);
    struct tc_bin *bin = tc_bin_at(tc_thread_bins, entry->code);
    void **top = bin->top;
    if (tc_unlikely(!tc_entry_covers(entry, p) || !entry->inverse || top >= bin->end))
        return false;
    tc_bin_push(bin, top, p);
    return true;
}
#define tc_fast_free tc_variant_free
#endif

/* realloc then finds no block by itself. */
#ifdef TC_VARIANT_GENERAL_REALLOC
#define tc_fast_is_live(entry, p) false
#define tc_live_size_by_slab(entry, p) ((void)(entry), (size_t)0)
#define tc_heap_span_suits(span, size) false
#endif

#endif
