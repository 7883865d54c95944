/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The methods of gperftools' class MallocExtension. Each takes the object first, as C++ passes it,
 * and none looks at it, so the C functions pass NULL. The callers hold no lock.
 */
#ifndef TC_COMPAT_EXTENSION_H
#define TC_COMPAT_EXTENSION_H

#include "compat/containers.h"
#include "compat/export.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a parameter */
#define TC_SELF TC_UNUSED void *self

/* Blocks and threads, in extension_heap.c. */

enum tc_ownership { TC_OWNED = 1, TC_NOT_OWNED };

bool tc_ext_verify_all(TC_SELF);
bool tc_ext_verify_block(TC_SELF, const void *p);
size_t tc_ext_estimated_size(TC_SELF, size_t size);
size_t tc_ext_allocated_size(TC_SELF, const void *p);
enum tc_ownership tc_ext_ownership(TC_SELF, const void *p);
void tc_ext_mark_idle(TC_SELF);
void tc_ext_mark_busy(TC_SELF);
size_t tc_ext_thread_cache_size(TC_SELF);
void tc_ext_release(TC_SELF, size_t size);
void tc_ext_release_all(TC_SELF);

/* Properties and settings, in extension_properties.c. */

bool tc_ext_get_property(TC_SELF, const char *name, size_t *value);
bool tc_ext_set_property(TC_SELF, const char *name, size_t value);
double tc_ext_get_release_rate(TC_SELF);
void tc_ext_set_release_rate(TC_SELF, double rate);

/* Reports on the whole heap, in extension_reports.c. */

#define TC_HISTOGRAM_SIZE 64

struct tc_ext_range {
    uintptr_t address;
    size_t length;
    enum { TC_RANGE_IN_USE, TC_RANGE_FREE, TC_RANGE_UNMAPPED } type;
    double fraction; /* of it that is in use */
};

void tc_ext_print_stats(TC_SELF, char *text, int size);
bool tc_ext_count_blocks(TC_SELF, int *blocks, size_t *bytes, int histogram[TC_HISTOGRAM_SIZE]);
void tc_ext_free_lists(TC_SELF, struct tc_cxx_vector *lists);
void tc_ext_ranges(TC_SELF, void *context, void (*visit)(void *, const struct tc_ext_range *));

/* The heap profile, in extension_profile.c. */

void tc_ext_heap_sample(TC_SELF, void *string);
void **tc_ext_stack_traces(TC_SELF, int *period);
void **tc_ext_growth_traces(TC_SELF);

#endif
