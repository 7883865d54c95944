/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The file of suppressions=PATH: one pattern to a line. A leak is suppressed if a
 * pattern matches the function, source file or module of any frame of its stack.
 */
#ifndef TC_LEAK_SUPPRESS_H
#define TC_LEAK_SUPPRESS_H

#include "trace/stacks.h"
#include "trace/symbols.h"

/* Reads the file, once, before the program can change directory. */
void tc_suppressions_load(void);

bool tc_is_suppressed(struct tc_symbols *symbols, tc_stack stack);

#endif
