/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Obeying the orders that the tcalloc command leaves in the mailbox. One thread does so at a time.
 */
#ifndef TC_API_ORDERS_H
#define TC_API_ORDERS_H

#include "outside/mailbox.h"

/* Leaves the order to a later call if this one is in no state to obey it. It may allocate. */
TC_COLD void tc_orders_obey(void);

TC_INLINE void tc_orders_check(void)
{
    if (tc_unlikely(tc_load(&tc_mailbox.bell)))
        tc_orders_obey();
}

#endif
