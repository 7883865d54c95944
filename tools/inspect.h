/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The command's other job: looking into a process or a core file. */
#ifndef TC_TOOLS_INSPECT_H
#define TC_TOOLS_INSPECT_H

#include "tcalloc.h"

#include <stdbool.h>

#define PROFILE_PREFIX "tcalloc"

/* Whether the options name one that is not for starting a program. */
bool asks_to_inspect(char **arguments);

/* Returns the exit status. */
int inspect(int count, char **arguments);

/* What --stats=NAME means. It exits if that is nothing. */
enum tcalloc_format format_named(const char *name);

#endif
