/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The ledger: a record of each debug block, kept with the metadata, where no
 * overflow reaches.
 *
 * Each 64 KiB unit of addresses has a table for the blocks that start in it. At any time a
 * unit holds blocks of one class, or the starts of up to four spans (TC_NO_CLASS). If a new
 * block finds a table for another class, all of that table's blocks must have gone, so it can be
 * swapped. Tables are never unmapped, and are reused only for the same class.
 *
 * A record is written by whoever holds its block, its status last and as one
 * word. The lock guards the swapping of tables; reading takes none.
 */
#ifndef TC_DEBUG_LEDGER_H
#define TC_DEBUG_LEDGER_H

#include "debug/serial.h"
#include "heap/block.h"
#include "sys/self.h"
#include "trace/event.h"

enum tc_state {
    TC_NO_BLOCK,
    TC_LIVE,
    TC_FREED, /* in the quarantine, or on its way in or out */
    TC_GONE,  /* back in the heap, and remembered until its place is used again */
};

/*
 * Shifts a value to the place of a bit-field in its union's word. An initialiser would be plainer,
 * but gcc then builds the word in memory piece by piece, and reading it back stalls.
 */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `tag` and `field` are names */
#define TC_FIELD(tag, field, value) ((union tag){.field = 1}.word * (uint64_t)(value))

union tc_status {
    uint64_t word;
    struct {
        uint64_t size : 14; /* of a small block */
        uint64_t state : 2;
        uint64_t expected : 1;  /* a leak that the program has registered */
        uint64_t front_log : 6; /* the program's bytes begin 2^front_log into the block */
        uint64_t place : 10;    /* see tc_ledger_place */
        uint64_t call : TC_ALLOCATING_CALL_BITS;
        uint64_t stack : TC_STACK_BITS;
    };
};

TC_INLINE union tc_status tc_status_of(const struct tc_block *block)
{
    return (union tc_status){block->status};
}

TC_INLINE uint64_t tc_status_in(union tc_status status, enum tc_state state)
{
    return (status.word & ~TC_FIELD(tc_status, state, 3)) | TC_FIELD(tc_status, state, state);
}

union tc_origin {
    uint64_t word;
    struct {
        uint64_t serial : TC_SERIAL_BITS;
        uint64_t thread : TC_THREAD_BITS;
        uint64_t checked : 1; /* clear if only MALLOC_PERTURB_ made it a debug block */
    };
};

struct tc_record {
    union tc_status status;
    union tc_origin origin;
};

TC_INLINE union tc_origin tc_origin_of(const struct tc_block *block)
{
    return (union tc_origin){tc_load(&block->record->origin.word)};
}

#define TC_SPANS_IN_UNIT (TC_SLAB_UNIT / TC_SMALL_MAX)
/* A leaf of the ledger covers 1 GiB. */
#define TC_UNITS_IN_LEAF ((size_t)1 << 14)
#define TC_LEDGER_LEAVES (((size_t)1 << TC_ADDRESS_BITS) / TC_SLAB_UNIT / TC_UNITS_IN_LEAF)

struct tc_extent {
    size_t size, room;
};

_Static_assert(sizeof(struct tc_extent) == sizeof(struct tc_record), "they share an array");

/*
 * A table is an array of records; a table for spans has their extents after that. Its address
 * and class share this word, so only a user heap need read its header. Zero means no table.
 */
union tc_table {
    uint64_t word;
    struct {
        uint64_t cls : 8;
        uint64_t address : 56;
    };
};

struct tc_ledger_leaf {
    union tc_table tables[TC_UNITS_IN_LEAF];
    struct tc_ledger_leaf *next; /* in address order */
    size_t index;
};

/* The leaves. NULL until the first debug block is made. */
extern TC_HIDDEN struct tc_ledger_leaf **tc_ledger;

TC_INLINE bool tc_debug_blocks_exist(void)
{
    return tc_unlikely(tc_load(&tc_ledger));
}

/* Gives the unit a table for this class. Zero if memory has run out. */
union tc_table tc_ledger_swap_table(const char *start, size_t cls);

/* Visits, in address order, the blocks that are live or in the quarantine. It needs the lock. */
void tc_ledger_walk(tc_block_visitor *visit, void *context);

