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

typedef void tc_sink(void *context, const char *bytes, size_t length);

struct tc_text {
    tc_sink *sink;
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

/* A line headed "tcalloc: SOURCE: ", of which nothing is printed unless some text is added. */
struct tc_message {
    struct tc_text text;
    tc_sink *sink;
    size_t heading_length; /* zero once some of the line has gone out */
};

void tc_message_begin(struct tc_message *message, tc_sink *sink, const char *source);
void tc_message_end(struct tc_message *message);

#endif
