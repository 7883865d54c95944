/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Messages, strings and lists in the environment. The command is short-lived, and frees nothing. */
#ifndef TC_TOOLS_COMMON_H
#define TC_TOOLS_COMMON_H

#include "config.h"

#include <stdbool.h>

/* As env and timeout have them, so that they differ from most programs' own. */
enum { STATUS_FAILED = 125, STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

/* Prints one line on stderr, headed "tcalloc: ", with control characters escaped. */
__attribute__((format(printf, 1, 2))) void say(const char *format, ...);

#define fail(status, ...) (say(__VA_ARGS__), exit(status))

__attribute__((format(printf, 1, 2), returns_nonnull)) char *text_of(const char *format, ...);

enum place { FIRST, LAST };

/* Adds an item to the list in an environment variable. */
void add_to_variable(const char *name, enum place place, char separator, const char *item);

#endif
