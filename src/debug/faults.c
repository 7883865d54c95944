/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The wording of debug mode's reports. */
#include "debug/faults.h"

#include "debug/debug.h"
#include "debug/quarantine.h"
#include "trace/report.h"

#include <stdlib.h>

#define DUMP_ROW 16

static struct tc_debug_block block_at(char *start)
{
    struct tc_debug_block block;
    union tc_table table = tc_ledger_table(start);
    tc_ledger_describe(start, table.kind, tc_ledger_record(table, start), &block);
    return block;
}

static void add_history(struct tc_report *report, const struct tc_evidence *block)
{
    union tc_farewell farewell = block->farewell;
    report->facts.block = block->user;
    report->facts.size = block->size;
    report->facts.serial = block->origin.serial;
    tc_report_line(report, "  block %p, %zu bytes, serial %zu", (void *)block->user, block->size,
                   (size_t)block->origin.serial);
    tc_report_event(report, "allocated", tc_call_name(block->origin.call), block->origin.thread,
                    block->status.stack);
    if (farewell.word)
        tc_report_event(report, "freed", tc_call_name(farewell.call), farewell.thread,
                        farewell.stack);
    else if (block->status.state != TC_LIVE)
        tc_report_line(report, "  freed before the oldest block in the quarantine");
}

void tc_fault_add_block(struct tc_report *report, const struct tc_debug_block *block)
{
    struct tc_evidence evidence = {block->user, block->size, block->status, block->record->origin,
                                   .farewell = tc_quarantine_find(block->start)};
    add_history(report, &evidence);
}

static void finish(struct tc_report *report, const char *when)
{
    tc_report_event(report, when ? "detected" : "detected at exit", when, tc_self_thread(),
                    report->detection);
    if (!tc_report_close(report))
        abort();
}

/* The stack is taken first: inside a report, the general unwinders are out of bounds. */
TC_INLINE void begin(struct tc_report *report, enum tcalloc_fault fault)
{
    tc_stack stack = tc_stack_capture(TC_THIS_FRAME);
    tc_report_open(report, fault);
    report->detection = stack;
}

static void add_dump(struct tc_report *report, const struct tc_evidence *evidence)
{
    struct tc_text *text = &report->text;
    for (size_t row = 0; row < evidence->dumped; row += DUMP_ROW) {
        size_t end = tc_min(row + DUMP_ROW, evidence->dumped);
        tc_text_add(text, "tcalloc:   %8ld:", (long)evidence->first + (long)row);
        for (size_t i = row; i < end; i++)
            tc_text_add(text, evidence->found[i] == evidence->expected[i] ? " %02x " : "[%02x]",
                        evidence->found[i]);
        tc_text_add(text, "  |");
        for (size_t i = row; i < end; i++) {
            uint8_t byte = evidence->found[i];
            tc_text_put(text, (char)(byte >= ' ' && byte <= '~' ? byte : '.'));
        }
        tc_text_add(text, "|\n");
    }
}

const char *tc_fault_name(enum tcalloc_fault fault)
{
    static const char *const names[] = {[TCALLOC_WRITE_AFTER_FREE] = "write after free",
                                        [TCALLOC_OVERFLOW] = "buffer overflow",
                                        [TCALLOC_UNDERFLOW] = "buffer underflow"};
    return names[fault];
}

void tc_fault_damage(const struct tc_evidence *evidence, const char *when)
{
    enum tcalloc_fault fault = evidence->farewell.word ? TCALLOC_WRITE_AFTER_FREE
                               : evidence->first < 0   ? TCALLOC_UNDERFLOW
                                                       : TCALLOC_OVERFLOW;
    struct tc_report report;
    begin(&report, fault);
    report.facts.offset = evidence->first;
    tc_report_line(&report, "%s%s: %s in %p (%zu-byte block) at offset %ld", when ? when : "exit",
                   when ? "()" : "", tc_fault_name(fault), (void *)evidence->user, evidence->size,
                   (long)evidence->first);
    tc_report_line(&report, "  %zu byte%s changed, at offsets %ld to %ld, shown in brackets:",
                   evidence->changed, evidence->changed == 1 ? "" : "s", (long)evidence->first,
                   (long)evidence->last);
    add_dump(&report, evidence);
    add_history(&report, evidence);
    finish(&report, when);
}

void tc_fault_in_block(char *start, union tc_farewell farewell, const char *when)
{
    struct tc_debug_block block = block_at(start);
    struct tc_evidence evidence;
    tc_evidence_take(&evidence, &block, farewell);
    tc_fault_damage(&evidence, when);
}

/* The debug block that `p` was, or lies in. An ordinary block in use hides what was there before.
 */
static bool find_culprit(char *p, enum tc_verdict verdict, const struct tc_block *around,
                         struct tc_debug_block *block)
{
    struct tc_block whole;
    if (verdict > TC_BLOCK_INTERIOR)
        return tc_ledger_find(p - TC_ALIGNMENT, block) && block->user == p;
    return tc_ledger_find(around->start, block) &&
           (block->status.state != TC_GONE ||
            (block->user == p && tc_block_find(around->start, &whole) != TC_BLOCK_LIVE));
}

void tc_fault_pointer(enum tc_call call, void *p)
{
    struct tc_block around;
    struct tc_debug_block block;
    enum tc_verdict verdict = tc_block_find(p, &around);
    bool known = find_culprit(p, verdict, &around, &block);
    if (!known && !tc_debug_is_on())
        tc_misuse_pointer(call, p, verdict, &around);
    if (known) {
        around = (struct tc_block){.start = block.user, .usable = block.size};
        verdict = p == block.user ? TC_BLOCK_FREED : TC_BLOCK_INTERIOR;
    }
    struct tc_report report;
    begin(&report, verdict == TC_BLOCK_FREED ? TCALLOC_DOUBLE_FREE : TCALLOC_INVALID_POINTER);
    report.facts.block = p;
    tc_misuse_describe_pointer(&report.text, call, p, verdict, &around);
    tc_text_put(&report.text, '\n');
    if (known) {
        report.facts.offset = (char *)p - block.user;
        tc_fault_add_block(&report, &block);
    }
    finish(&report, tc_call_name(call));
}

void tc_fault_size(enum tc_call call, char *start, size_t size, size_t alignment)
{
    struct tc_debug_block block = block_at(start);
    struct tc_report report;
    begin(&report, TCALLOC_INVALID_SIZE);
    if (size != block.size)
        tc_report_line(&report, "%s(): invalid size %zu for %p (%zu-byte block)",
                       tc_call_name(call), size, (void *)block.user, block.size);
    else
        tc_report_line(&report, "%s(): invalid size or alignment: %p was not aligned to %zu",
                       tc_call_name(call), (void *)block.user, alignment);
    tc_fault_add_block(&report, &block);
    finish(&report, tc_call_name(call));
}

void tc_fault_mismatch(enum tc_call call, char *start)
{
    struct tc_debug_block block = block_at(start);
    struct tc_report report;
    begin(&report, TCALLOC_MISMATCH);
    tc_report_line(&report, "%s(): mismatched release of %p (%zu-byte block from %s)",
                   tc_call_name(call), (void *)block.user, block.size,
                   tc_call_name(block.record->origin.call));
    tc_fault_add_block(&report, &block);
    finish(&report, tc_call_name(call));
}
