/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The out-of-line half of population.h. */
#include "loads/population.h"

void population_add(population *all, block newborn)
{
    all->blocks[all->end++] = newborn;
    all->count++;
}

static void close_gaps(population *all)
{
    size_t kept = 0;
    for (size_t i = all->first; i < all->end; i++)
        if (all->blocks[i].start != NULL)
            all->blocks[kept++] = all->blocks[i];
    all->first = 0;
    all->end = kept;
}

static block *candidate(population *all, death_order order, uint64_t *random)
{
    if (order == OLDEST_FIRST)
        return &all->blocks[all->first++];
    if (order == NEWEST_FIRST)
        return &all->blocks[--all->end];
    return &all->blocks[all->first + random_below(random, all->end - all->first)];
}

block population_take(population *all, death_order order, uint64_t *random)
{
    block *chosen;
    /* With at most half gaps, a random draw soon finds a block. */
    if (all->end - all->first > 2 * all->count)
        close_gaps(all);
    do
        chosen = candidate(all, order, random);
    while (chosen->start == NULL);
    block taken = *chosen;
    chosen->start = NULL;
    all->count--;
    return taken;
}
