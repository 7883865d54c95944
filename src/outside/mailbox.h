/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The mailbox, through which the tcalloc command gives a process an order. From outside there are
 * only plain reads and writes, so:
 *
 *   The command writes the order, then its ticket, then rings.
 *   The library notes the ticket as taken, then copies the order, and obeys if that has its ticket.
 *   To withdraw, the command clears the ticket, then looks whether it was taken.
 *
 * Each side writes before it reads, so an order that is not taken by then is never obeyed; and one
 * that is taken is always answered. A ticket is the hash of its order, so a mixture of two is void.
 */
#ifndef TC_OUTSIDE_MAILBOX_H
#define TC_OUTSIDE_MAILBOX_H

#include "sys/options.h"
#include "trace/array.h"

enum tc_order_kind { TC_ORDER_PROFILE, TC_ORDER_TRIM, TC_ORDER_LEAKS, TC_ORDER_SET };

struct tc_order {
    uint64_t nonce; /* so that no two orders have one ticket */
    uint64_t kind;
    int64_t process;        /* as getpid gives it there, or 0 if unknown */
    char text[TC_PATH_MAX]; /* the profile's prefix, or the setting */
};

struct tc_answer {
    int64_t error; /* an errno value; ECANCELED if the order was void */
    size_t figure; /* bytes given back, or blocks lost */
    /* The library's messages. They stay until the next order is taken. */
    const char *text;
    size_t length;
};

struct tc_mailbox {
    uint64_t bell; /* all that the slow paths look at */
    uint64_t ticket;
    uint64_t taken, answered;
    struct tc_answer answer;
    struct tc_order order;
    bool busy;             /* a thread is seeing to it, and may write the reply */
    struct tc_array reply; /* holds the answer's text */
};

extern TC_HIDDEN struct tc_mailbox tc_mailbox;

/* A forked child must not obey its parent's order. A needless store would copy the page. */
TC_INLINE void tc_mailbox_after_fork(void)
{
    if (tc_mailbox.bell || tc_mailbox.busy)
        tc_mailbox = (struct tc_mailbox){0};
}

#endif
