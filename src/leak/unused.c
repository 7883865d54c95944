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

/* NULL for the main thread, and under other C libraries. */
static const struct stack_fields *find_stack_fields(const char *handle)
{
    const char *end = tc_align_down((char *)handle, tc_page_size);
    while (end < handle + CONTROL_BLOCK_MOST && tc_page_is_readable(end))
        end += tc_page_size;
    end = (const char *)tc_min((uintptr_t)end, (uintptr_t)handle + CONTROL_BLOCK_MOST);
    for (const char *at = handle; at + sizeof(struct stack_fields) <= end; at += sizeof(void *)) {
        if (describes_stack_of((const struct stack_fields *)at, (uintptr_t)handle))
            return (const struct stack_fields *)at;
    }
    return NULL;
}

static struct tc_range stack_below(const char *handle, const struct stack_fields *fields)
{
    return (struct tc_range){(const char *)(fields->start + fields->guard_size), handle};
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

struct tc_range tc_unused_by_thread(const struct tc_world *world, const struct tc_thread *thread)
{
    const struct stack_fields *fields = thread->stack ? find_stack_fields(thread->handle) : NULL;
    struct tc_range stack = fields ? stack_below(thread->handle, fields) : NOTHING;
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
static bool is_control_block(const char *address)
{
    const char *const *words = (const char *const *)address;
    return words[0] == address && words[2] == address;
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
    for (const char *at = page; at < page + tc_page_size; at += TC_CACHE_LINE) {
        const struct stack_fields *fields = is_control_block(at) ? find_stack_fields(at) : NULL;
        if (fields && is_only_a_stack(fields, mapping) &&
            !has_thread(world, stack_below(at, fields)))
            return stack_below(at, fields);
    }
    return NOTHING;
}
