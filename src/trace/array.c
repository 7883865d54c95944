/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Growing arrays. */
#include "trace/array.h"

#include "sys/memory.h"

#include <string.h>

bool tc_array_reserve(struct tc_array *array, size_t size)
{
    if (size <= array->capacity)
        return true;
    size_t capacity = tc_round_up(tc_max(size, 2 * array->capacity), TC_MAX_PAGE_SIZE);
    char *items = array->items ? tc_memory_remap(array->items, array->capacity, capacity)
                               : tc_memory_map(capacity);
    if (!items) {
        array->failed = true;
        return false;
    }
    array->items = items;
    array->capacity = capacity;
    return true;
}

bool tc_array_append(struct tc_array *array, const void *item, size_t size)
{
    if (!tc_array_reserve(array, array->size + size))
        return false;
    memcpy((char *)array->items + array->size, item, size);
    array->size += size;
    return true;
}

void tc_array_drop(struct tc_array *array)
{
    if (array->items)
        tc_memory_unmap(array->items, array->capacity);
    *array = (struct tc_array){0};
}
