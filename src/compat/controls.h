/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The names that mallctl knows, and what each does. */
#ifndef TC_COMPAT_CONTROLS_H
#define TC_COMPAT_CONTROLS_H

#include "base/compiler.h"

#include <errno.h>

/* In a name, these stand for an arena's index and a class. */
#define TC_ARENA_MARK '@'
#define TC_CLASS_MARK '#'

/* A value of any type fills the low bytes of a word. */
struct tc_query {
    size_t arena, cls;
    bool writes;
    uint64_t in;
    uint64_t out;
    size_t detail; /* from the control */
};

TC_INLINE int tc_query_answer(struct tc_query *query, uint64_t value)
{
    query->out = value;
    return 0;
}

/* For a value that can be written only if that changes nothing. */
TC_INLINE int tc_query_keep(struct tc_query *query, uint64_t value)
{
    return query->writes && query->in != value ? ENOENT : tc_query_answer(query, value);
}

/* Returns zero or mallctl's error. */
typedef int tc_control_function(struct tc_query *query);

struct tc_control {
    const char *name;
    uint8_t out_size, in_size; /* zero if it cannot be read, or written */
    bool creates;              /* reading is what makes something, so the value must have room */
    tc_control_function *run;  /* without one, the value is `detail` */
    size_t detail;
};

extern TC_HIDDEN const struct tc_control tc_controls[];
extern TC_HIDDEN const size_t tc_control_count;

/* Sets the time within which unused memory goes back: ms, TC_DECAY_NEVER or TC_UNSET. */
void tc_ctl_set_decay(size_t ms);

tc_control_function tc_ctl_arena_limit, tc_ctl_arena_initialized, tc_ctl_arena_create,
    tc_ctl_arena_reset, tc_ctl_arena_destroy, tc_ctl_arena_lookup, tc_ctl_arena_purge,
    tc_ctl_arena_decay, tc_ctl_arena_dirty_decay, tc_ctl_arena_muzzy_decay, tc_ctl_arena_figure;

#endif
