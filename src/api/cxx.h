/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What the C++ operators need of the C++ runtime, which the library does not link against.
 *
 * The runtime may be a shared library, loaded at any time. It may also be linked into the program
 * or a plugin, which then has only the parts that its own code needs. Any code that can catch an
 * exception has the parts that throw one, so those are all that we rely on.
 */
#ifndef TC_API_CXX_H
#define TC_API_CXX_H

#include "trace/event.h"

/* After a failure: calls the new handler and tries again, for as long as there is a handler. */
TC_COLD void *tc_cxx_retry(size_t size, size_t alignment, enum tc_call call);

/* The same, but throws std::bad_alloc in place of returning NULL. */
TC_COLD void *tc_cxx_retry_or_throw(size_t size, size_t alignment, enum tc_call call);

/* A guest's new, by the malloc of a host that has no operators. */
void *tc_cxx_new_from_host(size_t size, size_t alignment);

/* try { action(argument); } catch (...) {} */
void tc_cxx_try(void (*action)(void *), void *argument);

#endif
