/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Writing a report. It works whether or not debug mode is on. The text gathers in
 * memory of its own and leaves in one write, so reports from two threads do not
 * mix. The callers hold no lock.
 */
#ifndef TC_TRACE_REPORT_H
#define TC_TRACE_REPORT_H

#include "sys/text.h"
#include "tcalloc.h"
#include "trace/array.h"
#include "trace/stacks.h"
#include "trace/symbols.h"

struct tc_report {
    struct tcalloc_report facts; /* for the program's handler */
    struct tc_text text;
    struct tc_array gathered;
    struct tc_symbols symbols;
    int saved_errno;
    int saved_cancel_state;
};

tcalloc_report_handler tc_report_set_handler(tcalloc_report_handler handler);

/* Until the report is closed, what this thread allocates is not a debug block. */
void tc_report_open(struct tc_report *report, enum tcalloc_fault fault);

/* Adds a line, headed "tcalloc: ". */
TC_PRINTF(2) void tc_report_line(struct tc_report *report, const char *format, ...);
void tc_report_stack(struct tc_report *report, tc_stack stack);

/* Hands any text to the handler or the log. Returns whether a handler asked to carry on. */
bool tc_report_close(struct tc_report *report);

#endif
