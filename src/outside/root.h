/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The root, by which the tcalloc command finds the library in a process or a core file. It lies in
 * the library's writable data and says where all else is, so no symbol or file is needed.
 *
 * It is written once, at start-up. So the library's file has no root, and nor has the command.
 */
#ifndef TC_OUTSIDE_ROOT_H
#define TC_OUTSIDE_ROOT_H

#include "base/shown.h"
#include "outside/mailbox.h"

#define TC_ROOT_MAGIC 0x636f6c6c616374f5

struct tc_root {
    /* These keep their places in every release, so that a command can tell what it cannot read. */
    uint64_t magic;
    const struct tc_root *self; /* tells the root from a copy of it */
    char version[16];
    uint64_t layout;

    const struct tc_shown *shown;
    size_t shown_count;
    uint64_t shown_hash;
    struct tc_mailbox *mailbox; /* NULL if the process obeys no orders */
    ptrdiff_t bins_offset;      /* of tc_thread_bins, from any thread's pointer */
};

void tc_root_publish(void);

/* The root that this copy of the library would publish, but for what only a process has. */
struct tc_root tc_root_describe(void);

/* It detects accidents, not forgeries. */
uint64_t tc_hash(const void *bytes, size_t size);

#endif
