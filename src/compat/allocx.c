/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * mallocx and its relatives. Programs use all the bytes that nallocx promises without asking the
 * block, so none that is made or resized here has fewer.
 */
#include "api/slow.h"
#include "block/heaps.h"
#include "compat/arenas.h"
#include "compat/export.h"
#include "compat/flags.h"
#include "debug/debug.h"

#include <errno.h>
#include <string.h>

const char tc_anchor_allocx;

static TC_COLD void *fail(int error)
{
    errno = error;
    return NULL;
}

/* Leaves `heap` as it is if the flags name no arena. False if they name one that does not exist. */
static bool read_arena(int flags, tcalloc_heap **heap)
{
    size_t field = (unsigned)flags >> TC_FLAG_ARENA_SHIFT;
    if (field)
        *heap = tc_index_heap(field - 1);
    return !field || *heap || field - 1 < tc_indices_automatic();
}

static struct tc_request exact_request(size_t size, int flags, tcalloc_heap *heap)
{
    struct tc_request request = {.size = size,
                                 .alignment = tc_flags_alignment(flags),
                                 .zeroed = (unsigned)flags & TC_FLAG_ZERO,
                                 .heap = heap};
    tc_block_make_exact(&request);
    return request;
}

/* For MALLOCX_ZERO: clears a block, if there is one, from this offset to its usable size. */
static void *zero_from(char *p, size_t offset, int flags)
{
    size_t usable = (unsigned)flags & TC_FLAG_ZERO ? tc_slow_usable_size(p) : 0;
    if (usable > offset)
        memset(p + offset, 0, usable - offset);
    return p;
}

/* A request that was sized for debug mode gets more during a fork, or as the mode ends. */
static void *zero_excess(void *p, const struct tc_request *request, int flags)
{
    return zero_from(p, request->size + request->spare, flags);
}

/* A small block that is at hand, or NULL. */
TC_INLINE void *take_small(size_t size, int flags, tcalloc_heap *heap)
{
    size_t alignment = tc_flags_alignment(flags);
    void *block = NULL;
    if (heap)
        block = alignment == TC_ALIGNMENT ? tc_heaps_try_alloc(heap, size) : NULL;
    else if (!tc_fast_alloc_aligned(size, alignment, &block))
        return NULL;
    if (block && (unsigned)flags & TC_FLAG_ZERO)
        memset(block, 0, tc_classes[tc_class_of(tc_round_up(size, alignment))].size);
    return block;
}

static TC_SLOW void *allocate(size_t size, int flags)
{
    tcalloc_heap *heap = NULL;
    tc_slow_begin(TC_CALL_MALLOCX);
    if (!read_arena(flags, &heap))
        return fail(EINVAL);
    void *block = take_small(size, flags, heap);
    if (block)
        return block;
    struct tc_request request = exact_request(size, flags, heap);
    block = tc_block_alloc(&request, (struct tc_event){.call = TC_CALL_MALLOCX});
    return block ? zero_excess(block, &request, flags) : fail(ENOMEM);
}

static TC_SLOW void *allocate_with_flags(size_t size, int flags)
{
    tcalloc_heap *heap = tc_index_heap(((unsigned)flags >> TC_FLAG_ARENA_SHIFT) - (size_t)1);
    bool only_names_heap = heap && !((unsigned)flags & (TC_FLAG_ALIGNMENT | TC_FLAG_ZERO));
    void *block = only_names_heap ? tc_heaps_alloc_as_owner(heap, size) : NULL;
    return tc_likely(block) ? block : allocate(size, flags);
}

TC_COMPAT_ENTRY void *TC_NAME(mallocx)(size_t size, int flags)
{
    void *block;
    if (tc_likely(tc_flags_are_plain(flags) && tc_fast_alloc(size, &block)))
        return block;
    return allocate_with_flags(size, flags);
}

static bool is_in_heap(const struct tc_block *block)
{
    return block->kind != TC_DEBUG && block->kind != TC_GUARDED;
}

/*
 * Whether realloc's way serves. Its spare room keeps growth in small steps from taking quadratic
 * time, where no classes do. Room that a block keeps as it shrinks would not be zeroed when it
 * grows again.
 */
static bool may_resize_freely(const struct tc_block *block, const struct tc_request *request)
{
    if (request->heap != tc_heaps_owner(block))
        return false;
    return tc_debug_blocks_wanted() ||
           (request->size > TC_CACHED_MAX && is_in_heap(block) &&
            !(request->zeroed && block->span && request->size < block->span->requested));
}

/* It asks for the whole promise, since a guarded block would get no more than it is asked for. */
static void *resize_freely(struct tc_block *block, const struct tc_request *request,
                           struct tc_event event)
{
    void *p =
        tc_block_resize_aligned(block, request->size + request->spare, request->alignment, event);
    if (p) {
        tc_block_locate(p, block);
        if (is_in_heap(block) && block->span)
            tc_store(&block->span->requested, request->size);
    }
    return p;
}

