/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the C++ operators need of the C++ runtime, which the library does not link against. */
#ifndef TC_API_CXX_H
#define TC_API_CXX_H

#include "trace/event.h"

/* After a failure: calls the new handler and tries again, or throws std::bad_alloc. */
TC_COLD void *tc_cxx_retry_or_throw(size_t size, size_t alignment, enum tc_call call);

/* Whether the program has set a new handler. */
bool tc_cxx_has_new_handler(void);

/* The runtime's own function of this mangled name, or NULL. It may allocate. */
void *tc_cxx_runtime_function(const char *name);

#endif
