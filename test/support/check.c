/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Failure reports. They leave by _exit, since the heap may be too damaged for exit handlers. */
#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { STATUS_SKIPPED = 77 };

void check_failed(const char *file, int line, const char *text)
{
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
    _exit(1);
}

void check_at_most(const char *file, int line, const char *text, size_t value, size_t limit)
{
    if (value <= limit)
        return;
    fprintf(stderr, "%s:%d: %zu is above %zu\n", file, line, value, limit);
    check_failed(file, line, text);
}

void skip_test(const char *reason)
{
    puts(reason);
    exit(STATUS_SKIPPED);
}

size_t parse_number(const char *text)
{
    char *end;

    CHECK(text != NULL);
    size_t number = strtoull(text, &end, 0);
    CHECK(end != text && *end == '\0');
    return number;
}
