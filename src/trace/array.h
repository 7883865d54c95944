/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A growing array in a mapping of its own, for use where malloc cannot be called. */
#ifndef TC_TRACE_ARRAY_H
#define TC_TRACE_ARRAY_H

#include "base/compiler.h"

/* All zeroes is empty. */
struct tc_array {
    void *items;
    size_t size; /* in bytes, as is the capacity */
    size_t capacity;
    bool failed; /* memory ran out, and something is missing */
};

/* Makes room for `size` bytes in all. The items may move. */
bool tc_array_reserve(struct tc_array *array, size_t size);
bool tc_array_append(struct tc_array *array, const void *item, size_t size);
void tc_array_drop(struct tc_array *array);

#endif
