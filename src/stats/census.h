/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The figures that take a walk over the heap: by class, and what is resident.
 * The walk takes no lock, so they are exact only while the other threads are still.
 */
#ifndef TC_STATS_CENSUS_H
#define TC_STATS_CENSUS_H

#include "heap/stats.h"
#include "meta/tables.h"
#include "tcalloc.h"

#define TC_SMALL_MAX_LOG 14
_Static_assert(TC_SMALL_MAX == 1 << TC_SMALL_MAX_LOG, "the first large row follows the classes");

/* The small classes, then one for each power of two. */
#define TC_CENSUS_CLASSES (TC_CLASSES + TC_ADDRESS_BITS - TC_SMALL_MAX_LOG)

void tc_census_classes(struct tcalloc_class_stats classes[TC_CENSUS_CLASSES]);
/* Fails if the kernel will not say. */
bool tc_census_footprint(struct tcalloc_footprint *footprint);

#endif