/* Gives the block just the size that a new one would have, if it can stay where it is. */
static bool stays(struct tc_block *block, const struct tc_request *request, struct tc_event event)
{
    size_t exact = request->size + request->spare;
    if (!is_in_heap(block) || !tc_is_aligned(block->start, request->alignment))
        return false;
    if (block->size != exact &&
        (exact <= TC_SMALL_MAX || tc_block_stretch(block, exact, exact, event) != exact))
        return false;
    if (block->span)
        tc_store(&block->span->requested, request->size);
    return true;
}

static TC_SLOW void *reallocate(void *p, size_t size, int flags)
{
    struct tc_block block;
    if (!p)
        return allocate(size, flags);
    tc_slow_begin(TC_CALL_RALLOCX);
    if (!tc_block_expect(TC_CALL_RALLOCX, p, &block))
        return fail(EINVAL);
    tcalloc_heap *heap = tc_heaps_owner(&block);
    if (!read_arena(flags, &heap))
        return fail(EINVAL);
    struct tc_request request = exact_request(size, flags, heap);
    struct tc_event event = tc_kinds[block.kind].check(&block, TC_CALL_RALLOCX);
    size_t old_size = block.size;
    if (may_resize_freely(&block, &request))
        p = zero_from(resize_freely(&block, &request, event), old_size, flags);
    else if (stays(&block, &request, event))
        zero_from(p, old_size, flags);
    else
        p = zero_excess(tc_block_move(&block, &request, event), &request, flags);
    return p ? p : fail(ENOMEM);
}

TC_COMPAT_ENTRY void *TC_NAME(rallocx)(void *p, size_t size, int flags)
{
    const struct tc_slab_entry *entry = tc_slab_map_entry(p);
    void *moved;
    if (!tc_flags_are_plain(flags) || size > TC_SMALL_MAX || !tc_fast_is_live(entry, p))
        return reallocate(p, size, flags);
    size_t old_size = tc_fast_usable_size(entry);
    size_t new_size = tc_classes[tc_class_of(size)].size;
    if (new_size == old_size)
        return p;
    if (!tc_fast_alloc(size, &moved))
        return reallocate(p, size, flags);
    memcpy(moved, p, tc_min(old_size, new_size));
    tc_free_for(p, TC_CALL_RALLOCX);
    return moved;
}

TC_COMPAT size_t TC_NAME(xallocx)(void *p, size_t size, size_t extra, int flags)
{
    struct tc_block block;
    tc_slow_begin(TC_CALL_XALLOCX);
    if (!tc_block_expect(TC_CALL_XALLOCX, p, &block))
        return 0;
    struct tc_event event = tc_kinds[block.kind].check(&block, TC_CALL_XALLOCX);
    size_t old_size = block.size;
    if (!tc_is_aligned(p, tc_flags_alignment(flags)))
        return old_size;
    size_t usable = tc_block_stretch(&block, size, size + tc_min(extra, SIZE_MAX - size), event);
    zero_from(p, old_size, flags);
    return usable;
}

static TC_SLOW size_t look_up_size(void *p)
{
    struct tc_block block;
    return p && tc_block_expect(TC_CALL_SALLOCX, p, &block) ? block.size : 0;
}

TC_COMPAT_ENTRY size_t TC_NAME(sallocx)(void *p, TC_UNUSED int flags)
{
    const struct tc_slab_entry *entry = tc_slab_map_entry(p);
    return tc_fast_is_block(entry, p) ? tc_fast_usable_size(entry) : look_up_size(p);
}

TC_COMPAT_ENTRY void TC_NAME(dallocx)(void *p, TC_UNUSED int flags)
{
    tc_free_for(p, TC_CALL_DALLOCX);
}

/* An aligned block may be far larger than its size, which alone is then not enough to go by. */
static TC_SLOW void free_by_size(void *p, size_t size, int flags)
{
    size_t alignment = tc_flags_alignment(flags);
    if (alignment == TC_ALIGNMENT)
        tc_slow_free_sized(p, size, 1, TC_CALL_SDALLOCX);
    else if (size > TC_SMALL_MAX || !tc_fast_free_sized(p, tc_round_up(size, alignment)))
        tc_slow_free_sized(p, size, alignment, TC_CALL_SDALLOCX);
}

TC_COMPAT_ENTRY void TC_NAME(sdallocx)(void *p, size_t size, int flags)
{
    if (tc_unlikely(!tc_fast_free_sized(p, size)))
        free_by_size(p, size, flags);
}

TC_COMPAT size_t TC_NAME(nallocx)(size_t size, int flags)
{
    return tc_size_for_flags(size, flags);
}
