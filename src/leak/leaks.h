/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding and reporting the debug blocks that nothing points to. The callers hold no lock. */
#ifndef TC_LEAK_LEAKS_H
#define TC_LEAK_LEAKS_H

#include "base/compiler.h"

/* What a check gives when it cannot be made. */
#define TC_LEAKS_UNKNOWN SIZE_MAX

/* Returns how many blocks are lost and not suppressed. */
size_t tc_leaks_check(bool at_exit);

#endif
