/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A slice of upkeep: as much as one call may do. What is left waits for the next. */
#ifndef TC_SYS_SLICE_H
#define TC_SYS_SLICE_H

#include "base/tuning.h"
#include "sys/clock.h"

struct tc_slice {
    uint64_t end_us;
    size_t own_bytes; /* what the call itself has freed or taken: it may give back as much */
};

#define TC_ENDLESS_SLICE ((struct tc_slice){UINT64_MAX, SIZE_MAX})

TC_INLINE struct tc_slice tc_slice_begin(size_t own_bytes)
{
    return (struct tc_slice){tc_clock_us() + TC_SLICE_US, own_bytes};
}

TC_INLINE void tc_slice_gave_back(struct tc_slice *slice, size_t bytes)
{
    slice->own_bytes = tc_excess(slice->own_bytes, bytes);
}

TC_INLINE bool tc_slice_is_over(const struct tc_slice *slice)
{
    return !slice->own_bytes && tc_clock_us() >= slice->end_us;
}

#endif
