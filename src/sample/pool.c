/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pool's slots and queues. */
#include "sample/pool.h"

#include "base/shown.h"
#include "sample/pages.h"
#include "sys/options.h"

/* Records are allocated this many at a time, as their slots come into use. */
#define GROUP_SLOTS 4096
/* Pages are prepared this far ahead: fewer calls, against unused page tables. */
#define PREPARED_AT_ONCE (2 * TC_MIB)

/* The slots of one size. used <= prepared <= shape.count */
struct row {
    struct tc_row_shape shape;
    char *start;
    struct tc_slot **groups;
    size_t used;     /* slots from here on have never had a block, and may have no record */
    size_t prepared; /* slots whose pages can be opened */
    size_t queued;   /* free slots, from the oldest to the newest */
    struct tc_slot *oldest, *newest;
};

struct tc_guard_pool tc_guard_pool;

static struct row *rows;
static size_t row_count;
static struct tc_lock lock;
TC_SHOW(tc_guard_pool);
TC_SHOW(rows);
TC_SHOW(row_count);

bool tc_guard_pool_create(size_t rate)
{
    struct tc_layout layout;
    if (!tc_layout_reserve(&layout, rate))
        return false;
    char *start = layout.start;
    rows = tc_metadata_alloc(layout.rows * sizeof *rows);
    for (row_count = 0; rows && row_count < layout.rows; row_count++) {
        struct tc_row_shape shape = layout.shapes[row_count];
        struct tc_slot **groups =
            tc_metadata_alloc((shape.count / GROUP_SLOTS + 1) * sizeof(struct tc_slot *));
        if (!groups)
            break;
        rows[row_count] = (struct row){shape, start, .groups = groups};
        start += tc_row_extent(&shape, shape.count);
    }
    if (row_count < layout.rows) {
        tc_memory_unmap(layout.start, layout.size);
        return false;
    }
    tc_guard_pool.kind = layout.kind;
    tc_guard_pool.start = layout.start;
    tc_store_release(&tc_guard_pool.size, layout.size);
    return true;
}

static struct row *row_at(const char *p)
{
    struct row *row = rows;
    while (row + 1 < rows + row_count && p >= row[1].start)
        row++;
    return row;
}

/* NULL if the slot has never been used. */
static struct tc_slot *slot_at(const struct row *row, size_t index)
{
    return index < tc_load_acquire(&row->used)
               ? &row->groups[index / GROUP_SLOTS][index % GROUP_SLOTS]
               : NULL;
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
    row->queued++;
    tc_lock_release(&lock, TC_RANK_GUARDS);
}

static bool prepare_more(struct row *row)
{
    size_t pitch = tc_row_pitch(&row->shape);
    size_t more = tc_min(tc_max(PREPARED_AT_ONCE / pitch, 1), row->shape.count - row->prepared);
    if (!more ||
        !tc_pages_prepare(row->start + row->prepared * pitch, tc_row_extent(&row->shape, more)))
        return false;
    row->prepared += more;
    return true;
}

/* NULL if the row is used up, or memory is. */
static struct tc_slot *new_slot(struct row *row)
{
    size_t index = row->used;
    if (index == row->prepared && !prepare_more(row))
        return NULL;
    struct tc_slot **group = &row->groups[index / GROUP_SLOTS];
    if (!*group)
        *group = tc_metadata_alloc(tc_min(row->shape.count - index, GROUP_SLOTS) * sizeof **group);
    if (!*group)
        return NULL;
    struct tc_slot *slot = &(*group)[index % GROUP_SLOTS];
    slot->index = (uint32_t)index;
    tc_store_release(&row->used, index + 1);
    return slot;
}

static struct tc_slot *take_slot(struct row *row)
{
    tc_lock_acquire(&lock, TC_RANK_GUARDS);
    struct tc_slot *slot = row->queued <= row->shape.kept_freed ? new_slot(row) : NULL;
    if (!slot && row->oldest) {
        slot = row->oldest;
        row->oldest = slot->next;
        row->queued--;
    }
    tc_lock_release(&lock, TC_RANK_GUARDS);
    return slot;
}

/* A room is aligned only to a page, so a stricter alignment needs space to move the block in. */
static struct row *row_for(size_t size, size_t alignment)
{
    size_t leeway = tc_excess(alignment, tc_page_size);
    if (leeway && tc_guard_pool.kind != TC_GUARD_POOL_GROWING)
        return NULL;
    for (struct row *row = rows; row < rows + row_count; row++) {
        if (size <= tc_excess(row->shape.room, leeway))
            return row;
    }
    return NULL;
}

static char *place(const struct row *row, size_t index, size_t size, size_t alignment)
{
    char *room = row->start + tc_row_extent(&row->shape, index);
    return tc_load(&tc_options.guard_side) == TC_GUARD_BEFORE
               ? tc_align_up(room, alignment)
               : tc_align_down(room + row->shape.room - size, alignment);
}

bool tc_guard_pool_take(size_t size, size_t alignment, struct tc_block *block)
{
    size_t bytes = tc_max(size, 1);
    struct row *row = row_for(bytes, alignment);
    struct tc_slot *slot = row ? take_slot(row) : NULL;
    if (!slot)
        return false;
    char *start = place(row, slot->index, bytes, tc_max(alignment, TC_ALIGNMENT));
    char *first_page = tc_align_down(start, tc_page_size);
    char *end = tc_align_up(start + bytes, tc_page_size);
    if (!tc_pages_open(first_page, (size_t)(end - first_page))) {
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
void tc_guard_pool_give(const struct tc_block *block)
{
    if (tc_pages_close(block->base, block->room, block->size >= tc_page_size))
        enqueue(row_at(block->base), block->slot);
}

static size_t distance(const struct tc_slot *slot, const char *p)
{
    if (!slot || tc_load_acquire(&slot->state) == TC_SLOT_UNUSED)
        return SIZE_MAX;
    uintptr_t start = (uintptr_t)tc_load(&slot->start);
    return tc_excess(start, (uintptr_t)p) + tc_excess((uintptr_t)p, start + tc_load(&slot->size));
}

void tc_guard_pool_locate(const void *p, struct tc_block *block)
{
    const struct row *row = row_at(p);
    size_t offset = (size_t)((const char *)p - row->start);
    size_t index = offset / tc_row_pitch(&row->shape);
    bool between_rooms = index && offset % tc_row_pitch(&row->shape) < tc_page_size;
    struct tc_slot *slot = slot_at(row, index);
    struct tc_slot *previous = between_rooms ? slot_at(row, index - 1) : NULL;
    size_t to_slot = distance(slot, p);
    if (previous && distance(previous, p) < to_slot)
        describe(previous, block);
    else if (slot && to_slot != SIZE_MAX)
        describe(slot, block);
    else
        *block =
            (struct tc_block){.state = TC_BLOCK_UNUSED, .kind = TC_GUARDED, .cls = TC_NO_CLASS};
}

void tc_guard_pool_walk(tc_block_visitor *visit, void *context)
{
    struct tc_block block;
    for (size_t i = 0; tc_guard_pool_exists() && i < row_count; i++) {
        struct tc_slot *slot;
        for (size_t index = 0; (slot = slot_at(&rows[i], index)); index++) {
            describe(slot, &block);
            if (block.state == TC_BLOCK_LIVE)
                visit(&block, context);
        }
    }
}

void tc_guard_pool_lock_step(enum tc_lock_step step)
{
    tc_lock_step(&lock, TC_RANK_GUARDS, step);
}
