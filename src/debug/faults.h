/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The reports of debug mode's faults. Each aborts, unless the program's handler
 * asks to carry on. All that they say of a block comes from the ledger.
 */
#ifndef TC_DEBUG_FAULTS_H
#define TC_DEBUG_FAULTS_H

#include "debug/zones.h"
#include "heap/misuse.h"
#include "trace/report.h"

#define TC_DUMP_BYTES 32

/* A damaged block, copied out so that it can be reported once the locks are dropped. */
struct tc_evidence {
    char *user;
    size_t size;
    union tc_status status;
    union tc_origin origin;
    union tc_farewell farewell; /* zero for a live block */
    size_t changed;             /* bytes */
    ptrdiff_t first, last;      /* their offsets from `user` */
    size_t dumped;              /* bytes from `first` */
    uint8_t found[TC_DUMP_BYTES], expected[TC_DUMP_BYTES];
};

/* Also repairs the block, so that the damage is reported once. The caller may hold locks. */
TC_COLD void tc_evidence_take(struct tc_evidence *evidence, const struct tc_debug_block *block,
                              union tc_farewell farewell);

/* For the rest the caller holds no lock. `when` is a function's name, or NULL at exit. */
TC_COLD void tc_fault_damage(const struct tc_evidence *evidence, const char *when);

/* Both of the above, for a block that only the caller can reach. */
TC_COLD void tc_fault_in_block(char *start, union tc_farewell farewell, const char *when);

/* `p` is not a live block of either kind. */
TC_COLD void tc_fault_pointer(enum tc_call call, void *p);

TC_COLD void tc_fault_size(enum tc_call call, char *start, size_t size, size_t alignment);
TC_COLD void tc_fault_mismatch(enum tc_call call, char *start);

/* Parts for other reports: the words for a bad write, and a block's history. */
const char *tc_fault_name(enum tcalloc_fault fault);
void tc_fault_add_block(struct tc_report *report, const struct tc_debug_block *block);

#endif
