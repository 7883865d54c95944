/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Messages, strings and lists in the environment. */
#include "common.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((noreturn)) static void out_of_memory(void)
{
    fputs("tcalloc: out of memory\n", stderr);
    exit(STATUS_FAILED);
}

static char *text_of_list(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        out_of_memory();
    return text;
}

char *text_of(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_of_list(format, arguments);
    va_end(arguments);
    return text;
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = text_of_list(format, arguments);
    va_end(arguments);
    fputs("tcalloc: ", stderr);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        fprintf(stderr, iscntrl(*c) ? "\\x%02x" : "%c", *c);
    fputc('\n', stderr);
}

void add_to_variable(const char *name, enum place place, char separator, const char *item)
{
    const char *old = getenv(name);
    if (old && *old)
        item = place == FIRST ? text_of("%s%c%s", item, separator, old)
                              : text_of("%s%c%s", old, separator, item);
    if (setenv(name, item, true) != 0)
        out_of_memory();
}
