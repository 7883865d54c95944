/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The ledger: a record of each debug block, kept with the metadata, where no
 * overflow reaches.
 *
 * Each 64 KiB unit of addresses has a table for the blocks that start in it. A
 * unit holds blocks of one class, or the starts of up to four spans; so a table
 * of the wrong kind has no block in use, and is swapped for a right one. Tables
 * are never unmapped, and are reused only as the same kind.
 *
 * A record is written by whoever holds its block, its status last and as one
 * word. The lock guards the swapping of tables; reading takes none.
 */
#ifndef TC_DEBUG_LEDGER_H
#define TC_DEBUG_LEDGER_H

#include "meta/tables.h"
#include "trace/self.h"
#include "trace/stacks.h"

enum tc_state {
    TC_NO_BLOCK,
    TC_LIVE,
    TC_FREED, /* in the quarantine, or on its way in or out */
    TC_GONE,  /* back in the heap, and remembered until its place is used again */
};

/*
 * A value that fits a field, in that field's place in its union's word. Given a whole
 * initialiser, gcc builds the word in memory piece by piece, and stalls on reading it back.
 */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `tag` and `field` are names */
#define TC_FIELD(tag, field, value) ((union tag){.field = 1}.word * (uint64_t)(value))

union tc_status {
    uint64_t word;
    struct {
        uint64_t size : 15; /* of a small block */
        uint64_t state : 2;
        uint64_t checked : 1;   /* not so if it is a debug block only to be perturbed */
        uint64_t expected : 1;  /* a leak that the program has registered */
        uint64_t front_log : 6; /* the program's bytes begin 2^front_log into the block */
        uint64_t place : 12;    /* of the block in its unit, in steps of 16 bytes */
        uint64_t stack : TC_STACK_BITS;
    };
};

TC_INLINE uint64_t tc_status_in(union tc_status status, enum tc_state state)
{
    return (status.word & ~TC_FIELD(tc_status, state, 3)) | TC_FIELD(tc_status, state, state);
}

union tc_origin {
    uint64_t word;
    struct {
        uint64_t serial : TC_SERIAL_BITS;
        uint64_t thread : TC_THREAD_BITS;
        uint64_t call : 2; /* the first four of enum tc_call */
    };
};

struct tc_record {
    union tc_status status;
    union tc_origin origin;
};

/* A table's kind is a class, or this. */
#define TC_SPANS TC_CLASSES
#define TC_SPANS_IN_UNIT (TC_SLAB_UNIT / TC_SMALL_MAX)
#define TC_UNITS_IN_LEAF (TC_LEAF_PAGES * TC_PAGE / TC_SLAB_UNIT)

struct tc_extent {
    size_t size, usable;
};

_Static_assert(sizeof(struct tc_extent) == sizeof(struct tc_record), "they share an array");

/*
 * A table is an array of records, followed for spans by their extents. It is named
 * by one word, so that finding a record touches no line but its own. Zero is none.
 */
union tc_table {
    uint64_t word;
    struct {
        uint64_t kind : 8;
        uint64_t address : 56;
    };
};

struct tc_ledger_leaf {
    union tc_table tables[TC_UNITS_IN_LEAF];
    struct tc_ledger_leaf *next; /* in address order */
    size_t index;
};

/* A debug block, as its record describes it. */
struct tc_debug_block {
    char *start; /* the heap's block */
    size_t usable;
    char *user; /* the program's part of it */
    size_t size;
    size_t kind;
    struct tc_record *record;
    union tc_status status;
};

/* The leaves. NULL until the first debug block is made. */
extern TC_HIDDEN struct tc_ledger_leaf **tc_ledger;

/* Gives the unit a table of this kind. Zero if memory has run out. */
union tc_table tc_ledger_swap_table(const char *start, size_t kind);

/*
 * Visits, in address order, the blocks that are live or freed, until `visit`
 * returns false. It needs the lock.
 */
void tc_ledger_walk(bool (*visit)(const struct tc_debug_block *block, void *context),
                    void *context);

/* Purges the records of slabs that have gone. It needs every lock, so that none is made. */
void tc_ledger_trim(void);

void tc_ledger_lock_step(enum tc_lock_step step);

/* Where the table for an address is named, or NULL. Takes any address. */
TC_INLINE const union tc_table *tc_ledger_slot(const char *p)
{
    struct tc_ledger_leaf **leaves = tc_load_acquire(&tc_ledger);
    size_t unit = (uintptr_t)p / TC_SLAB_UNIT;
    if (tc_unlikely(!leaves || unit / TC_UNITS_IN_LEAF >= TC_LEAVES))
        return NULL;
    struct tc_ledger_leaf *leaf = tc_load_acquire(&leaves[unit / TC_UNITS_IN_LEAF]);
    return tc_likely(leaf) ? &leaf->tables[unit % TC_UNITS_IN_LEAF] : NULL;
}

TC_INLINE union tc_table tc_ledger_table(const char *p)
{
    const union tc_table *slot = tc_ledger_slot(p);
    return (union tc_table){tc_likely(slot) ? tc_load_acquire(&slot->word) : 0};
}

/* Spans start at least as far apart as the largest small blocks. */
TC_INLINE const struct tc_class *tc_ledger_shape(size_t kind)
{
    return &tc_classes[tc_min(kind, TC_CLASSES - 1)];
}

TC_INLINE struct tc_record *tc_ledger_record(union tc_table table, const char *start)
{
    return (struct tc_record *)(uintptr_t)table.address +
           tc_block_index((uintptr_t)start % TC_SLAB_UNIT, tc_ledger_shape(table.kind)->magic);
}

TC_INLINE size_t tc_ledger_place(const char *start)
{
    return (uintptr_t)start % TC_SLAB_UNIT / TC_ALIGNMENT;
}

TC_INLINE struct tc_extent *tc_ledger_extent(const struct tc_debug_block *block)
{
    return (struct tc_extent *)(block->record + TC_SPANS_IN_UNIT);
}

TC_INLINE void tc_ledger_describe(char *start, size_t kind, struct tc_record *record,
                                  struct tc_debug_block *block)
{
    block->kind = kind;
    block->record = record;
    block->status.word = tc_load_acquire(&record->status.word);
    block->start = start;
    block->user = start + ((size_t)1 << block->status.front_log);
    block->size = block->status.size;
    block->usable = tc_ledger_shape(kind)->size;
    if (tc_unlikely(kind == TC_SPANS)) {
        block->size = tc_load(&tc_ledger_extent(block)->size);
        block->usable = tc_load(&tc_ledger_extent(block)->usable);
    }
}

/* Describes the debug block, in any state, whose heap block starts at an address. Takes any. */
TC_INLINE bool tc_ledger_find(char *start, struct tc_debug_block *block)
{
    const union tc_table *slot = tc_ledger_slot(start);
    union tc_table table = {tc_likely(slot) ? tc_load_acquire(&slot->word) : 0};
    if (tc_unlikely(!table.word))
        return false;
    tc_ledger_describe(start, table.kind, tc_ledger_record(table, start), block);
    /* Under an ordinary block the table may just have been swapped, and now serve another unit. */
    return tc_load(&slot->word) == table.word && block->status.state != TC_NO_BLOCK &&
           (size_t)block->status.place * TC_ALIGNMENT == (uintptr_t)start % TC_SLAB_UNIT;
}

#endif
