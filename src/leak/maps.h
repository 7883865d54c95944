/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The process's mappings, read from /proc without allocating. */
#ifndef TC_LEAK_MAPS_H
#define TC_LEAK_MAPS_H

#include "base/compiler.h"

struct tc_mapping {
    const char *start, *end;
    bool writable; /* and readable, and not a device's */
    bool shared;
    bool main_stack;
    bool guarded; /* it starts where an inaccessible mapping ends */
};

/* Visits them in address order. Returns false if they cannot be read. */
bool tc_maps_walk(void (*visit)(const struct tc_mapping *mapping, void *context), void *context);

bool tc_page_is_readable(const char *page);

#endif
