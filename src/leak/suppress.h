/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The file of suppressions=PATH: one pattern to a line. As in LeakSanitizer, a leak is
 * suppressed if a pattern matches the call that allocated it, or the function, source
 * file or module of any frame of its stack. Inlined calls count as frames.
 */
#ifndef TC_LEAK_SUPPRESS_H
#define TC_LEAK_SUPPRESS_H

#include "trace/array.h"
#include "trace/event.h"
#include "trace/symbols.h"

/* For one check. The caller drops the array afterwards. */
struct tc_suppressor {
    struct tc_symbols *symbols;
    struct tc_array verdicts;
};

/* Reads the file. The constructor does so, before the program can change directory. */
void tc_suppressions_load(void);

bool tc_call_is_suppressed(enum tc_call call);
bool tc_stack_is_suppressed(struct tc_suppressor *suppressor, tc_stack stack);

#endif
