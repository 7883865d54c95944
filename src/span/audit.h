/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Walking the spans, and checking the spaces' invariants, which needs every lock. */
#ifndef TC_SPAN_AUDIT_H
#define TC_SPAN_AUDIT_H

#include "span/space.h"

/* What an audit found wrong first. */
struct tc_damage {
    const char *what;
    const void *where;
};

/* Records the damage if `holds` is false and none is recorded yet. Returns `holds`. */
TC_INLINE bool tc_audit(struct tc_damage *damage, bool holds, const char *what, const void *where)
{
    if (!holds && !damage->what)
        *damage = (struct tc_damage){what, where};
    return holds;
}

/* Visits every span, in address order. Without every lock, a span may change under the visitor. */
void tc_spans_walk(void (*visit)(struct tc_span *span, void *context), void *context);

void tc_spaces_audit(struct tc_damage *damage);

#endif
