/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The headlines keep glibc's terms, which people search for. */
#include "fault/faults.h"

#include "arena/arena.h"
#include "user/heaps.h"

#include <stdlib.h>

void tc_fault_pointer(enum tc_call call, const void *p, const struct tc_history *block)
{
    const char *name = tc_call_name(call);
    const char *stale = call >= TC_CALL_SALLOCX ? "use after free" : "double free";
    const char *hint = block->detailed ? "" : "; run with TCALLOC_OPTIONS=debug=1 to learn more";
    ptrdiff_t offset = (const char *)p - block->start;
    struct tc_fault fault = {TCALLOC_INVALID_POINTER, p, block, .call = name};
    if (block->state == TC_BLOCK_FREED && p == block->start) {
        fault.what = TCALLOC_DOUBLE_FREE;
        tc_fault_report(&fault, "%s(): %s of %p (%zu-byte block)%s", name, stale, p, block->size,
                        hint);
    } else if (block->state <= TC_BLOCK_FREED) {
        tc_fault_report(&fault, "%s(): invalid pointer %p (%ld bytes %s the %zu-byte block at %p)",
                        name, p, labs(offset), offset < 0 ? "before" : "into", block->size,
                        (const void *)block->start);
    } else if (block->state == TC_BLOCK_RELEASED) {
        tc_fault_report(&fault,
                        "%s(): %s of %p, or invalid pointer (the heap has no block there now)%s",
                        name, stale, p, hint);
    } else if (block->state == TC_BLOCK_UNUSED) {
        tc_fault_report(&fault, "%s(): invalid pointer %p, or %s (the heap has no block there now)",
                        name, p, stale);
    } else {
        tc_fault_report(&fault, "%s(): invalid pointer %p (%s)", name, p,
                        tc_is_aligned(p, TC_ALIGNMENT)
                            ? "foreign to this heap: a stack, global or wild address, or a block "
                              "of another malloc, as from another namespace of dlmopen"
                            : "misaligned, and in no block");
    }
}

void tc_found_double_free(const void *block, size_t size)
{
    tc_fault_report(&(struct tc_fault){.what = TCALLOC_DOUBLE_FREE},
                    "free(): double free of %p (%zu-byte block), found when the cache was flushed",
                    block, size);
}

void tc_fault_size(enum tc_call call, const struct tc_history *block, size_t size, size_t alignment)
{
    const char *name = tc_call_name(call);
    const void *p = block->start;
    struct tc_fault fault = {TCALLOC_INVALID_SIZE, p, block, .call = name};
    bool aligned = tc_is_power_of_two(alignment) && tc_is_aligned(p, alignment);
    /* A debug block knows the alignment that it was asked for, which may be less than it has. */
    if (block->kind == TC_DEBUG ? size == block->size : !aligned && block->kind != TC_GUARDED)
        tc_fault_report(&fault, "%s(): invalid size or alignment: %p %s not aligned to %zu", name,
                        p, block->kind == TC_DEBUG ? "was" : "is", alignment);
    else
        tc_fault_report(&fault, "%s(): invalid size %zu%s for %p (%zu-byte block)", name, size,
                        aligned || block->kind == TC_DEBUG ? "" : " or alignment", p, block->size);
}

void tc_fault_mismatch(enum tc_call call, const struct tc_history *block)
{
    const char *name = tc_call_name(call);
    tc_fault_report(&(struct tc_fault){TCALLOC_MISMATCH, block->start, block, .call = name},
                    "%s(): mismatched release of %p (%zu-byte block from %s)", name,
                    (const void *)block->start, block->size, tc_call_name(block->allocated.call));
}

static enum tcalloc_fault bad_write_at(const struct tc_history *block, const char *address)
{
    if (block->state == TC_BLOCK_FREED)
        return TCALLOC_WRITE_AFTER_FREE;
    return address < block->start ? TCALLOC_UNDERFLOW : TCALLOC_OVERFLOW;
}

static const char *const BAD_WRITES[] = {[TCALLOC_WRITE_AFTER_FREE] = "write after free",
                                         [TCALLOC_OVERFLOW] = "buffer overflow",
                                         [TCALLOC_UNDERFLOW] = "buffer underflow"};

void tc_fault_damage(const char *call, const struct tc_history *block, ptrdiff_t offset,
                     const struct tc_changes *changes)
{
    const char *address = block->start + offset;
    struct tc_fault fault = {bad_write_at(block, address), address, block, changes, .call = call};
    tc_fault_report(&fault, "%s%s: %s in %p (%zu-byte block) at offset %ld", call ? call : "exit",
                    call ? "()" : "", BAD_WRITES[fault.what], (const void *)block->start,
                    block->size, (long)offset);
}

void tc_fault_refused_write(const char *call, const struct tc_frame *from,
                            const struct tc_history *block, const char *p, size_t size)
{
    struct tc_fault fault = {bad_write_at(block, p), p, block, .call = call, .from = from};
    if (!block->allocated.thread)
        fault.advice = "run with TCALLOC_OPTIONS=debug=1 to see where it was allocated";
    tc_fault_report(&fault,
                    "%s(): %s: refused to write %zu byte%s at offset %ld of %p (%zu-byte block)",
                    call, BAD_WRITES[fault.what], size, size == 1 ? "" : "s",
                    (long)(p - block->start), (const void *)block->start, block->size);
}

bool tc_fault_access(const struct tc_history *block, const char *address, enum tc_access access,
                     uintptr_t instruction)
{
    static const struct {
        enum tcalloc_fault after_free;
        const char *name, *by;
    } accesses[] = {
        [TC_ACCESS_READ] = {TCALLOC_READ_AFTER_FREE, "read", " by a read"},
        [TC_ACCESS_WRITE] = {TCALLOC_WRITE_AFTER_FREE, "write", " by a write"},
        [TC_ACCESS_UNKNOWN] = {.name = "access", .by = " by an access"},
    };
    bool freed = block->state == TC_BLOCK_FREED;
    struct tc_fault fault = {freed ? accesses[access].after_free : bad_write_at(block, address),
                             address, block, .instruction = instruction};
    return tc_fault_report(&fault, "guard: %s%s in %p (%zu-byte block) at offset %ld",
                           freed ? accesses[access].name : BAD_WRITES[fault.what],
                           freed ? " after free" : accesses[access].by, (const void *)block->start,
                           block->size, (long)(address - block->start));
}

void tc_fault_heap(const char *call, const void *handle, bool detailed)
{
    struct tc_history none = {.state = TC_BLOCK_FOREIGN, .detailed = detailed};
    tc_fault_report(&(struct tc_fault){TCALLOC_INVALID_POINTER, handle, &none, .call = call},
                    "%s(): invalid heap %p (%s)", call, handle,
                    (uintptr_t)handle & TC_HANDLE_LIVE ? "destroyed, or never created"
                                                       : "not from tcalloc_heap_create");
}

void tc_fault_in_heap(struct tc_damage damage)
{
    tc_fault_report(&(struct tc_fault){.address = damage.where},
                    "tcalloc_check_heap(): the heap is damaged at %p: %s", damage.where,
                    damage.what);
}
