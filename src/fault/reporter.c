/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What follows a fault's headline, and what becomes of the process. */
#include "fault/faults.h"

#include "cache/gate.h"
#include "sys/abort.h"
#include "sys/log.h"
#include "sys/options.h"
#include "sys/self.h"
#include "trace/report.h"

#define DUMP_ROW 16

static void add_changes(struct tc_report *report, const struct tc_changes *changes)
{
    struct tc_text *text = &report->text;
    tc_report_line(
        report, "  %zu byte%s changed, at offsets %ld to %ld, shown in brackets:", changes->count,
        changes->count == 1 ? "" : "s", (long)changes->first, (long)changes->last);
    for (size_t row = 0; row < changes->dumped; row += DUMP_ROW) {
        size_t end = tc_min(row + DUMP_ROW, changes->dumped);
        tc_text_add(text, "tcalloc:   %8ld:", (long)changes->first + (long)row);
        for (size_t i = row; i < end; i++)
            tc_text_add(text, changes->found[i] == changes->expected[i] ? " %02x " : "[%02x]",
                        changes->found[i]);
        tc_text_add(text, "  |");
        for (size_t i = row; i < end; i++) {
            uint8_t byte = changes->found[i];
            tc_text_put(text, (char)(byte >= ' ' && byte <= '~' ? byte : '.'));
        }
        tc_text_add(text, "|\n");
    }
}

static void add_event(struct tc_report *report, const char *what, const char *call, uint32_t thread,
                      tc_stack stack)
{
    tc_report_line(report, "  %s by thread %u%s%s%s%s", what, thread, call ? " in " : "",
                   call ? call : "", call ? "()" : "", stack ? ":" : "");
    tc_report_stack(report, stack);
}

static void add_history(struct tc_report *report, const struct tc_history *block)
{
    struct tc_event made = block->allocated;
    struct tc_event freed = block->freed;
    if (block->kind == TC_GUARDED)
        tc_report_line(report, "  block %p, %zu bytes, guarded", (const void *)block->start,
                       block->size);
    else
        tc_report_line(report, "  block %p, %zu bytes, serial %zu", (const void *)block->start,
                       block->size, block->serial);
    add_event(report, "allocated", tc_call_name(made.call), made.thread, made.stack);
    if (freed.thread)
        add_event(report, "freed", tc_call_name(freed.call), freed.thread, freed.stack);
    else if (block->state == TC_BLOCK_FREED)
        tc_report_line(report, "  freed before the oldest block in the quarantine");
}

static TC_SLOW bool report_in_detail(const struct tc_fault *fault, const char *format,
                                     va_list arguments)
{
    const struct tc_history *block = fault->block;
    const char *start = block->state <= TC_BLOCK_FREED ? block->start : fault->address;
    const struct tc_frame *from = fault->from ? fault->from : TC_THIS_FRAME;
    /* Before the report is opened, since the general unwinders may not run inside one. */
    tc_stack stack = fault->instruction ? tc_stack_interrupted(fault->instruction)
                                        : tc_stack_sample(from, tc_load(&tc_options.stack_depth));
    struct tc_report report;
    tc_report_open(&report, fault->what);
    report.facts.block = start;
    report.facts.size = block->state <= TC_BLOCK_FREED ? block->size : 0;
    report.facts.serial = block->serial;
    report.facts.offset = fault->address - start;
    tc_text_add_line(&report.text, format, arguments);
    if (fault->changes)
        add_changes(&report, fault->changes);
    if (block->allocated.thread)
        add_history(&report, block);
    add_event(&report, fault->call || fault->instruction ? "detected" : "detected at exit",
              fault->call, tc_self_thread(), stack);
    if (fault->advice)
        tc_report_line(&report, "%s", fault->advice);
    return tc_report_close(&report);
}

bool tc_fault_report(const struct tc_fault *fault, const char *format, ...)
{
    bool carry_on = false;
    va_list arguments;
    tc_assert(tc_ranks_held == 0);
    unsigned depth = tc_gate_step_out();
    tc_log_end_diversion();
    va_start(arguments, format);
    if (fault->block && fault->block->detailed)
        carry_on = report_in_detail(fault, format, arguments);
    else
        tc_log_list(format, arguments);
    if (!carry_on && !fault->instruction)
        tc_abort(format, arguments);
    va_end(arguments);
    tc_gate_step_back(depth);
    return carry_on;
}
