/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the kernel has mapped for the process. Nothing here calls malloc. */
#ifndef BENCH_MAPPINGS_H
#define BENCH_MAPPINGS_H

#include <stddef.h>

typedef struct {
    double all_mib;
    double huge_mib; /* the part that is mapped as whole huge pages */
} anonymous_memory;

size_t mapping_count(void);

/* The kernel walks the page tables for this, so keep it out of anything that is timed. */
anonymous_memory anonymous_now(void);

#endif
