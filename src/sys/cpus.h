/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How many threads can run at once. */
#ifndef TC_SYS_CPUS_H
#define TC_SYS_CPUS_H

#include "base/compiler.h"

/* The CPUs that this thread may run on, or SIZE_MAX if the kernel does not say. */
size_t tc_cpu_count(void);

#endif
