/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The shared pool of metadata. */
#include "meta/records.h"

#include "base/shown.h"
#include "meta/tables.h"
#include "sys/memory.h"

/* Metadata is mapped this much at a time: fewer calls, against unused address space. */
#define CHUNK_SIZE TC_MIB

/* The last line of each mapping. */
struct chunk {
    struct chunk *next;
    char *start;
} TC_LINE_ALIGNED;

static struct chunk *chunks;

static struct {
    struct tc_lock lock;
    char *next;
    size_t left;
    size_t handed_out;
    struct tc_spare *batches[TC_RECORD_KINDS];
} pool TC_LINE_ALIGNED = {.next = tc_tables.first_metadata,
                          .left = sizeof tc_tables.first_metadata};
TC_SHOW(chunks);
TC_SHOW(pool);

static char *carve(size_t size)
{
    size = tc_round_up(size, TC_CACHE_LINE);
    char *start = pool.next;
    size_t room = pool.left;
    if (size > room) {
        room = tc_round_up(tc_max(size + sizeof *chunks, CHUNK_SIZE), tc_page_size);
        start = tc_memory_map(room);
        if (!start)
            return NULL;
        room -= sizeof *chunks;
        struct chunk *chunk = (struct chunk *)(start + room);
        *chunk = (struct chunk){chunks, start};
        tc_store_release(&chunks, chunk);
    }
    if (start == pool.next || room - size > pool.left) {
        tc_store(&pool.left, 0);
        tc_store_release(&pool.next, start + size);
        tc_store_release(&pool.left, room - size);
    }
    tc_assert(tc_is_aligned(start, TC_CACHE_LINE));
    tc_raise(&pool.handed_out, size);
    return start;
}

void *tc_metadata_alloc(size_t size)
{
    tc_lock_acquire(&pool.lock, TC_RANK_RECORDS);
    void *memory = carve(size);
    tc_lock_release(&pool.lock, TC_RANK_RECORDS);
    return memory;
}

size_t tc_metadata_size(void)
{
    return tc_load(&pool.handed_out);
}

void tc_metadata_walk(tc_range_visitor *visit, void *context)
{
    for (const struct chunk *chunk = tc_load_acquire(&chunks); chunk; chunk = chunk->next)
        visit(chunk->start, (size_t)((const char *)(chunk + 1) - chunk->start), context);
}

size_t tc_record_size(unsigned kind)
{
    size_t lines = tc_max(kind, 1);
    if (kind >= TC_USER_SLAB_RECORD)
        lines = 2 + ((size_t)1 << 2 * (kind - TC_USER_SLAB_RECORD));
    else if (kind == TC_MEMBER_RECORD)
        lines = 1;
    else if (kind >= TC_SURVIVORS_RECORD)
        lines = 1 + (kind - TC_SURVIVORS_RECORD + 1) * TC_SURVIVOR_LINES;
    return lines * TC_CACHE_LINE;
}

static struct tc_spare *new_batch(unsigned kind)
{
    size_t size = tc_record_size(kind);
    char *memory = tc_metadata_alloc(tc_record_batch(kind) * size);
    for (size_t i = 1; memory && i < tc_record_batch(kind); i++)
        ((struct tc_spare *)(memory + (i - 1) * size))->next =
            (struct tc_spare *)(memory + i * size);
    return (struct tc_spare *)memory;
}

bool tc_stash_refill(struct tc_stash *stash, unsigned kind)
{
    tc_lock_acquire(&pool.lock, TC_RANK_RECORDS);
    struct tc_spare *batch = pool.batches[kind];
    if (batch)
        pool.batches[kind] = batch->next_batch;
    tc_lock_release(&pool.lock, TC_RANK_RECORDS);
    if (!batch)
        batch = new_batch(kind);
    if (!batch)
        return false;

    struct tc_spare **end = &stash->first;
    while (*end)
        end = &(*end)->next;
    *end = batch;
    stash->count += tc_record_batch(kind);
    return true;
}

void tc_stash_spill(struct tc_stash *stash, unsigned kind)
{
    struct tc_spare *batch = stash->first;
    struct tc_spare *last = NULL;
    for (size_t i = 0; i < tc_record_batch(kind); i++)
        last = tc_stash_take(stash);
    last->next = NULL;

    tc_lock_acquire(&pool.lock, TC_RANK_RECORDS);
    batch->next_batch = pool.batches[kind];
    tc_store_release(&pool.batches[kind], batch);
    tc_lock_release(&pool.lock, TC_RANK_RECORDS);
}

void tc_records_lock_step(enum tc_lock_step step)
{
    tc_lock_step(&pool.lock, TC_RANK_RECORDS, step);
}
