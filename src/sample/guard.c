/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Making, checking and freeing guarded blocks. */
#include "sample/guard.h"

#include "sample/trap.h"
#include "sys/memory.h"
#include "sys/options.h"
#include "trace/report.h"
#include "trace/self.h"
#include "trace/unwind.h"

#include <stdlib.h>
#include <string.h>

/* What fills the bytes beside a block that no page can guard. */
#define ZONE_BYTE 0xfd
#define FRONT_ZONE 64

/* Until a program goes on after a fault, every closed page is a fresh one. */
static bool pages_were_opened;

TC_INLINE struct tc_event event_now(enum tc_call call)
{
    return (struct tc_event){call, tc_self_thread(),
                             tc_stack_sample(TC_THIS_FRAME, tc_options.stack_depth)};
}

static size_t front_size(const struct tc_slot *slot)
{
    return tc_min((size_t)(slot->user - tc_slot_first_page(slot)), FRONT_ZONE);
}

void *tc_guard_alloc(const struct tc_request *request, enum tc_call call)
{
    struct tc_slot *slot = tc_pool_take(request->size, request->alignment);
    if (!slot)
        return NULL;
    char *tail = slot->user + slot->size;
    tc_trap_install();
    memset(slot->user - front_size(slot), ZONE_BYTE, front_size(slot));
    memset(tail, ZONE_BYTE, (size_t)(tc_slot_end(slot) - tail));
    if (request->zeroed && tc_load(&pages_were_opened))
        memset(slot->user, 0, slot->size);
    slot->birth = event_now(call);
    tc_store_release(&slot->state, TC_SLOT_LIVE);
    return slot->user;
}

static void add_event(struct tc_report *report, const char *what, struct tc_event event)
{
    tc_report_event(report, what, tc_call_name(event.call), event.thread, event.stack);
}

static void add_history(struct tc_report *report, const struct tc_slot *slot, const char *address)
{
    report->facts.block = slot->user;
    report->facts.size = slot->size;
    report->facts.offset = address - slot->user;
    tc_report_line(report, "  block %p, %zu bytes, guarded", (void *)slot->user, slot->size);
    add_event(report, "allocated", slot->birth);
    if (slot->state == TC_SLOT_FREED)
        add_event(report, "freed", slot->death);
}

static void finish(struct tc_report *report, struct tc_event detection)
{
    add_event(report, "detected", detection);
    if (!tc_report_close(report))
        abort();
}

static TC_COLD void report_pointer(enum tc_call call, char *p, const struct tc_slot *slot)
{
    struct tc_event now = event_now(call);
    struct tc_block block = {.start = slot ? slot->user : NULL, .usable = slot ? slot->size : 0};
    enum tc_verdict verdict = !slot              ? TC_BLOCK_UNUSED
                              : p == block.start ? TC_BLOCK_FREED
                                                 : TC_BLOCK_INTERIOR;
    struct tc_report report;
    tc_report_open(&report,
                   verdict == TC_BLOCK_FREED ? TCALLOC_DOUBLE_FREE : TCALLOC_INVALID_POINTER);
    report.facts.block = p;
    tc_misuse_describe_pointer(&report.text, call, p, verdict, &block);
    tc_text_put(&report.text, '\n');
    if (slot)
        add_history(&report, slot, p);
    finish(&report, now);
}

struct tc_slot *tc_guard_expect(enum tc_call call, void *p)
{
    struct tc_slot *slot = tc_pool_find(p);
    if (slot && tc_load(&slot->state) == TC_SLOT_LIVE && slot->user == p)
        return slot;
    report_pointer(call, p, slot);
    return NULL;
}

static const char *first_changed(const char *from, const char *to)
{
    while (from < to && (uint8_t)*from == ZONE_BYTE)
        from++;
    return from < to ? from : NULL;
}

static TC_COLD void report_damage(const struct tc_slot *slot, const char *at, struct tc_event now)
{
    struct tc_report report;
    tc_report_open(&report, at < slot->user ? TCALLOC_UNDERFLOW : TCALLOC_OVERFLOW);
    tc_report_line(&report, "%s(): buffer %s in %p (%zu-byte block) at offset %ld",
                   tc_call_name(now.call), at < slot->user ? "underflow" : "overflow",
                   (void *)slot->user, slot->size, (long)(at - slot->user));
    add_history(&report, slot, at);
    finish(&report, now);
}

