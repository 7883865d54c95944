/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The totals as the program sees them. The caller holds no lock. */
#ifndef TC_STATS_TOTALS_H
#define TC_STATS_TOTALS_H

#include "heap/stats.h"

/* Counts guarded blocks too, and of a debug block only the program's bytes as live. */
void tc_stats_read(struct tc_stats *stats);

#endif
