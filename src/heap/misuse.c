/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The wording of bad frees. It keeps glibc's terms, which people search for. */
#include "heap/misuse.h"

#include "sys/log.h"

#include <stdlib.h>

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

void tc_misuse_describe_pointer(struct tc_text *text, enum tc_call call, const void *p,
                                enum tc_verdict verdict, const struct tc_block *block)
{
    const char *fault = call == TC_CALL_USABLE_SIZE ? "use after free" : "double free";
    tc_text_add(text, "tcalloc: %s(): ", tc_call_name(call));
    if (verdict == TC_BLOCK_FREED) {
        tc_text_add(text, "%s of %p (%zu-byte block)", fault, p, block->usable);
    } else if (verdict == TC_BLOCK_RELEASED) {
        tc_text_add(text, "%s of %p, or invalid pointer (the heap has no block there now)", fault,
                    p);
    } else if (verdict == TC_BLOCK_UNUSED) {
        tc_text_add(text, "invalid pointer %p, or %s (the heap has no block there now)", p, fault);
    } else if (verdict == TC_BLOCK_INTERIOR) {
        ptrdiff_t offset = (const char *)p - block->start;
        tc_text_add(text, "invalid pointer %p (%ld bytes %s the %zu-byte block at %p)", p,
                    labs(offset), offset < 0 ? "before" : "into", block->usable, block->start);
    } else if (!tc_is_aligned(p, TC_ALIGNMENT)) {
        tc_text_add(text, "invalid pointer %p (misaligned, and in no block)", p);
    } else {
        tc_text_add(text,
                    "invalid pointer %p (foreign to this heap: a stack, global or wild address, or "
                    "a block of another malloc, as from a plugin opened with RTLD_DEEPBIND)",
                    p);
    }
}

void tc_misuse_pointer(enum tc_call call, const void *p, enum tc_verdict verdict,
                       const struct tc_block *block)
{
    struct tc_text text = {.sink = tc_log_sink};
    tc_misuse_describe_pointer(&text, call, p, verdict, block);
    if (verdict == TC_BLOCK_FREED || verdict == TC_BLOCK_RELEASED)
        tc_text_add(&text, "; run with TCALLOC_OPTIONS=debug=1 to learn more");
    tc_text_put(&text, '\n');
    tc_text_flush(&text);
    tc_assert(tc_ranks_held == 0);
    abort();
}

void tc_misuse_size(enum tc_call call, const struct tc_block *block, size_t size, size_t alignment)
{
    if (!tc_is_power_of_two(alignment) || !tc_is_aligned(block->start, alignment))
        tc_fatal("%s(): invalid size or alignment: %p is not aligned to %zu", tc_call_name(call),
                 block->start, alignment);
    tc_fatal("%s(): invalid size %zu for %p (%zu-byte block)", tc_call_name(call), size,
             block->start, block->usable);
}
