/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Looking for the parts of other allocators that a preload does not replace. */
#ifndef TC_TOOLS_IMPORTS_H
#define TC_TOOLS_IMPORTS_H

/* Names each module of this dynamic program that would still reach jemalloc or tcmalloc. */
void warn_of_second_heap(const char *program);

#endif
