/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Debian has no libelf for musl. This takes the place of the parts of the command that need it, so
 * that the part which starts a program can be tested there.
 */
#include "inspect.h"
#include "program.h"

#include <stdlib.h>

bool asks_to_inspect(char **arguments)
{
    (void)arguments;
    return false;
}

int inspect(int count, char **arguments)
{
    (void)count, (void)arguments;
    abort();
}

enum tcalloc_format format_named(const char *name)
{
    (void)name;
    abort();
}

void warn_unless_preloadable(const char *name)
{
    (void)name;
}
