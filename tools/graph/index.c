/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Building the index, and searching it. */
#include "graph/index.h"

#include "base/bits.h"

#define UNIT (64 * TC_KIB)
/* The addresses that one word of a bitmap covers. */
#define STRETCH (64 * TC_ALIGNMENT)
#define STRETCHES (UNIT / STRETCH)

struct stretch {
    uint64_t starts;
    uint32_t blocks_before;
};

static size_t unit_count(const struct index *index)
{
    return index->numbers.size / sizeof(uintptr_t);
}

bool index_add(struct index *index, uint32_t block)
{
    uintptr_t start = index->blocks[block].start;
    uintptr_t number = start / UNIT;
    if (!block || number != index->blocks[block - 1].start / UNIT) {
        struct stretch unit[STRETCHES];
        for (size_t i = 0; i < STRETCHES; i++)
            unit[i] = (struct stretch){0, block};
        if (!tc_array_append(&index->numbers, &number, sizeof number) ||
            !tc_array_append(&index->units, unit, sizeof unit))
            return false;
    }
    struct stretch *unit =
        (struct stretch *)index->units.items + (unit_count(index) - 1) * STRETCHES;
    size_t own = start % UNIT / STRETCH;
    unit[own].starts |= (uint64_t)1 << (start / TC_ALIGNMENT % 64);
    for (size_t i = own + 1; i < STRETCHES; i++)
        unit[i].blocks_before = block + 1;
    index->lowest = index->blocks[0].start;
    index->extent = start + index->blocks[block].size + 1 - index->lowest;
    return true;
}

/* The last unit that does not start after this one. */
static size_t find_unit(struct index *index, uintptr_t number)
{
    const uintptr_t *numbers = index->numbers.items;
    /* The units of a dense heap follow each other, so the distance from the last is a good guess.
     */
    size_t at = index->last_unit + (number - numbers[index->last_unit]);
    if (at >= unit_count(index) || numbers[at] != number) {
        at = 0;
        for (size_t left = unit_count(index); left > 1; left -= left / 2)
            at += numbers[at + left / 2] <= number ? left / 2 : 0;
    }
    return index->last_unit = at;
}

struct query index_ask(struct index *index, uintptr_t address)
{
    size_t unit = find_unit(index, address / UNIT);
    bool in_unit = ((const uintptr_t *)index->numbers.items)[unit] == address / UNIT;
    const struct stretch *stretch = (const struct stretch *)index->units.items + unit * STRETCHES +
                                    (in_unit ? address % UNIT / STRETCH : STRETCHES - 1);
    __builtin_prefetch(stretch);
    return (struct query){address, stretch, in_unit};
}

uint32_t index_answer(const struct index *index, const struct query *query)
{
    /* The bit of the address itself comes first, and those of later ones drop out. */
    uint64_t earlier = query->stretch->starts
                       << (query->in_unit ? 63 - query->address / TC_ALIGNMENT % 64 : 0);
    uint32_t found = query->stretch->blocks_before + (uint32_t)__builtin_popcountll(earlier) - 1;
    if (query->in_unit && earlier >> 63)
        return found;
    return query->address - index->blocks[found].start <= index->blocks[found].size ? found
                                                                                    : NO_BLOCK;
}

uint32_t index_find(struct index *index, uintptr_t address)
{
    if (!index_covers(index, address))
        return NO_BLOCK;
    struct query query = index_ask(index, address);
    return index_answer(index, &query);
}
