/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pool's slots and queues. */
#include "sample/pool.h"

#include "sys/kernel.h"
#include "sys/memory.h"
#include "sys/words.h"

#include <fcntl.h>

#define RACKS 4
#define RACK_STEP_BITS 4
#define USUAL_MAPPING_LIMIT 65530

/* The slots of one size. Each is a closed page and then its room; one more page ends the rack. */
struct rack {
    char *start;
    size_t room, count;
    struct tc_slot *slots;
    size_t used; /* slots from here on have never had a block */
    struct tc_slot *oldest, *newest;
};

struct tc_pool tc_pool;

static struct rack racks[RACKS];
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

static size_t pitch(const struct rack *rack)
{
    return tc_page_size + rack->room;
}

static size_t extent(const struct rack *rack)
{
    return rack->count * pitch(rack) + tc_page_size;
}

bool tc_pool_create(size_t bytes)
{
    /* A live block costs the kernel two mappings, and the program must keep about half. */
    bytes = tc_min(bytes / RACKS, mapping_limit() / 4 * tc_page_size);
    size_t size = 0;
    for (size_t i = 0; i < RACKS; i++) {
        struct rack *rack = &racks[i];
        rack->room = tc_page_size << (i * RACK_STEP_BITS);
        rack->count = bytes / rack->room;
        rack->slots = tc_metadata_alloc(tc_max(rack->count, 1) * sizeof *rack->slots);
        if (!rack->slots)
            return false;
        size += extent(rack);
    }
    tc_pool.start = racks[0].count ? tc_memory_reserve(NULL, size) : NULL;
    if (!tc_pool.start)
        return false;
    for (size_t i = 0; i < RACKS; i++)
        racks[i].start = i ? racks[i - 1].start + extent(&racks[i - 1]) : tc_pool.start;
    tc_store_release(&tc_pool.size, size);
    return true;
}

static struct rack *rack_at(const char *p)
{
    struct rack *rack = &racks[RACKS - 1];
    while (p < rack->start)
        rack--;
    return rack;
}

char *tc_slot_first_page(const struct tc_slot *slot)
{
    return tc_align_down(slot->user, tc_page_size);
}

char *tc_slot_end(const struct tc_slot *slot)
{
    return tc_align_up(slot->user + tc_max(slot->size, 1), tc_page_size);
}

static void enqueue(struct rack *rack, struct tc_slot *slot)
{
    slot->next = NULL;
    tc_lock_acquire(&lock, TC_RANK_DEBUG);
    *(rack->oldest ? &rack->newest->next : &rack->oldest) = slot;
    rack->newest = slot;
    tc_lock_release(&lock, TC_RANK_DEBUG);
}

static struct tc_slot *dequeue(struct rack *rack)
{
    tc_lock_acquire(&lock, TC_RANK_DEBUG);
    struct tc_slot *slot = rack->oldest;
    if (rack->used < rack->count) {
        slot = &rack->slots[rack->used];
        tc_raise(&rack->used, 1);
    } else if (slot) {
        rack->oldest = slot->next;
    }
    tc_lock_release(&lock, TC_RANK_DEBUG);
    return slot;
}

struct tc_slot *tc_pool_take(size_t size, size_t alignment)
{
    struct rack *rack = racks;
    while (rack < racks + RACKS && size > rack->room)
        rack++;
    struct tc_slot *slot = rack < racks + RACKS && alignment <= tc_page_size ? dequeue(rack) : NULL;
    if (!slot)
        return NULL;
    char *end = rack->start + (size_t)(slot - rack->slots + 1) * pitch(rack);
    char *user = end - tc_round_up(tc_max(size, 1), tc_max(alignment, TC_ALIGNMENT));
    char *first_page = tc_align_down(user, tc_page_size);
    if (!tc_memory_open(first_page, (size_t)(end - first_page))) {
        enqueue(rack, slot);
        return NULL;
    }
    tc_store(&slot->state, TC_SLOT_UNUSED);
    tc_store(&slot->user, user);
    tc_store(&slot->size, size);
    return slot;
}

/* A slot that the kernel will not close is not used again. */
void tc_pool_give(struct tc_slot *slot)
{
    char *start = tc_slot_first_page(slot);
    if (tc_memory_reserve(start, (size_t)(tc_slot_end(slot) - start)))
        enqueue(rack_at(start), slot);
}

static size_t distance(const struct tc_slot *slot, const char *p)
{
    if (tc_load_acquire(&slot->state) == TC_SLOT_UNUSED)
        return SIZE_MAX;
    uintptr_t user = (uintptr_t)tc_load(&slot->user);
    return tc_excess(user, (uintptr_t)p) + tc_excess((uintptr_t)p, user + tc_load(&slot->size));
}

struct tc_slot *tc_pool_find(const void *p)
{
    const struct rack *rack = rack_at(p);
    size_t offset = (size_t)((const char *)p - rack->start);
    size_t index = offset / pitch(rack);
    struct tc_slot *slot = &rack->slots[index];
    size_t ahead = index < rack->count ? distance(slot, p) : SIZE_MAX;
    if (index && offset % pitch(rack) < tc_page_size && distance(slot - 1, p) < ahead)
        return slot - 1;
    return ahead == SIZE_MAX ? NULL : slot;
}

void tc_pool_walk(void (*visit)(char *user, size_t size, void *context), void *context)
{
    for (const struct rack *rack = racks; tc_pool_exists() && rack < racks + RACKS; rack++) {
        for (size_t i = 0; i < tc_load(&rack->used); i++) {
            const struct tc_slot *slot = &rack->slots[i];
            if (tc_load_acquire(&slot->state) == TC_SLOT_LIVE)
                visit(tc_load(&slot->user), tc_load(&slot->size), context);
        }
    }
}

static void count_block(__attribute__((unused)) char *user, size_t size, void *context)
{
    struct tc_stats *stats = context;
    size_t pages = tc_round_up(tc_max(size, 1), tc_page_size);
    stats->live += size;
    stats->slab_free += pages - size;
    stats->mapped += pages;
}

void tc_pool_count(struct tc_stats *stats)
{
    tc_pool_walk(count_block, stats);
}

void tc_pool_lock_step(enum tc_lock_step step)
{
    tc_lock_step(&lock, step);
}
