/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The stall cases and their limits. common/cases.h describes the command line. */
#include "stalls/stalls.h"

const limited_case cases[] = {
    {"purge-medium", case_purge_medium, "longest_ms", 3, 3600, FIXED},
    {"purge-small", case_purge_small, "longest_ms", 3, 2200, FIXED},
    {"replace", case_replace, "p99.99_ms", 1, 1000, FIXED},
    {"statistics", case_statistics, "longest_ms", 3, 3800, FIXED},
};
const size_t case_count = LENGTH(cases);
