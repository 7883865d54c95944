/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Plugins that are opened with RTLD_DEEPBIND look for each symbol in their own dependencies first,
 * and so find libc's malloc and not ours. To give them our heap, the entries for the allocation
 * functions in libc's table of symbols are changed, in memory, to lead to us. All else binds as
 * before. The same is done to a jemalloc or tcmalloc that the program was started with.
 */
#ifndef TC_API_DEEPBIND_H
#define TC_API_DEEPBIND_H

#include "base/compiler.h"

/* Call it before each such dlopen. Only the first call does anything. */
TC_COLD void tc_deepbind_prepare(void);

#endif
