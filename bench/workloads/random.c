/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Workload 2: each thread replaces its blocks at random; a size's frequency falls with its
 * square. */
#include "workloads/replace.h"

REPLACING_WORKLOAD(INVERSE_SQUARE, create_plain)
