/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The footprint cases and their limits. common/cases.h describes the command line. */
#include "footprint/footprint.h"

const limited_case cases[] = {
    {"survivors", case_survivors, "rss_mib", 48, 320, SCALABLE},
    {"turns", case_turns, "peak_mib", 85, 1100, SCALABLE},
    {"idle", case_idle, "rss_mib", 40, 650, SCALABLE},
    {"parked", case_parked, "rss_mib", 64, 2100, SCALABLE},
    {"stranded", case_stranded, "peak_mib", 265, 550, SCALABLE},
    {"cache", case_cache, "peak_mib", 310, 750, SCALABLE},
    {"tiny", case_tiny, "peak_mib", 204, 250, SCALABLE},
    {"phases", case_phases, "peak_mib", 160, 450, SCALABLE},
    {"churn", case_churn, "rss_mib", 4, 1700, SCALABLE},
    {"reuse-buffers", case_reuse_buffers, "refaulted_percent", 10, 700, SCALABLE},
    {"reuse-structure", case_reuse_structure, "refaulted_percent", 10, 150, SCALABLE},
    {"shifting", case_shifting, "growth_percent", 5, 500, SCALABLE},
    {"survivors-trim", case_survivors_trim, "beyond_rss_mib", 8, 320, SCALABLE},
    {"sparse-calloc", case_sparse_calloc, "growth_mib", 8, 550, SCALABLE},
    {"part-used-256k", case_part_used_256k, "peak_mib", 155, 1100, SCALABLE},
    {"part-used-1m", case_part_used_1m, "peak_mib", 390, 550, SCALABLE},
    {"part-used-8k", case_part_used_8k, "peak_mib", 230, 450, SCALABLE},
    {"shrink-small", case_shrink_small, "peak_mib", 125, 250, SCALABLE},
    {"shrink-huge", case_shrink_huge, "peak_mib", 220, 600, SCALABLE},
    {"calloc-again", case_calloc_again, "peak_mib", 130, 750, SCALABLE},
    {"sleepers", case_sleepers, "rss_mib", 32, 400, SCALABLE},
    {"shifting-peak", case_shifting_peak, "peak_mib", 245, 500, SCALABLE},
    {"handoff", case_handoff, "peak_mib", 8, 50, FIXED},
    {"limit-after-trim", case_limit_after_trim, "refusals", 0, 100, FIXED},
    {"mlockall", case_mlockall, "refusals", 0, 50, FIXED},
    {"crowd", case_crowd, "rss_mib", 256, 8400, LARGE},
    {"heap", case_heap, "overhead_percent", 12.5, 12500, LARGE},
};
const size_t case_count = LENGTH(cases);
