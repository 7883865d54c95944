/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * In the reader: the target's mappings and pages, as sys/maps.h wants them. Unlike the image, a
 * view is a copy at an address of ours, so it reaches stacks, and any other mapping.
 */
#ifndef TC_TOOLS_VIEW_H
#define TC_TOOLS_VIEW_H

#include "target.h"

#include "sys/subject.h"

void view_open(const struct target *target, struct tc_subject *subject);

/* The bytes that have been read so far. */
size_t view_traffic(void);

#endif
