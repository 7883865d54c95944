/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The ledger's leaves and tables. */
#include "debug/ledger.h"

#include "base/shown.h"
#include "meta/records.h"
#include "span/span.h"
#include "sys/memory.h"

#include <string.h>

_Static_assert(sizeof(struct tc_record) == 16, "a record is two words");
_Static_assert(TC_SMALL_MAX <= 1 << 14 && TC_SMALL_MAX / TC_ALIGNMENT <= 1 << 10, "see tc_status");

/* What lies just before a table's records. It stays with the table when that is used again. */
struct header {
    struct tc_member **members; /* one for each record; NULL until a user heap needs them */
} __attribute__((aligned(sizeof(struct tc_record))));

struct tc_ledger_leaf **tc_ledger;

static struct tc_lock lock;
static struct tc_ledger_leaf *first_leaf;
/* Linked through the origins of their first records. */
static struct tc_record *spares[TC_NO_CLASS + 1];
TC_SHOW(tc_ledger);
TC_SHOW(first_leaf);

static struct tc_ledger_leaf *make_leaf(size_t index)
{
    if (!tc_ledger)
        tc_store_release(&tc_ledger, tc_metadata_alloc(TC_LEDGER_LEAVES * sizeof(void *)));
    if (!tc_ledger || tc_ledger[index])
        return tc_ledger ? tc_ledger[index] : NULL;
    struct tc_ledger_leaf *leaf = tc_metadata_alloc(sizeof *leaf);
    if (!leaf)
        return NULL;
    struct tc_ledger_leaf **place = &first_leaf;
    while (*place && (*place)->index < index)
        place = &(*place)->next;
    leaf->index = index;
    leaf->next = *place;
    *place = leaf;
    tc_store_release(&tc_ledger[index], leaf);
    return leaf;
}

static size_t records_in(size_t cls)
{
    return (TC_SLAB_UNIT - 1) / tc_ledger_shape(cls)->size + 1;
}

static struct tc_record *records_of(union tc_table table)
{
    return (struct tc_record *)(uintptr_t)table.address;
}

static union tc_table make_table(size_t cls)
{
    size_t size = records_in(cls) * sizeof(struct tc_record) * (cls == TC_NO_CLASS ? 2 : 1);
    struct tc_record *records = spares[cls];
    if (records) {
        spares[cls] = (struct tc_record *)records->origin.word;
        memset(records, 0, size);
    } else {
        struct header *header = tc_metadata_alloc(sizeof *header + size);
        records = header ? (struct tc_record *)(header + 1) : NULL;
    }
    return (union tc_table){.cls = records ? cls : 0, .address = (uintptr_t)records};
}

static void retire(union tc_table table)
{
    records_of(table)->origin.word = (uintptr_t)spares[table.cls];
    spares[table.cls] = records_of(table);
}

union tc_table tc_ledger_swap_table(const char *start, size_t cls)
{
    size_t unit = (uintptr_t)start / TC_SLAB_UNIT;
    tc_lock_acquire(&lock, TC_RANK_LEDGER);
    struct tc_ledger_leaf *leaf = make_leaf(unit / TC_UNITS_IN_LEAF);
    union tc_table table = tc_ledger_table(start);
    if (leaf && (!table.word || table.cls != cls)) {
        if (table.word)
            retire(table);
        table = make_table(cls);
        tc_store_release(&leaf->tables[unit % TC_UNITS_IN_LEAF].word, table.word);
    }
    tc_lock_release(&lock, TC_RANK_LEDGER);
    return table;
}

struct tc_member **tc_ledger_member_slot(const struct tc_block *block, bool make)
{
    union tc_table table = tc_ledger_table(block->base);
    if (table.cls != block->cls || !table.word)
        return NULL; /* a second free has lost the race */
    struct header *header = (struct header *)records_of(table) - 1;
    if (make && !tc_load_acquire(&header->members)) {
        tc_lock_acquire(&lock, TC_RANK_LEDGER);
        if (!header->members)
            tc_store_release(&header->members,
                             tc_metadata_alloc(records_in(table.cls) * sizeof(void *)));
        tc_lock_release(&lock, TC_RANK_LEDGER);
    }
    struct tc_member **members = tc_load_acquire(&header->members);
    return members ? members + (tc_ledger_record(table, block->base) - records_of(table)) : NULL;
}

static char *unit_start(const struct tc_ledger_leaf *leaf, size_t unit)
{
    return (char *)((leaf->index * TC_UNITS_IN_LEAF + unit) * TC_SLAB_UNIT);
}

void tc_ledger_walk(tc_block_visitor *visit, void *context)
{
    for (const struct tc_ledger_leaf *leaf = first_leaf; leaf; leaf = leaf->next) {
        for (size_t unit = 0; unit < TC_UNITS_IN_LEAF; unit++) {
            union tc_table table = leaf->tables[unit];
            size_t count = table.word ? records_in(table.cls) : 0;
            for (size_t i = 0; i < count; i++) {
                union tc_status status = {tc_load(&records_of(table)[i].status.word)};
                char *first = unit_start(leaf, unit) + i * tc_ledger_shape(table.cls)->size;
                size_t skip = (status.place * TC_ALIGNMENT - (uintptr_t)first) % TC_SMALL_MAX;
                struct tc_block block;
                if ((status.state == TC_LIVE || status.state == TC_FREED) &&
                    tc_ledger_find(first + skip, &block))
                    visit(&block, context);
            }
        }
    }
}

static void purge_records(union tc_table table)
{
    char *first = tc_align_up((char *)records_of(table), tc_page_size);
    char *end = tc_align_down((char *)(records_of(table) + records_in(table.cls)), tc_page_size);
    if (first < end)
        tc_memory_purge(first, (size_t)(end - first));
}

void tc_ledger_trim(void)
{
    for (const struct tc_ledger_leaf *leaf = first_leaf; leaf; leaf = leaf->next) {
        for (size_t unit = 0; unit < TC_UNITS_IN_LEAF; unit++) {
            union tc_table table = leaf->tables[unit];
            if (table.word && table.cls != TC_NO_CLASS &&
                !tc_span_containing(unit_start(leaf, unit)))
                purge_records(table);
        }
    }
}

void tc_ledger_lock_step(enum tc_lock_step step)
{
    tc_lock_step(&lock, TC_RANK_LEDGER, step);
}
