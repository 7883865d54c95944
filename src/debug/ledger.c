/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The ledger's leaves and tables. */
#include "debug/ledger.h"

#include "meta/records.h"
#include "span/span.h"
#include "sys/memory.h"

#include <string.h>

_Static_assert(sizeof(struct tc_record) == 16, "a record is two words");
_Static_assert(TC_SMALL_MAX < 1 << 15 && TC_SLAB_UNIT / TC_ALIGNMENT <= 1 << 12, "see tc_status");

struct tc_ledger_leaf **tc_ledger;

static struct tc_lock lock;
static struct tc_ledger_leaf *lowest_leaf;
static struct tc_table *spares[TC_SPANS + 1];

static struct tc_ledger_leaf *make_leaf(size_t index)
{
    if (!tc_ledger)
        tc_store_release(&tc_ledger, tc_metadata_alloc(TC_LEAVES * sizeof(void *)));
    if (!tc_ledger || tc_ledger[index])
        return tc_ledger ? tc_ledger[index] : NULL;
    struct tc_ledger_leaf *leaf = tc_metadata_alloc(sizeof *leaf);
    if (!leaf)
        return NULL;
    struct tc_ledger_leaf **place = &lowest_leaf;
    while (*place && (*place)->index < index)
        place = &(*place)->next;
    leaf->index = index;
    leaf->next = *place;
    *place = leaf;
    tc_store_release(&tc_ledger[index], leaf);
    return leaf;
}

static struct tc_table *make_table(size_t kind)
{
    struct tc_table *table = spares[kind];
    if (table) {
        spares[kind] = table->next_spare;
        memset(table->records, 0, table->count * sizeof(struct tc_record));
        return table;
    }
    /* Spans start at least as far apart as the largest small blocks. */
    const struct tc_class *shape = &tc_classes[tc_min(kind, TC_CLASSES - 1)];
    size_t count = (TC_SLAB_UNIT - 1) / shape->size + 1;
    size_t each = sizeof(struct tc_record) + (kind == TC_SPANS ? sizeof(struct tc_extent) : 0);
    table = tc_metadata_alloc(sizeof *table + count * each);
    if (table)
        *table = (struct tc_table){(uint32_t)kind, shape->magic, shape->size, (uint32_t)count,
                                   .extents = (struct tc_extent *)(table->records + count)};
    return table;
}

static void retire(struct tc_table *table)
{
    table->next_spare = spares[table->kind];
    spares[table->kind] = table;
}

struct tc_table *tc_ledger_swap_table(const char *start, size_t kind)
{
    size_t unit = (uintptr_t)start / TC_SLAB_UNIT;
    tc_lock_acquire(&lock, TC_RANK_DEBUG);
    struct tc_ledger_leaf *leaf = make_leaf(unit / TC_UNITS_IN_LEAF);
    struct tc_table *table = leaf ? leaf->tables[unit % TC_UNITS_IN_LEAF] : NULL;
    if (leaf && (!table || table->kind != kind)) {
        if (table)
            retire(table);
        table = make_table(kind);
        tc_store_release(&leaf->tables[unit % TC_UNITS_IN_LEAF], table);
    }
    tc_lock_release(&lock, TC_RANK_DEBUG);
    return table;
}

static char *unit_start(const struct tc_ledger_leaf *leaf, size_t unit)
{
    return (char *)((leaf->index * TC_UNITS_IN_LEAF + unit) * TC_SLAB_UNIT);
}

void tc_ledger_walk(bool (*visit)(const struct tc_debug_block *block, void *context), void *context)
{
    for (const struct tc_ledger_leaf *leaf = lowest_leaf; leaf; leaf = leaf->next) {
        for (size_t unit = 0; unit < TC_UNITS_IN_LEAF; unit++) {
            const struct tc_table *table = leaf->tables[unit];
            for (size_t i = 0; table && i < table->count; i++) {
                union tc_status status = {tc_load(&table->records[i].status.word)};
                struct tc_debug_block block;
                if ((status.state == TC_LIVE || status.state == TC_FREED) &&
                    tc_ledger_find(unit_start(leaf, unit) + status.place * TC_ALIGNMENT, &block) &&
                    block.status.state != TC_GONE && !visit(&block, context))
                    return;
            }
        }
    }
}

static void purge_records(struct tc_table *table)
{
    char *first = tc_align_up((char *)table->records, tc_page_size);
    char *end = tc_align_down((char *)(table->records + table->count), tc_page_size);
    if (first < end)
        tc_memory_purge(first, (size_t)(end - first));
}

void tc_ledger_trim(void)
{
    for (const struct tc_ledger_leaf *leaf = lowest_leaf; leaf; leaf = leaf->next) {
        for (size_t unit = 0; unit < TC_UNITS_IN_LEAF; unit++) {
            struct tc_table *table = leaf->tables[unit];
            if (table && table->kind != TC_SPANS && !tc_span_containing(unit_start(leaf, unit)))
                purge_records(table);
        }
    }
}

void tc_ledger_lock_step(enum tc_lock_step step)
{
    tc_lock_step(&lock, step);
}