void tc_guard_free(void *p, enum tc_call call)
{
    struct tc_slot *slot = tc_guard_expect(call, p);
    if (!slot)
        return;
    struct tc_event now = event_now(call);
    const char *changed = first_changed(slot->user + slot->size, tc_slot_end(slot));
    if (!changed)
        changed = first_changed(slot->user - front_size(slot), slot->user);
    if (changed)
        report_damage(slot, changed, now);
    if (tc_exchange(&slot->state, TC_SLOT_FREED) != TC_SLOT_LIVE) {
        report_pointer(call, p, slot);
        return;
    }
    slot->death = now;
    tc_trap_install();
    tc_pool_give(slot);
}

/* No stricter than the heap for C++, so that guards stop no program that is safe without them. */
void tc_guard_free_sized(void *p, size_t size, size_t alignment, enum tc_call call)
{
    const struct tc_slot *slot = tc_guard_expect(call, p);
    if (!slot)
        return;
    bool lenient = call == TC_CALL_DELETE || call == TC_CALL_DELETE_ARRAY;
    bool aligned = tc_is_power_of_two(alignment) && tc_is_aligned(p, alignment);
    if (lenient ? size > tc_round_up(slot->size, TC_ALIGNMENT) : size != slot->size || !aligned) {
        struct tc_event now = event_now(call);
        struct tc_report report;
        tc_report_open(&report, TCALLOC_INVALID_SIZE);
        tc_report_line(&report, "%s(): invalid size %zu%s for %p (%zu-byte block)",
                       tc_call_name(call), size, aligned ? "" : " or alignment", p, slot->size);
        add_history(&report, slot, p);
        finish(&report, now);
    }
    tc_guard_free(p, call);
}

/* A fault in a live block's own pages comes of the program's mprotect, or of running it. */
struct tc_slot *tc_guard_culprit(const char *address)
{
    struct tc_slot *slot = tc_pool_holds(address) ? tc_pool_find(address) : NULL;
    bool open = slot && tc_load_acquire(&slot->state) == TC_SLOT_LIVE &&
                address >= tc_slot_first_page(slot) && address < tc_slot_end(slot);
    return open ? NULL : slot;
}

static const struct {
    enum tcalloc_fault after_free;
    const char *name, *with_article;
} ACCESSES[] = {
    [TC_ACCESS_READ] = {TCALLOC_READ_AFTER_FREE, "read", "a read"},
    [TC_ACCESS_WRITE] = {TCALLOC_WRITE_AFTER_FREE, "write", "a write"},
    [TC_ACCESS_UNKNOWN] = {.name = "access", .with_article = "an access"},
};

bool tc_guard_report_access(const struct tc_slot *slot, char *address, enum tc_access access,
                            uintptr_t instruction)
{
    /* Another thread may take the slot while the report is being written. */
    const struct tc_slot block = *slot;
    bool freed = block.state == TC_SLOT_FREED;
    bool before = address < block.user;
    tc_stack stack = tc_stack_interrupted(instruction);
    struct tc_report report;
    if (freed) {
        tc_report_open(&report, ACCESSES[access].after_free);
        tc_text_add(&report.text, "tcalloc: guard: %s after free", ACCESSES[access].name);
    } else {
        tc_report_open(&report, before ? TCALLOC_UNDERFLOW : TCALLOC_OVERFLOW);
        tc_text_add(&report.text, "tcalloc: guard: buffer %s by %s",
                    before ? "underflow" : "overflow", ACCESSES[access].with_article);
    }
    tc_text_add(&report.text, " in %p (%zu-byte block) at offset %ld\n", (void *)block.user,
                block.size, (long)(address - block.user));
    add_history(&report, &block, address);
    tc_report_event(&report, "detected", NULL, tc_self_thread(), stack);
    if (!tc_report_close(&report))
        return false;
    tc_store(&pages_were_opened, true);
    return tc_memory_open(tc_align_down(address, tc_page_size), tc_page_size);
}
