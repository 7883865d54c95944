/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Listing the live blocks. The list is made under every lock, in memory outside the
 * heap, and is shown to the program once the locks are dropped.
 */
#include "api/startup.h"
#include "debug/blocks.h"
#include "debug/debug.h"
#include "sample/pool.h"
#include "sample/profile.h"
#include "span/audit.h"
#include "sys/log.h"
#include "sys/memory.h"
#include "trace/report.h"

#include <errno.h>
#include <stdlib.h>

struct item {
    char *address;
    size_t size;
    size_t serial;
    tc_stack stack;
};

struct list {
    struct tc_array memory;
    size_t from, to; /* the serial numbers wanted */
};

static size_t length_of(const struct list *list)
{
    return list->memory.size / sizeof(struct item);
}

static void add(struct list *list, struct item item)
{
    if (!list->memory.failed)
        tc_array_append(&list->memory, &item, sizeof item);
}

static bool add_debug_block(const struct tc_debug_block *block, void *context)
{
    struct list *list = context;
    union tc_origin origin = {tc_load(&block->record->origin.word)};
    if (block->status.state == TC_LIVE && origin.serial > list->from && origin.serial <= list->to)
        add(list, (struct item){block->user, block->size, origin.serial, block->status.stack});
    return true;
}

/* The heap cannot tell whether a debug block is live, so the ledger is asked first. */
static void add_block(struct list *list, char *start, size_t size, bool looks_live)
{
    struct tc_debug_block debug;
    if (tc_ledger_find(start, &debug) && debug.status.state != TC_GONE)
        add_debug_block(&debug, list);
    else if (looks_live)
        add(list, (struct item){.address = start, .size = size});
}

/* The program may have protected a live block of whole pages, or be writing to this word. */
__attribute__((no_sanitize("thread"))) static bool is_marked(char *block, size_t size, uint64_t key)
{
    const char *upper_half = (const char *)tc_mark_word(block) + sizeof(uint32_t);
    if (size >= tc_page_size && tc_is_aligned(block, tc_page_size) && !tc_memory_peek(upper_half))
        return false;
    return *tc_mark_word(block) == tc_mark_for(block, key);
}

static void add_span(struct tc_span *span, void *list)
{
    enum tc_span_state state = tc_span_state(span);
    if (state == TC_SPAN_SLAB) {
        const struct tc_slab *slab = span->slab;
        size_t size = tc_classes[tc_slab_class(slab)].size;
        for (size_t index = 0; index < slab->carved; index++) {
            char *block = span->start + index * size;
            if (!tc_slab_block_is_free(slab, index))
                add_block(list, block, size, !is_marked(block, size, slab->key));
        }
    } else if (state == TC_SPAN_SAMPLED) {
        add_block(list, span->start, tc_sampled_usable_size(span), true);
    } else if (state >= TC_SPAN_CACHED) {
        add_block(list, span->start, span->size, state != TC_SPAN_CACHED);
    }
}

static void add_guarded_block(char *user, size_t size, void *list)
{
    add(list, (struct item){.address = user, .size = size});
}

static int by_serial(const void *a, const void *b)
{
    const struct item *left = a;
    const struct item *right = b;
    return (left->serial > right->serial) - (left->serial < right->serial);
}

static struct list list_between(size_t from, size_t to)
{
    struct list list = {.from = from, .to = to};
    tc_start();
    bool taken = tc_debug_lock_all();
    tc_ledger_walk(add_debug_block, &list);
    tc_debug_unlock_all(taken);
    /* qsort may allocate, and should use up no serial number. */
    int saved_errno = errno;
    tc_self.inside++;
    if (length_of(&list))
        qsort(list.memory.items, length_of(&list), sizeof(struct item), by_serial);
    tc_self.inside--;
    errno = saved_errno;
    return list;
}

/* Drops the list afterwards. */
static int show(struct list list, tcalloc_visitor visit, void *context)
{
    int result = list.memory.failed ? ENOMEM : 0;
    for (size_t i = 0; !result && i < length_of(&list); i++) {
        const struct item *item = (struct item *)list.memory.items + i;
        const uintptr_t *frames = NULL;
        size_t depth = tc_stack_read(item->stack, &frames);
        struct tcalloc_block block = {item->address, item->size, item->serial,
                                      depth ? (void *const *)frames : NULL, depth};
        if (visit(&block, context))
            break;
    }
    tc_array_drop(&list.memory);
    return result;
}

TC_EXPORT int tcalloc_heap_walk(tcalloc_visitor visit, void *context)
{
    struct list list = {.to = SIZE_MAX};
    tc_start();
    bool taken = tc_debug_lock_all();
    tc_spans_walk(add_span, &list);
    tc_pool_walk(add_guarded_block, &list);
    tc_debug_unlock_all(taken);
    return show(list, visit, context);
}

TC_EXPORT size_t tcalloc_serial_now(void)
{
    return tc_serial_divide();
}

TC_EXPORT int tcalloc_heap_walk_between(size_t from, size_t to, tcalloc_visitor visit,
                                        void *context)
{
    return show(list_between(from, to), visit, context);
}

TC_EXPORT size_t tcalloc_report_between(size_t from, size_t to)
{
    struct list list = list_between(from, to);
    if (list.memory.failed || !(tc_debug_blocks_exist() || tc_debug_is_on())) {
        tc_log("tcalloc_report_between(): %s",
               list.memory.failed ? "out of memory"
                                  : "debug mode is off; set TCALLOC_OPTIONS=debug=1");
        tc_array_drop(&list.memory);
        return SIZE_MAX;
    }
    struct tc_report report;
    tc_stack previous = 0;
    tc_report_open(&report, TCALLOC_LEAK);
    for (size_t i = 0; i < length_of(&list); i++) {
        const struct item *item = (struct item *)list.memory.items + i;
        bool repeated = item->stack && item->stack == previous;
        tc_report_line(&report, "alive: serial %zu, %p (%zu-byte block)%s", item->serial,
                       (void *)item->address, item->size,
                       repeated      ? ", allocated as above"
                       : item->stack ? ", allocated at:"
                                     : "");
        if (!repeated)
            tc_report_stack(&report, item->stack);
        previous = item->stack;
        report.facts.size += item->size;
    }
    size_t count = length_of(&list);
    if (count)
        tc_report_line(&report, "alive: %zu bytes in %zu block%s", report.facts.size, count,
                       count == 1 ? "" : "s");
    tc_array_drop(&list.memory);
    tc_report_close(&report);
    return count;
}
