/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * stress-ng 0.15 calls calloc(n, size / n), which can ask for less than the pointer that it then
 * stores there. This makes room for the pointer, so that debug mode can check all the rest.
 */
#include <stdlib.h>

void *__libc_calloc(size_t count, size_t size);

void *calloc(size_t count, size_t size)
{
    if (count < sizeof(void *) && size < sizeof(void *))
        size = sizeof(void *);
    return __libc_calloc(count ? count : 1, size ? size : 1);
}
