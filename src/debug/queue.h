/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A queue of freed blocks, in chunks of metadata that it reuses. Its owner's lock guards it. */
#ifndef TC_DEBUG_QUEUE_H
#define TC_DEBUG_QUEUE_H

#include "debug/zones.h"

/* 8 KiB chunks. */
#define TC_CHUNK_ENTRIES 255

struct tc_waiting {
    char *base;
    union tc_free_record freed;
    struct tc_record *record;
    size_t cost; /* in bytes of the quarantine */
};

struct tc_chunk {
    struct tc_chunk *next;
    struct tc_waiting entries[TC_CHUNK_ENTRIES];
};

/* All zeroes is empty. The chunks form a ring, in which those after `newest` are spare. */
struct tc_queue {
    size_t bytes;
    struct tc_chunk *oldest, *newest;
    uint32_t head; /* the next to leave, in `oldest` */
    uint32_t room; /* entries left in `newest` */
};

static TC_SLOW bool tc_queue_extend(struct tc_queue *queue)
{
    struct tc_chunk *newest = queue->newest;
    if (!newest || newest->next == queue->oldest) {
        struct tc_chunk *chunk = tc_metadata_alloc(sizeof *chunk);
        if (!chunk)
            return false;
        if (!newest)
            newest = queue->oldest = chunk;
        chunk->next = queue->oldest;
        newest->next = chunk;
    }
    queue->newest = newest->next;
    queue->room = TC_CHUNK_ENTRIES;
    return true;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the check misses atomic stores */
TC_INLINE bool tc_queue_push(struct tc_queue *queue, char *base, union tc_free_record freed,
                             struct tc_record *record, size_t cost)
{
    if (tc_unlikely(!queue->room) && !tc_queue_extend(queue))
        return false;
    /* Word by word: a copy of the whole goes through the stack, and stalls on reading it back. */
    struct tc_waiting *place = &queue->newest->entries[TC_CHUNK_ENTRIES - queue->room--];
    tc_store(&place->base, base);
    tc_store(&place->freed.word, freed.word);
    tc_store(&place->record, record);
    tc_store(&place->cost, cost);
    queue->bytes += cost;
    __builtin_prefetch(place + 4, 1); /* dropping the lock waits for these stores */
    return true;
}

/* The queue is not empty. A copy of it can be popped, to read it through. */
TC_INLINE struct tc_waiting tc_queue_pop(struct tc_queue *queue)
{
    if (tc_unlikely(queue->head == TC_CHUNK_ENTRIES)) {
        queue->oldest = queue->oldest->next;
        queue->head = 0;
    }
    struct tc_waiting entry = queue->oldest->entries[queue->head++];
    tc_assert(entry.cost > 0 && entry.cost <= queue->bytes);
    queue->bytes -= entry.cost;
    return entry;
}

/* The entry that will leave `distance` pops from now. A hint: it may be stale, or zeroes. */
TC_INLINE const struct tc_waiting *tc_queue_peek(const struct tc_queue *queue, size_t distance)
{
    size_t index = queue->head + distance;
    return index < TC_CHUNK_ENTRIES ? &queue->oldest->entries[index]
                                    : &queue->oldest->next->entries[index - TC_CHUNK_ENTRIES];
}

#endif
