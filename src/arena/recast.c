/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A slab's survivors, and the blocks that they leave free. */
#include "arena/recast.h"

#include "arena/entries.h"

_Static_assert(2 * TC_SLAB_UNIT / TC_ALIGNMENT / 8 == TC_SURVIVOR_LINES * TC_CACHE_LINE,
               "a record has room for both bitmaps");
_Static_assert(offsetof(struct tc_survivors, blocked) >= sizeof(struct tc_spare),
               "a spare record's links must not overwrite what is read with no lock");

/* A neighbour that goes clears its cover first and its start last, so starts are read first. */
struct tc_slab_part tc_survivor_at(const struct tc_survivors *survivors, size_t offset)
{
    const uint64_t *starts = tc_starts(survivors);
    size_t bits = tc_load(&survivors->words) * 64;
    size_t first = offset / TC_ALIGNMENT;
    while (first && !tc_bit_is_set(starts, first))
        first--;
    size_t end = first + 1;
    for (; end < bits; end = (end | 63) + 1) {
        uint64_t stops = tc_load_acquire(&starts[end / 64]);
        stops = (stops | ~tc_load(&tc_covered(survivors)[end / 64])) >> end % 64;
        if (stops) {
            end += tc_lowest_bit(stops);
            break;
        }
    }
    size_t size = tc_min((end - first) * TC_ALIGNMENT, TC_SMALL_MAX);
    return (struct tc_slab_part){(uint32_t)(first * TC_ALIGNMENT), (uint32_t)size,
                                 (uint8_t)tc_class_of(size), TC_PART_SURVIVOR};
}

size_t tc_slab_blocks_out(const struct tc_slab *slab)
{
    const struct tc_survivors *survivors = tc_load(&slab->survivors);
    return tc_excess(tc_load(&slab->blocks),
                     tc_load(&slab->free) + (survivors ? tc_load(&survivors->blocked) : 0));
}

size_t tc_slab_bytes_out(const struct tc_slab *slab)
{
    return tc_slab_blocks_out(slab) * tc_classes[tc_slab_class(slab)].size +
           (slab->survivors ? slab->survivors->bytes : 0);
}

static bool is_blocked(const struct tc_survivors *survivors, size_t index, size_t cls)
{
    return tc_survivors_overlap(survivors, index * tc_classes[cls].size, tc_classes[cls].size);
}

/* Sets, in one of the two bitmaps, the first `bytes` of each block of the slab that is out. */
static size_t add_blocks_out(const struct tc_slab *slab, uint64_t *bitmap, size_t bytes)
{
    size_t cls = tc_slab_class(slab);
    size_t count = 0;
    for (size_t index = 0; (index = tc_slab_next_not_free(slab, index)) < slab->carved; index++) {
        size_t first = index * tc_classes[cls].size / TC_ALIGNMENT;
        if (!is_blocked(slab->survivors, index, cls)) {
            tc_bits_set(bitmap, first, first + bytes / TC_ALIGNMENT, true);
            count++;
        }
    }
    return count;
}

size_t tc_recast_blocks(const struct tc_slab *slab, size_t cls)
{
    return tc_min(slab->span->size / tc_classes[cls].size, TC_MOST_BLOCKS);
}

size_t tc_recast_try(const struct tc_slab *slab, size_t cls, struct tc_survivors *survivors)
{
    size_t words = slab->span->size / TC_ALIGNMENT / 64;
    tc_store(&survivors->words, words);
    for (size_t word = 0; word < 2 * words; word++)
        tc_store(&survivors->bitmaps[word], slab->survivors ? slab->survivors->bitmaps[word] : 0);
    add_blocks_out(slab, tc_covered(survivors), tc_classes[tc_slab_class(slab)].size);
    size_t free = 0;
    for (size_t index = tc_recast_blocks(slab, cls); index--;)
        free += !is_blocked(survivors, index, cls);
    return free;
}

static void unblock(struct tc_slab *slab, size_t index)
{
    char *block = slab->span->start + index * tc_classes[tc_slab_class(slab)].size;
    if (!tc_slab_page_is_purged(slab, block))
        *tc_mark_word(block) = tc_mark_for(block, slab->key);
    tc_bits_set(slab->bitmap, index, index + 1, true);
    tc_raise(&slab->free, 1);
    tc_lower(&slab->survivors->blocked, 1);
}

void tc_recast(const struct tc_slab *slab, size_t cls, struct tc_survivors *survivors,
               struct tc_slab *recast)
{
    size_t blocks = tc_recast_blocks(slab, cls);
    tc_assert(!slab->span->purged_pages && tc_slab_bytes_out(slab) > 0);
    survivors->count = (uint32_t)add_blocks_out(slab, tc_starts(survivors), TC_ALIGNMENT) +
                       (slab->survivors ? slab->survivors->count : 0);
    survivors->bytes = (uint32_t)tc_slab_bytes_out(slab);
    tc_store(&survivors->blocked, (uint32_t)blocks);

    /* The slab keeps its secret, so an old mark could be copied into a live block of that class. */
    tc_entries_suspend(slab);
    tc_slab_mark_free_blocks(slab, false);
    tc_slab_init(recast, slab->span, tc_key_for_class(slab->key, cls), blocks);
    tc_store(&recast->survivors, survivors);
    tc_store(&recast->carved, (uint16_t)blocks);
    tc_store(&recast->free, 0);
    for (size_t index = 0; index < blocks; index++) {
        if (!is_blocked(survivors, index, cls))
            unblock(recast, index);
    }
    tc_store_release(&recast->version, recast->version + 1);
    tc_store_release(&recast->span->slab, recast);
    tc_entries_update(slab, recast);
}

struct tc_survivors *tc_recast_release(struct tc_slab *slab, struct tc_slab_part survivor)
{
    struct tc_survivors *survivors = slab->survivors;
    size_t cls = tc_slab_class(slab);
    size_t width = tc_classes[cls].size / TC_ALIGNMENT;
    size_t first = survivor.offset / TC_ALIGNMENT;
    size_t end = first + survivor.size / TC_ALIGNMENT;
    char *block = slab->span->start + survivor.offset;
    *(tc_mark *)block = tc_survivor_trace(block, slab->key, survivor.cls);
    *tc_mark_word(block) = 0;
    tc_bits_set(tc_covered(survivors), first, end, false);
    tc_bits_set(tc_starts(survivors), first, first + 1, false);
    for (size_t index = first / width; index * width < end && index < slab->blocks; index++) {
        if (!is_blocked(survivors, index, cls))
            unblock(slab, index);
    }
    slab->first_word = 0;
    survivors->bytes -= survivor.size;
    if (--survivors->count)
        return NULL;
    tc_assert(!survivors->bytes && !survivors->blocked);
    tc_store(&slab->survivors, NULL);
    (void)tc_exchange(&slab->version, slab->version + 1);
    tc_entries_update(slab, slab);
    return survivors;
}
