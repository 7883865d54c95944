/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Looking at the program before it runs. */
#ifndef TC_TOOLS_PROGRAM_H
#define TC_TOOLS_PROGRAM_H

/*
 * Says so if the program, found as execvp would find it, will not load a preloaded library,
 * or will keep another allocator beside it.
 */
void warn_unless_preloadable(const char *name);

#endif
