/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pool's slots and queues. */
#include "sample/pool.h"

#include "sys/kernel.h"
#include "sys/memory.h"
#include "sys/words.h"

#include <fcntl.h>

#define ROWS 4
#define ROW_STEP_BITS 4
#define USUAL_MAPPING_LIMIT 65530

/* The slots of one size. Each is a closed page and then its room; one more page ends the row. */
struct row {
    char *start;
    size_t room, count;
    struct tc_slot *slots;
    size_t used; /* slots from here on have never had a block */
    struct tc_slot *oldest, *newest;
};

struct tc_pool tc_pool;

static struct row rows[ROWS];
static struct tc_lock lock;

static size_t mapping_limit(void)
{
    char digits[32] = "";
    size_t limit = 0;
    long file =
        tc_syscall3(SYS_openat, AT_FDCWD, (long)"/proc/sys/vm/max_map_count", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return USUAL_MAPPING_LIMIT;
    long length = tc_syscall3(SYS_read, file, (long)digits, sizeof digits);
    tc_syscall3(SYS_close, file, 0, 0);
    return length > 1 && tc_word_to_number((struct tc_word){digits, (size_t)length - 1}, &limit)
               ? limit
               : USUAL_MAPPING_LIMIT;
}

static size_t pitch(const struct row *row)
{
    return tc_page_size + row->room;
}

static size_t extent(const struct row *row)
{
    return row->count * pitch(row) + tc_page_size;
}

bool tc_pool_create(size_t bytes)
{
    /* A live block costs the kernel two mappings, and the program must keep about half. */
    bytes = tc_min(bytes / ROWS, mapping_limit() / 4 * tc_page_size);
    size_t size = 0;
    for (size_t i = 0; i < ROWS; i++) {
        struct row *row = &rows[i];
        row->room = tc_page_size << (i * ROW_STEP_BITS);
        row->count = bytes / row->room;
        row->slots = tc_metadata_alloc(tc_max(row->count, 1) * sizeof *row->slots);
        if (!row->slots)
            return false;
        size += extent(row);
    }
    tc_pool.start = rows[0].count ? tc_memory_reserve(NULL, size) : NULL;
    if (!tc_pool.start)
        return false;
    for (size_t i = 0; i < ROWS; i++)
        rows[i].start = i ? rows[i - 1].start + extent(&rows[i - 1]) : tc_pool.start;
    tc_store_release(&tc_pool.size, size);
    return true;
}

static struct row *row_at(const char *p)
{
    struct row *row = &rows[ROWS - 1];
    while (p < row->start)
        row--;
    return row;
}

/* A block's room is its accessible pages. */
static void describe(struct tc_slot *slot, struct tc_block *block)
{
    static const enum tc_block_state states[] = {[TC_SLOT_UNUSED] = TC_BLOCK_UNUSED,
                                                 [TC_SLOT_LIVE] = TC_BLOCK_LIVE,
                                                 [TC_SLOT_FREED] = TC_BLOCK_FREED};
    enum tc_block_state state = states[tc_load_acquire(&slot->state)];
    char *start = tc_load(&slot->start);
    size_t size = tc_load(&slot->size);
    char *base = tc_align_down(start, tc_page_size);
    size_t room = tc_round_up((size_t)(start - base) + tc_max(size, 1), tc_page_size);
    *block =
        (struct tc_block){start, size, base, room, state, TC_GUARDED, TC_NO_CLASS, .slot = slot};
}

static void enqueue(struct row *row, struct tc_slot *slot)
{
    slot->next = NULL;
    tc_lock_acquire(&lock, TC_RANK_GUARDS);
    *(row->oldest ? &row->newest->next : &row->oldest) = slot;
    row->newest = slot;
    tc_lock_release(&lock, TC_RANK_GUARDS);
}

static struct tc_slot *dequeue(struct row *row)
{
    tc_lock_acquire(&lock, TC_RANK_GUARDS);
    struct tc_slot *slot = row->oldest;
    if (row->used < row->count) {
        slot = &row->slots[row->used];
        tc_raise(&row->used, 1);
    } else if (slot) {
        row->oldest = slot->next;
    }
    tc_lock_release(&lock, TC_RANK_GUARDS);
    return slot;
}

bool tc_pool_take(size_t size, size_t alignment, struct tc_block *block)
{
    struct row *row = rows;
    while (row < rows + ROWS && size > row->room)
        row++;
    struct tc_slot *slot = row < rows + ROWS && alignment <= tc_page_size ? dequeue(row) : NULL;
    if (!slot)
        return false;
    char *end = row->start + (size_t)(slot - row->slots + 1) * pitch(row);
    char *start = end - tc_round_up(tc_max(size, 1), tc_max(alignment, TC_ALIGNMENT));
    char *first_page = tc_align_down(start, tc_page_size);
    if (!tc_memory_open(first_page, (size_t)(end - first_page))) {
        enqueue(row, slot);
        return false;
    }
    tc_store(&slot->state, TC_SLOT_UNUSED);
    tc_store(&slot->start, start);
    tc_store(&slot->size, size);
    describe(slot, block);
    return true;
}

/* A slot that the kernel will not close is not used again. */
void tc_pool_give(const struct tc_block *block)
{
    if (tc_memory_reserve(block->base, block->room))
        enqueue(row_at(block->base), block->slot);
}

static size_t distance(const struct tc_slot *slot, const char *p)
{
    if (tc_load_acquire(&slot->state) == TC_SLOT_UNUSED)
        return SIZE_MAX;
    uintptr_t start = (uintptr_t)tc_load(&slot->start);
    return tc_excess(start, (uintptr_t)p) + tc_excess((uintptr_t)p, start + tc_load(&slot->size));
}

void tc_pool_locate(const void *p, struct tc_block *block)
{
    const struct row *row = row_at(p);
    size_t offset = (size_t)((const char *)p - row->start);
    size_t index = offset / pitch(row);
    struct tc_slot *slot = &row->slots[index];
    size_t ahead = index < row->count ? distance(slot, p) : SIZE_MAX;
    if (index && offset % pitch(row) < tc_page_size && distance(slot - 1, p) < ahead)
        describe(slot - 1, block);
    else if (ahead != SIZE_MAX)
        describe(slot, block);
    else
        *block =
            (struct tc_block){.state = TC_BLOCK_UNUSED, .kind = TC_GUARDED, .cls = TC_NO_CLASS};
}

void tc_pool_walk(tc_block_visitor *visit, void *context)
{
    struct tc_block block;
    for (const struct row *row = rows; tc_pool_exists() && row < rows + ROWS; row++) {
        for (size_t i = 0; i < tc_load(&row->used); i++) {
            describe(&row->slots[i], &block);
            if (block.state == TC_BLOCK_LIVE)
                visit(&block, context);
        }
    }
}

void tc_pool_lock_step(enum tc_lock_step step)
{
    tc_lock_step(&lock, TC_RANK_GUARDS, step);
}
