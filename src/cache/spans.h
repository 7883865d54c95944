/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Finding the bin for a span. Beyond the classes, one span is kept while its thread asks for that
 * size again and again.
 *
 * These bins hold records and not blocks, so a cached span is known to be free whatever the program
 * writes to it, and none of its pages is touched.
 */
#ifndef TC_CACHE_SPANS_H
#define TC_CACHE_SPANS_H

#include "cache/cache.h"

/* The bin for a request, which may be empty: its class's, or one up to a quarter larger. */
TC_INLINE struct tc_bin *tc_span_bin_for_request(struct tc_bins *bins, size_t size)
{
    if (tc_unlikely(size > TC_CACHED_MAX))
        return &bins->of[bins->repeated - size < TC_PAGE ? TC_REPEATED_BIN : TC_NO_BIN];
    size_t cls = tc_medium_class_of(size);
    struct tc_bin *bin = &bins->of[cls];
    /* Small spans are numerous, so their waste counts for most. */
    for (size_t reach = tc_min((cls - TC_CLASSES + 1) >> TC_CLASS_BITS, TC_SPAN_REACH);
         tc_unlikely(!tc_load_plain(&bin->head)) && reach; reach--)
        bin++;
    return bin;
}

/* The number of the bin that a span of this usable size could go in. */
TC_INLINE size_t tc_span_bin_for_size(size_t usable)
{
    if (usable > TC_CACHED_MAX)
        return TC_REPEATED_BIN;
    size_t cls = tc_medium_class_of(usable);
    return tc_class_size(cls) == usable ? cls : TC_NO_BIN;
}

/* Each thread has its own repeated size. */
TC_INLINE bool tc_span_bin_takes(const struct tc_bins *bins, size_t bin, const struct tc_span *span)
{
    return tc_likely(bin < TC_ALL_CLASSES) || tc_span_usable(span) == bins->repeated;
}

#endif
