/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How many threads can run at once. */
#ifndef TC_SYS_CPUS_H
#define TC_SYS_CPUS_H

#include "base/compiler.h"

/* The CPUs that the process could run on when it first asked, which it does as it starts. */
size_t tc_cpu_count(void);

#endif
