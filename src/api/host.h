/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A library that is loaded after glibc, as part of an extension, is a *guest*: the process keeps
 * the malloc of its host. Yet the extension may bind to our C++ operators, or to a hidden copy of
 * free, while libc and the C++ runtime use the host's. So a guest's new takes its blocks from the
 * host, and a block that is not a guest's own goes back to the host.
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

/* It asks the dynamic linker, so the constructor calls it, and no later call has to. */
TC_COLD enum tc_role tc_find_role(void);

/* For a fast path, which may take the unknown role for a guest's. */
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

/* NULL if the host has no memory. The alignment is a power of two. */
void *tc_host_alloc(size_t size, size_t alignment);

#endif