/* The word that ties a live block to a user heap; NULL if there is none, or no memory to `make` it.
 */
struct tc_member **tc_ledger_member_slot(const struct tc_block *block, bool make);

/* Purges the records of slabs that have gone. It needs every lock, so that none is made. */
void tc_ledger_trim(void);

void tc_ledger_lock_step(enum tc_lock_step step);

/* The word that points to the table for an address, or NULL. Takes any address. */
TC_INLINE const union tc_table *tc_ledger_slot(const char *p)
{
    struct tc_ledger_leaf **leaves = tc_load_acquire(&tc_ledger);
    size_t unit = (uintptr_t)p / TC_SLAB_UNIT;
    if (tc_unlikely(!leaves || unit / TC_UNITS_IN_LEAF >= TC_LEDGER_LEAVES))
        return NULL;
    struct tc_ledger_leaf *leaf = tc_load_acquire(&leaves[unit / TC_UNITS_IN_LEAF]);
    return tc_likely(leaf) ? &leaf->tables[unit % TC_UNITS_IN_LEAF] : NULL;
}

TC_INLINE union tc_table tc_ledger_table(const char *p)
{
    const union tc_table *slot = tc_ledger_slot(p);
    return (union tc_table){tc_likely(slot) ? tc_load_acquire(&slot->word) : 0};
}

/* Spans are indexed like the largest class, since they start at least that far apart. */
TC_INLINE const struct tc_class *tc_ledger_shape(size_t cls)
{
    return &tc_classes[tc_min(cls, TC_CLASSES - 1)];
}

TC_INLINE struct tc_record *tc_ledger_record(union tc_table table, const char *start)
{
    return (struct tc_record *)(uintptr_t)table.address +
           tc_block_index((uintptr_t)start % TC_SLAB_UNIT, tc_ledger_shape(table.cls)->magic);
}

/* Up to TC_SMALL_MAX addresses lead to one record. This value tells its block's from the rest. */
TC_INLINE size_t tc_ledger_place(const char *start)
{
    return (uintptr_t)start % TC_SMALL_MAX / TC_ALIGNMENT;
}

TC_INLINE struct tc_extent *tc_ledger_extent(const struct tc_block *block)
{
    return (struct tc_extent *)(block->record + TC_SPANS_IN_UNIT);
}

TC_INLINE void tc_ledger_describe(char *base, size_t cls, struct tc_record *record,
                                  struct tc_block *block)
{
    union tc_status status = {tc_load_acquire(&record->status.word)};
    block->start = base + ((size_t)1 << status.front_log);
    block->size = status.size;
    block->base = base;
    block->room = tc_ledger_shape(cls)->size;
    block->state = status.state == TC_LIVE ? TC_BLOCK_LIVE : TC_BLOCK_FREED;
    block->kind = TC_DEBUG;
    block->cls = cls;
    block->span = NULL;
    block->record = record;
    block->status = status.word;
    if (tc_unlikely(cls == TC_NO_CLASS)) {
        block->size = tc_load(&tc_ledger_extent(block)->size);
        block->room = tc_load(&tc_ledger_extent(block)->room);
        block->span = tc_span_containing(base);
    }
}

/* Describes the debug block, even one that is gone, whose room begins at any address. */
TC_INLINE bool tc_ledger_recall(char *base, struct tc_block *block)
{
    const union tc_table *slot = tc_ledger_slot(base);
    union tc_table table = {tc_likely(slot) ? tc_load_acquire(&slot->word) : 0};
    if (tc_unlikely(!table.word || !tc_is_aligned(base, TC_ALIGNMENT)))
        return false;
    tc_ledger_describe(base, table.cls, tc_ledger_record(table, base), block);
    union tc_status status = tc_status_of(block);
    /* If `base` is no debug block, the table may have moved to another unit while we read it. */
    return tc_load(&slot->word) == table.word && (enum tc_state)status.state != TC_NO_BLOCK &&
           status.place == tc_ledger_place(base);
}

/* The same for a block that still has its room: one that is live, or in the quarantine. */
TC_INLINE bool tc_ledger_find(char *base, struct tc_block *block)
{
    return tc_ledger_recall(base, block) && (enum tc_state)tc_status_of(block).state != TC_GONE;
}

#endif
