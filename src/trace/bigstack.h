/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Calling into libraries that need more stack than the thread may have left. */
#ifndef TC_TRACE_BIGSTACK_H
#define TC_TRACE_BIGSTACK_H

#include "base/compiler.h"

/* Runs the function on a stack mapped for the call. False, with no call, if there is no memory. */
bool tc_call_on_large_stack(void (*function)(void *), void *argument);

#endif
