/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writing the slab map, and adding a larger one. */
#include "arena/entries.h"

#include "span/audit.h"

#define ENDS_AT_A_LINE (((uint64_t)1 << 32) / TC_CACHE_LINE)
#define ENDS_ANYWHERE ((uint64_t)1 << 32)

uint64_t tc_magic_outside_slabs = ENDS_AT_A_LINE;

static bool collided, unlisted_slabs;

static const struct tc_slab_map FIRST_MAP = {tc_tables.first_slab_map,
                                             TC_SLAB_MAP_MASK(TC_FIRST_SLAB_MAP_ENTRIES)};

#define for_each_unit(unit, span) \
    for (char *(unit) = (span)->start; (unit) < tc_span_end(span); (unit) += TC_SLAB_UNIT)

struct tc_slab_entry *tc_entries_next(const struct tc_slab *slab, size_t *turn)
{
    size_t units = slab->span->size / TC_SLAB_UNIT;
    size_t turns = tc_slab_map.mask == FIRST_MAP.mask ? units : 2 * units;
    while (*turn < turns) {
        bool second = *turn >= units;
        char *unit = slab->span->start + ((*turn)++ - (second ? units : 0)) * TC_SLAB_UNIT;
        struct tc_slab_entry *entry =
            tc_slab_map_entry_in(second ? &tc_slab_map : &FIRST_MAP, unit);
        if (tc_load(&entry->slab) == slab)
            return entry;
    }
    return NULL;
}

/* A recast slab keeps its old key here, which a free that began before the recast may yet read. */
static void fill(struct tc_slab_entry *entry, const struct tc_slab *slab)
{
    size_t size = tc_classes[tc_slab_class(slab)].size;
    if (tc_slab_needs_slow_free(slab))
        tc_store(&entry->inverse, 0);
    if (!slab->survivors && entry->key != slab->key)
        tc_store(&entry->key, slab->key);
    tc_store_release(&entry->end, tc_entries_end(slab));
    if (!tc_slab_needs_slow_free(slab) && !entry->inverse)
        tc_store_release(&entry->inverse, tc_inverse_of(size));
}

/* Returns whether the slab got all its entries. */
static bool claim_in(const struct tc_slab_map *map, struct tc_slab *slab)
{
    bool whole = true;
    for_each_unit (unit, slab->span) {
        struct tc_slab_entry *entry = tc_slab_map_entry_in(map, unit);
        struct tc_slab *vacant = NULL;
        bool reserved = tc_slab_map_is_reserved(map, entry);
        if (reserved || !tc_compare_swap(&entry->slab, &vacant, slab)) {
            /* A few slabs that lie on reserved entries are no reason to make a larger map. */
            if (!reserved && map == &tc_slab_map)
                tc_store(&collided, true);
            whole = false;
            continue;
        }
        fill(entry, slab);
    }
    return whole;
}

void tc_entries_expect_unlisted_slabs(void)
{
    unlisted_slabs = true;
    tc_store(&tc_magic_outside_slabs, ENDS_ANYWHERE);
}

void tc_entries_claim(struct tc_slab *slab)
{
    if (!claim_in(&tc_slab_map, slab))
        tc_store(&tc_magic_outside_slabs, ENDS_ANYWHERE);
    if (tc_slab_map.mask != FIRST_MAP.mask)
        claim_in(&FIRST_MAP, slab);
}

void tc_entries_release(const struct tc_slab *slab)
{
    struct tc_slab_entry *entry;
    for (size_t turn = 0; (entry = tc_entries_next(slab, &turn));) {
        tc_store(&entry->inverse, 0);
        tc_store(&entry->end, 0);
        tc_store_release(&entry->slab, NULL);
    }
}

void tc_entries_suspend(const struct tc_slab *slab)
{
    struct tc_slab_entry *entry;
    for (size_t turn = 0; (entry = tc_entries_next(slab, &turn));)
        tc_store(&entry->inverse, 0);
    tc_compiler_barrier();
}

void tc_entries_update(const struct tc_slab *old, struct tc_slab *slab)
{
    struct tc_slab_entry *entry;
    for (size_t turn = 0; (entry = tc_entries_next(old, &turn));) {
        fill(entry, slab);
        tc_store_release(&entry->slab, slab);
    }
}

static size_t entries_in_use(void)
{
    return tc_load(&tc_slab_map.mask) / sizeof(struct tc_slab_entry) + 1;
}

/* In a map that is mostly empty, a collision is chance, and a larger one would not rule it out. */
bool tc_entries_need_room(size_t bytes_in_use)
{
    size_t entries = entries_in_use();
    return tc_load(&collided) &&
           (entries == TC_FIRST_SLAB_MAP_ENTRIES || bytes_in_use > entries * TC_SLAB_UNIT / 2) &&
           tc_exchange(&collided, false);
}

struct tc_slab_map tc_entries_larger_map(void)
{
    size_t entries = entries_in_use() * TC_SLAB_MAP_GROWTH;
    return (struct tc_slab_map){tc_metadata_alloc(entries * sizeof(struct tc_slab_entry)),
                                TC_SLAB_MAP_MASK(entries)};
}

struct move {
    struct tc_slab_map map;
    bool whole;
};

static void move_slab(struct tc_span *span, void *context)
{
    struct move *move = context;
    if (tc_span_state(span) == TC_SPAN_SLAB)
        move->whole &= claim_in(&move->map, span->slab);
}

void tc_entries_move_to(struct tc_slab_map map)
{
    struct move move = {map, !unlisted_slabs};
    if (map.mask <= tc_slab_map.mask)
        return;
    tc_spans_walk(move_slab, &move);
    tc_store_release(&tc_slab_map.entries, map.entries);
    tc_store_release(&tc_slab_map.mask, map.mask);
    tc_store(&tc_magic_outside_slabs, move.whole ? ENDS_AT_A_LINE : ENDS_ANYWHERE);
}
