/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The variables that the tcalloc command copies out of a process or a core file, in order to run
 * this library's own statistics, lookup and iterator on that heap; see outside/root.h.
 *
 * Every variable that those read must be shown, or they see its initial value. One that holds the
 * address of code or of constants must not be, since that means nothing in the command.
 *
 * There, a pointer to a shown variable leads to a second copy of it. So those readers must not
 * compare such a pointer with the variable's address, except to find the end of a shown list.
 */
#ifndef TC_BASE_SHOWN_H
#define TC_BASE_SHOWN_H

#include "base/compiler.h"

/* The name is not a pointer, since core files leave constants out. */
struct tc_shown {
    char name[24];
    void *address;
    uint32_t size;
    uint32_t is_list;
};

/* Nothing names an entry, so a linker that collects garbage has to be told to keep it. */
#if __has_attribute(retain)
#define TC_RETAIN retain
#else
#define TC_RETAIN
#endif

/* The entry is global so that two shown variables of one name fail to link. */
#define TC_SHOW_AS(variable, is_list)                                                     \
    _Static_assert(sizeof #variable <= sizeof((struct tc_shown){0}.name), "a long name"); \
    __attribute__((used, TC_RETAIN, section("tc_shown"), aligned(8)))                     \
    TC_HIDDEN struct tc_shown tc_shown_##variable = {#variable, &(variable),              \
                                                     sizeof(__typeof__(variable)), is_list}

#define TC_SHOW(variable) TC_SHOW_AS(variable, false)
/* For a struct cds_list_head, which the command can then follow forwards. */
#define TC_SHOW_LIST(head) TC_SHOW_AS(head, true)

#endif
