/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The census: the reader sorts the live blocks into kinds, by class and by first word, where that
 * points into a module. Each such word is then looked up once, to see whether it names a type.
 */
#ifndef TC_TOOLS_CENSUS_H
#define TC_TOOLS_CENSUS_H

#include "stacks.h"

#define KIND_BITS 20
#define MOST_KINDS ((size_t)1 << KIND_BITS)
#define MOST_STACKS ((size_t)1 << 16)
#define BUCKET_BITS 16

struct kind {
    uintptr_t word; /* zero if it cannot point to a vtable */
    size_t class_size;
    uintptr_t origin; /* see origin_of */
    size_t blocks, bytes;
    uint32_t stack; /* in `stacks`, whose first is empty */
    uint32_t next;  /* in its bucket, counting from 1 */
};

struct census {
    size_t count, stack_count;
    size_t unsorted;   /* blocks that found no room for their first word */
    size_t unreadable; /* blocks whose contents a core file lacks */
    uint32_t buckets[1 << BUCKET_BITS];
    struct kind kinds[MOST_KINDS];
    struct stack stacks[MOST_STACKS];
};

/* For the reader. Returns the number of the block's kind. */
size_t census_add(struct census *census, const struct target *target, const struct tc_block *block,
                  bool by_stack);

/* Blocks of one type; or, among those with none, of one class. */
struct type {
    const char *name; /* NULL for a class */
    size_t class_size;
    size_t blocks, bytes;
};

struct types {
    struct type *list; /* the most bytes first */
    size_t count;
    size_t *of_kind; /* the place in the list of each kind's type */
    size_t blocks, bytes;
};

/* It also says what the census could not tell. */
struct types types_in(const struct target *target, struct census *census);

/* The name, or "(others of up to N bytes)". */
const char *title_of(const struct type *type);

#endif
