/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Listing the live blocks. The list is made under every lock, in memory outside the
 * heap, and is shown to the program once the locks are dropped.
 */
#include "api/startup.h"
#include "block/find.h"
#include "block/whole.h"
#include "debug/debug.h"
#include "debug/ledger.h"
#include "sys/log.h"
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
    size_t from, to; /* the serial numbers wanted of debug blocks */
};

static size_t length_of(const struct list *list)
{
    return list->memory.size / sizeof(struct item);
}

static void add_block(struct tc_block *block, void *context)
{
    struct list *list = context;
    struct item item = {.address = block->start, .size = block->size};
    if (block->kind == TC_DEBUG) {
        item.serial = tc_origin_of(block).serial;
        item.stack = tc_status_of(block).stack;
        if (item.serial <= list->from || item.serial > list->to)
            return;
    }
    if (block->state == TC_BLOCK_LIVE && !list->memory.failed)
        tc_array_append(&list->memory, &item, sizeof item);
}

static struct list list_blocks(unsigned kinds, size_t from, size_t to)
{
    struct list list = {.from = from, .to = to};
    tc_start();
    bool taken = tc_lock_all();
    tc_blocks_walk(kinds, add_block, &list);
    tc_unlock_all(taken);
    return list;
}

static int by_serial(const void *a, const void *b)
{
    const struct item *left = a;
    const struct item *right = b;
    return (left->serial > right->serial) - (left->serial < right->serial);
}

static struct list list_between(size_t from, size_t to)
{
    struct list list = list_blocks(TC_KIND(TC_DEBUG), from, to);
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
    return show(list_blocks(TC_EVERY_KIND, 0, SIZE_MAX), visit, context);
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
