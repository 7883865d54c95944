/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The wording of bad frees. It keeps glibc's terms, which people search for. */
#include "heap/misuse.h"

#include "sys/log.h"

const char *tc_call_name(enum tc_call call)
{
    static const char *const names[] = {
        [TC_CALL_MALLOC] = "malloc",
        [TC_CALL_NEW] = "operator new",
        [TC_CALL_NEW_ARRAY] = "operator new[]",
        [TC_CALL_REALLOC] = "realloc",
        [TC_CALL_FREE] = "free",
        [TC_CALL_FREE_SIZED] = "free_sized",
        [TC_CALL_FREE_ALIGNED_SIZED] = "free_aligned_sized",
        [TC_CALL_DELETE] = "operator delete",
        [TC_CALL_DELETE_ARRAY] = "operator delete[]",
        [TC_CALL_USABLE_SIZE] = "malloc_usable_size",
    };
    return names[call];
}

#define DEBUG_HINT "; run with TCALLOC_OPTIONS=debug=1 to learn more"

void tc_misuse_pointer(enum tc_call call, const void *p, enum tc_verdict verdict,
                       const struct tc_block *block)
{
    const char *name = tc_call_name(call);
    const char *fault = call == TC_CALL_USABLE_SIZE ? "use after free" : "double free";
    switch (verdict) {
    case TC_BLOCK_FREED:
        tc_fatal("%s(): %s of %p (%zu-byte block)" DEBUG_HINT, name, fault, p, block->usable);
    case TC_BLOCK_RELEASED:
        tc_fatal("%s(): %s of %p, or invalid pointer (the heap has no block there now)" DEBUG_HINT,
                 name, fault, p);
    case TC_BLOCK_UNUSED:
        tc_fatal("%s(): invalid pointer %p, or %s (the heap has no block there now)", name, p,
                 fault);
    case TC_BLOCK_INTERIOR:
        tc_fatal("%s(): invalid pointer %p (%zu bytes into the %zu-byte block at %p)", name, p,
                 (size_t)((const char *)p - block->start), block->usable, block->start);
    default:
        break;
    }
    if (!tc_is_aligned(p, TC_ALIGNMENT))
        tc_fatal("%s(): invalid pointer %p (misaligned, and in no block)", name, p);
    tc_fatal("%s(): invalid pointer %p (foreign to this heap: a stack, global or wild address, or "
             "a block of another malloc, as from a plugin opened with RTLD_DEEPBIND)",
             name, p);
}

void tc_misuse_size(enum tc_call call, const struct tc_block *block, size_t size, size_t alignment)
{
    if (!tc_is_power_of_two(alignment) || !tc_is_aligned(block->start, alignment))
        tc_fatal("%s(): invalid size or alignment: %p is not aligned to %zu", tc_call_name(call),
                 block->start, alignment);
    tc_fatal("%s(): invalid size %zu for %p (%zu-byte block)", tc_call_name(call), size,
             block->start, block->usable);
}
