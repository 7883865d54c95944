/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * In the tcalloc command, this library's code describes a copy of another process's heap. What it
 * would ask the kernel about itself must then be asked about that process.
 */
#ifndef TC_SYS_SUBJECT_H
#define TC_SYS_SUBJECT_H

#include "sys/kernel.h"

struct tc_subject {
    long process;
    long pagemap;       /* a descriptor of the kernel's page map of it; negative for a core file */
    const char *tables; /* where it has tc_tables */
    /* For sys/maps.h. */
    const struct tc_mapping *mappings;
    size_t mapping_count;
    const char *(*view)(const char *page);
};

/* NULL in the library itself. */
extern TC_HIDDEN const struct tc_subject *tc_subject;

TC_INLINE long tc_subject_process(void)
{
    return tc_subject ? tc_subject->process : tc_syscall3(SYS_getpid, 0, 0, 0);
}

#endif
