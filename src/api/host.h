/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A copy of the library that is opened by dlopen, or hidden in a shared object, is a *guest*: the
 * process keeps the malloc of its host. Yet the code around it may bind to our C++ operators, or
 * to our free, while libc and the C++ runtime use the host's. So a guest's new and delete pass
 * their calls on, and a block that is not a guest's own goes back to the host.
 */
#ifndef TC_API_HOST_H
#define TC_API_HOST_H

#include "base/atomic.h"
#include "heap/block.h"

enum tc_role { TC_ROLE_UNKNOWN, TC_IN_CHARGE, TC_GUEST };

extern TC_HIDDEN enum tc_role tc_role;

/* The host's functions. They are set once tc_is_guest has returned true. */
extern TC_HIDDEN struct tc_host {
    int (*posix_memalign)(void **block, size_t alignment, size_t size);
    void *(*malloc)(size_t size);
    void *(*realloc)(void *p, size_t size);
    void (*free)(void *p);
    size_t (*malloc_usable_size)(void *p);
} tc_host;

/* It asks the dynamic linker, so the constructor settles the role, and no later call has to. */
TC_COLD enum tc_role tc_find_role(void);

/* For a fast path, which leaves an unknown role to its slow path. */
TC_INLINE bool tc_may_be_guest(void)
{
    return tc_unlikely(tc_load_plain(&tc_role) != TC_IN_CHARGE);
}

TC_INLINE bool tc_is_guest(void)
{
    enum tc_role role = tc_load_acquire(&tc_role);
    return tc_unlikely(role != TC_IN_CHARGE) && (role == TC_GUEST || tc_find_role() == TC_GUEST);
}

/* For what a lookup has found. The host may have mapped addresses that we have released. */
TC_INLINE bool tc_host_owns(const struct tc_block *found)
{
    return found->state >= TC_BLOCK_RELEASED && tc_is_guest();
}

/* The host's definition of a C++ operator; NULL if it has none, or if we are no guest. */
TC_COLD void *tc_host_operator(const char *symbol);

/* NULL if the host has no memory. */
void *tc_host_alloc(size_t size, size_t alignment);

#endif
