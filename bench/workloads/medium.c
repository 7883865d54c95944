/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Workload 4: many threads replace medium blocks, each doubling of size as likely as another. */
#include "workloads/replace.h"

REPLACING_WORKLOAD(LOG_UNIFORM, create_plain)
