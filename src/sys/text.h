/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Formatting without allocating. Text gathers in a buffer, which goes to its
 * sink when it is full or flushed, so a short message is one write.
 *
 * Formats take %s, %.*s, %c, %d, %u, %x, %p and %%, with z or l, a width, and
 * the flags - and 0. Control characters in a %s argument are escaped.
 */
#ifndef TC_SYS_TEXT_H
#define TC_SYS_TEXT_H

#include "base/compiler.h"

#include <stdarg.h>

struct tc_text {
    void (*sink)(void *context, const char *bytes, size_t length);
    void *context;
    size_t length;
    char buffer[1024];
};

void tc_text_put(struct tc_text *text, char c);
TC_PRINTF(2) void tc_text_add(struct tc_text *text, const char *format, ...);
void tc_text_add_list(struct tc_text *text, const char *format, va_list arguments);
/* Adds a whole line, headed "tcalloc: ". */
void tc_text_add_line(struct tc_text *text, const char *format, va_list arguments);
void tc_text_flush(struct tc_text *text);

#endif
