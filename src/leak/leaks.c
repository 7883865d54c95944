/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The check for leaks, and its report. */
#include "leak/leaks.h"

#include "block/find.h"
#include "block/whole.h"
#include "leak/reach.h"
#include "leak/roots.h"
#include "leak/suppress.h"
#include "sys/log.h"
#include "sys/options.h"
#include "trace/report.h"
#include "trace/unwind.h"

#include <stdlib.h>
#include <unwind.h>

/* DWARF's numbers for the registers that a call preserves. */
#if defined(__x86_64__)
static const int KEPT_REGISTERS[] = {3, 6, 12, 13, 14, 15};
#else
/* x19 to x29, and d8 to d15, where a compiler may also park a pointer. */
static const int KEPT_REGISTERS[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28,
                                     29, 72, 73, 74, 75, 76, 77, 78, 79};
#endif

/*
 * The stack pointer and registers of the code that called `function`. The scan starts
 * there: deeper frames reuse old stack space, whose stale pointers would hide leaks.
 */
struct caller {
    uintptr_t function;
    bool is_next;
    const char *stack;
    uintptr_t registers[TC_COUNT_OF(KEPT_REGISTERS)];
};

/* The lost blocks of one stack. */
struct group {
    tc_stack stack;
    size_t blocks, bytes;
    const struct tc_node *first;
};

static _Unwind_Reason_Code find_caller(struct _Unwind_Context *context, void *argument)
{
    struct caller *caller = argument;
    if (!caller->is_next) {
        caller->is_next = _Unwind_GetRegionStart(context) == caller->function;
        return _URC_NO_REASON;
    }
    caller->stack = (const char *)_Unwind_GetCFA(context);
    for (size_t i = 0; i < TC_COUNT_OF(KEPT_REGISTERS); i++)
        caller->registers[i] = _Unwind_GetGR(context, KEPT_REGISTERS[i]);
    return _URC_END_OF_STACK;
}

static void reach_from_block(struct tc_block *block, void *reach)
{
    tc_reach_from_block(reach, block->start, block->size);
}

/* Only debug blocks can be reported, so the others count as roots. */
static bool reach_from_roots(struct tc_reach *reach, const struct tc_world *world)
{
    struct tc_roots roots = {world, tc_reach_from_bytes, .context = reach};
    tc_blocks_walk(TC_EVERY_KIND & ~TC_KIND(TC_DEBUG), reach_from_block, reach);
    /* A coroutine's stack, or an alternate one, may be a block that nothing else points to. */
    tc_reach_from_block(reach, (const char *)world->threads, world->count * sizeof *world->threads);
    tc_roots_leave_out(reach->memory.items, reach->memory.capacity, &roots);
    return tc_roots_scan(&roots);
}

static TC_SLOW bool mark(struct tc_reach *reach, struct tc_world *world, uintptr_t entered_by)
{
    struct caller caller = {entered_by, .stack = __builtin_frame_address(0)};
    if (tc_compiler_can_unwind())
        _Unwind_Backtrace(find_caller, &caller);
    bool taken = tc_lock_all();
    bool done = tc_world_stop(world, caller.stack) && tc_reach_list(reach) &&
                reach_from_roots(reach, world);
    if (done) {
        tc_reach_from_block(reach, (const char *)caller.registers, sizeof caller.registers);
        tc_reach_follow(reach);
    }
    tc_world_resume();
    tc_unlock_all(taken);
    return done;
}

static int compare(size_t a, size_t b)
{
    return (a > b) - (a < b);
}

static int by_stack(const void *a, const void *b)
{
    const struct group *left = a;
    const struct group *right = b;
    return left->stack != right->stack ? compare(left->stack, right->stack)
                                       : compare(left->first->serial, right->first->serial);
}

static int largest_first(const void *a, const void *b)
{
    const struct group *left = a;
    const struct group *right = b;
    return left->bytes != right->bytes ? compare(right->bytes, left->bytes) : by_stack(a, b);
}

/* Fills `memory` with groups, sorted by stack, and returns their number. */
static size_t group_lost_blocks(const struct tc_reach *reach, struct tc_array *memory)
{
    memory->size = 0;
    for (size_t i = 0; i < reach->count; i++) {
        const struct tc_node *node = &reach->nodes[i];
        struct group group = {node->stack, 1, node->size, node};
        if (!node->reached)
            tc_array_append(memory, &group, sizeof group);
    }
    struct group *groups = memory->items;
    size_t lost = memory->size / sizeof *groups;
    size_t count = 0;
    if (lost)
        qsort(groups, lost, sizeof *groups, by_stack);
    for (size_t i = 0; i < lost; i++) {
        if (count && groups[count - 1].stack == groups[i].stack) {
            groups[count - 1].blocks++;
            groups[count - 1].bytes += groups[i].bytes;
        } else {
            groups[count++] = groups[i];
        }
    }
    return count;
}

