/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding the bounds of threads' stacks. */
#include "leak/unused.h"

#include "base/bits.h"
#include "sys/memory.h"

/* glibc's control block is smaller than this. */
#define CONTROL_BLOCK_MOST (4 * TC_KIB)
/* glibc makes no smaller stack. */
#define SMALLEST_STACK (16 * TC_KIB)

static const struct tc_range NOTHING;

/* Three words in a row of glibc's control block, at an offset that varies with the version. */
struct stack_fields {
    uintptr_t start, size, guard_size; /* the guard is at the start, and counts in the size */
};

static bool describes_stack_of(const struct stack_fields *fields, uintptr_t handle)
{
    /* A size is less than an address, which rules out the block's pointers to itself. */
    return fields->size >= SMALLEST_STACK && fields->size < fields->start &&
           fields->start < handle && fields->guard_size < handle - fields->start &&
           fields->guard_size % tc_page_size == 0 &&
           fields->start + fields->size - handle - 1 < TC_MAX_PAGE_SIZE;
}

/* All zeroes for the main thread, and under other C libraries. */
static struct stack_fields find_stack_fields(const char *handle)
{
    struct stack_fields fields = {0};
    const char *bytes = NULL;
    for (const char *at = handle; at < handle + CONTROL_BLOCK_MOST; at += sizeof(uintptr_t)) {
        size_t offset = (uintptr_t)at % tc_page_size;
        if ((!bytes || !offset) && !(bytes = tc_page_view(at - offset)))
            break;
        fields = (struct stack_fields){fields.size, fields.guard_size,
                                       *(const uintptr_t *)(bytes + offset)};
        if (describes_stack_of(&fields, (uintptr_t)handle))
            return fields;
    }
    return (struct stack_fields){0};
}

static struct tc_range stack_below(const char *handle, struct stack_fields fields)
{
    return fields.size ? (struct tc_range){(const char *)(fields.start + fields.guard_size), handle}
                       : NOTHING;
}

static bool holds(struct tc_range range, const char *address)
{
    return range.start <= address && address < range.end;
}

/* Every thread is asked, since one may run on an array in another's stack. */
static struct tc_range below_every_thread(const struct tc_world *world, struct tc_range stack)
{
    for (size_t i = 0; i < world->count; i++) {
        if (holds(stack, world->threads[i].stack))
            stack.end = world->threads[i].stack;
        if (holds(stack, world->threads[i].signal_frame))
            stack.end = world->threads[i].signal_frame;
    }
    return stack;
}

struct tc_range tc_stack_of(const struct tc_thread *thread)
{
    return stack_below(thread->handle, find_stack_fields(thread->handle));
}

struct tc_range tc_unused_by_thread(const struct tc_world *world, const struct tc_thread *thread)
{
    struct tc_range stack = thread->stack ? tc_stack_of(thread) : NOTHING;
    return holds(stack, thread->stack) ? below_every_thread(world, stack) : NOTHING;
}

struct tc_range tc_unused_by_main(const struct tc_world *world, const struct tc_mapping *mapping)
{
    struct tc_range stack = {mapping->start, mapping->end};
    for (size_t i = 0; mapping->main_stack && i < world->count; i++) {
        if (holds(stack, world->threads[i].stack))
            return below_every_thread(world, stack);
    }
    return NOTHING;
}

/* On x86-64 its first and third words point to itself. */
const char *tc_control_block_from(const char *start)
{
    const char *page = tc_align_down((char *)start, tc_page_size);
    const char *bytes = tc_page_view(page);
    for (size_t at = tc_round_up((size_t)(start - page), TC_CACHE_LINE); bytes && at < tc_page_size;
         at += TC_CACHE_LINE) {
        const char *const *words = (const char *const *)(bytes + at);
        if (words[0] == page + at && words[2] == page + at)
            return page + at;
    }
    return NULL;
}

static bool has_thread(const struct tc_world *world, struct tc_range stack)
{
    for (size_t i = 0; i < world->count; i++) {
        if (world->threads[i].handle == stack.end || holds(stack, world->threads[i].stack))
            return true;
    }
    return false;
}

/* A stack that the program supplied has no guard size, and may hold other data by now. */
static bool is_only_a_stack(const struct stack_fields *fields, const struct tc_mapping *mapping)
{
    return fields->guard_size || (mapping->guarded && fields->start == (uintptr_t)mapping->start &&
                                  fields->start + fields->size == (uintptr_t)mapping->end);
}

struct tc_range tc_unused_after_exit(const struct tc_world *world, const struct tc_mapping *mapping,
                                     const char *page)
{
    for (const char *at = page; at < page + tc_page_size && (at = tc_control_block_from(at));
         at += TC_CACHE_LINE) {
        struct stack_fields fields = find_stack_fields(at);
        if (fields.size && is_only_a_stack(&fields, mapping) &&
            !has_thread(world, stack_below(at, fields)))
            return stack_below(at, fields);
    }
    return NOTHING;
}
