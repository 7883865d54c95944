/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What debug mode puts in a report. All that it says of a block comes from the ledger. */
#ifndef TC_DEBUG_EVIDENCE_H
#define TC_DEBUG_EVIDENCE_H

#include "debug/zones.h"
#include "fault/faults.h"

/* A damaged block, copied out so that it can be reported once the locks are dropped. */
struct tc_evidence {
    struct tc_history block;
    struct tc_changes changes;
};

struct tc_history tc_history_from_ledger(const struct tc_block *block, union tc_free_record freed);

/* Also repairs the block, so that the damage is reported once. The caller may hold locks. */
TC_COLD void tc_evidence_take(struct tc_evidence *evidence, const struct tc_block *block,
                              union tc_free_record freed);

/* For these the caller holds no lock. `call` is a function's name, or NULL at exit. */
TC_COLD void tc_evidence_report(const struct tc_evidence *evidence, const char *call);

/* Takes evidence of a block that only the caller can reach, and reports it. */
TC_COLD void tc_report_damage(struct tc_block block, union tc_free_record freed, const char *call);

#endif
