/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The command's side of the mailbox; see outside/mailbox.h. */
#ifndef TC_TOOLS_MAILBOX_H
#define TC_TOOLS_MAILBOX_H

#include "target.h"

/*
 * Has the process obey an order, and returns its answer, whose text is then a string of our own.
 * If the order is not picked up in so many seconds, it withdraws it and exits.
 */
struct tc_answer exchange(const struct target *target, struct tc_order *order, double seconds);

#endif