static int has_stack(const void *stack, const void *group)
{
    return compare(*(const tc_stack *)stack, ((const struct group *)group)->stack);
}

/* Block by block, since calls of several functions can share a stack. */
static void suppress_by_call(struct tc_reach *reach)
{
    enum { UNKNOWN, REPORTED, SUPPRESSED };
    uint8_t verdicts[UINT8_MAX + 1] = {UNKNOWN};
    for (size_t i = 0; i < reach->count; i++) {
        struct tc_node *node = &reach->nodes[i];
        if (verdicts[node->call] == UNKNOWN)
            verdicts[node->call] = tc_call_is_suppressed(node->call) ? SUPPRESSED : REPORTED;
        if (!node->reached && verdicts[node->call] == SUPPRESSED)
            tc_reach_node(reach, node);
    }
}

/*
 * Marks the suppressed blocks as reached, and all that they point to. The other threads
 * are running again, which is safe because they have no pointer to a lost block.
 */
static void suppress(struct tc_reach *reach, struct tc_symbols *symbols, struct tc_array *memory)
{
    suppress_by_call(reach);
    size_t count = group_lost_blocks(reach, memory);
    struct group *groups = memory->items;
    struct tc_suppressor suppressor = {.symbols = symbols};
    size_t suppressed = 0;
    for (size_t i = 0; i < count; i++) {
        if (tc_stack_is_suppressed(&suppressor, groups[i].stack))
            groups[suppressed++] = groups[i];
    }
    tc_array_drop(&suppressor.verdicts);
    for (size_t i = 0; suppressed && i < reach->count; i++) {
        struct tc_node *node = &reach->nodes[i];
        if (!node->reached && bsearch(&node->stack, groups, suppressed, sizeof *groups, has_stack))
            tc_reach_node(reach, node);
    }
    tc_reach_follow(reach);
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* Returns the number of lost blocks. */
static size_t report_groups(struct tc_report *report, const struct tc_reach *reach,
                            struct group *groups, size_t count)
{
    size_t lost = 0;
    size_t live_bytes = 0;
    qsort(groups, count, sizeof *groups, largest_first);
    for (const struct group *group = groups; group < groups + count; group++) {
        tc_report_line(report, "leak: %zu bytes in %zu block%s, first %p (serial %zu)%s",
                       group->bytes, group->blocks, plural(group->blocks),
                       (const void *)group->first->user, (size_t)group->first->serial,
                       group->stack ? ", allocated at:" : "");
        tc_report_stack(report, group->stack);
        lost += group->blocks;
        report->facts.size += group->bytes;
    }
    for (size_t i = 0; i < reach->count; i++)
        live_bytes += reach->nodes[i].size;
    tc_report_line(report,
                   "leaks: %zu bytes in %zu block%s lost; %zu bytes in %zu reachable or expected",
                   report->facts.size, lost, plural(lost), live_bytes - report->facts.size,
                   reach->count - lost);
    return lost;
}

size_t tc_leaks_check(bool at_exit)
{
    struct tc_reach reach = {0};
    struct tc_world world = {0};
    struct tc_array groups = {0};
    struct tc_report report;
    size_t lost = 0;
    __builtin_unwind_init(); /* so that the registers are on the stack if the caller is not found */
    bool done = mark(&reach, &world, at_exit ? (uintptr_t)exit : (uintptr_t)tc_leaks_check);
    tc_report_open(&report, TCALLOC_LEAK);
    if (done && tc_options.suppressions[0])
        suppress(&reach, &report.symbols, &groups);
    size_t count = done ? group_lost_blocks(&reach, &groups) : 0;
    if (!done || groups.failed) {
        tc_log("cannot check for leaks: that needs /proc, two free descriptors and some memory");
        lost = TC_LEAKS_UNKNOWN;
    } else if (count) {
        lost = report_groups(&report, &reach, groups.items, count);
        if (world.running)
            tc_report_line(&report, "%zu thread%s would not stop, and may hold some of these",
                           world.running, plural(world.running));
    }
    /* These lists point to the lost blocks, and would hide them from a check by the handler. */
    tc_array_drop(&groups);
    tc_array_drop(&reach.memory);
    tc_report_close(&report);
    return lost;
}
