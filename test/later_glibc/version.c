/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Says which glibc a test program runs on. */
#include <gnu/libc-version.h>
#include <stdio.h>

#include "support/scenario.h"

SCENARIO(version)
{
    CHECK(comes_from_tcalloc("malloc"));
    puts(gnu_get_libc_version());
}
