/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Filling in the root. */
#include "outside/root.h"

#include "arena/recast.h"
#include "cache/cache.h"
#include "debug/ledger.h"
#include "debug/queue.h"
#include "sample/pool.h"
#include "sample/sites.h"
#include "user/slab.h"

#include <sys/auxv.h>

/* The linker's names for the ends of the section. */
extern TC_HIDDEN const struct tc_shown __start_tc_shown[], __stop_tc_shown[];

struct tc_mailbox tc_mailbox TC_LINE_ALIGNED;

/* With a value, it is among the data that the file maps, where the command looks for it. */
static struct tc_root root = {.version = PACKAGE_VERSION};

/* FNV-1a. */
uint64_t tc_hash(const void *bytes, size_t size)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3;
    return hash;
}

struct tc_root tc_root_describe(void)
{
    /* The version tells releases apart. These tell builds of one version, whatever the compiler. */
    static const uint32_t shapes[] = {
        TC_MAX_ARENAS,
        TC_CLASSES,
        sizeof(struct tc_root),
        sizeof(struct tc_arena),
        sizeof(struct tc_space),
        sizeof(struct tc_span),
        sizeof(struct tc_slab),
        sizeof(struct tc_cache),
        sizeof(struct tc_survivors),
        sizeof(struct tc_leaf),
        sizeof(struct tc_ledger_leaf),
        sizeof(struct tc_chunk),
        sizeof(struct tc_slot),
        sizeof(struct tc_site),
        sizeof(struct tc_mailbox),
        sizeof(struct tc_user_slab),
        sizeof(struct tc_member),
    };
    size_t size = (uintptr_t)__stop_tc_shown - (uintptr_t)__start_tc_shown;
    return (struct tc_root){.self = &root,
                            .version = PACKAGE_VERSION,
                            .layout = tc_hash(shapes, sizeof shapes),
                            .shown = __start_tc_shown,
                            .shown_count = size / sizeof *__start_tc_shown,
                            .shown_hash = tc_hash(__start_tc_shown, size)};
}

void tc_root_publish(void)
{
    root = tc_root_describe();
    root.mailbox = getauxval(AT_SECURE) ? NULL : &tc_mailbox;
    root.bins_offset = (char *)&tc_thread_bins - (char *)__builtin_thread_pointer();
    tc_store_release(&root.magic, TC_ROOT_MAGIC);
}
