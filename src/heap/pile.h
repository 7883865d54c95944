/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stack of records of one size, which is whole after each of its stores. All zeroes is empty. */
#ifndef TC_HEAP_PILE_H
#define TC_HEAP_PILE_H

#include "base/compiler.h"

struct tc_pile {
    struct tc_pile_chunk *newest;
};

/* False if memory has run out. */
bool tc_pile_push(struct tc_pile *pile, const void *item, size_t size);
/* False if it is empty, and it then has no memory either. */
bool tc_pile_pop(struct tc_pile *pile, void *item, size_t size);

#endif
