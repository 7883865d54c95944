/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * All of libtcalloc-keep.a, which tcalloc.pc links in. It names malloc for a program that does not,
 * so that the linker keeps libtcalloc.so under --as-needed, or pulls in libtcalloc.a.
 */
#include <stdlib.h>

void *tc_keep(size_t size)
{
    return malloc(size);
}
