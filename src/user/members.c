/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Joining a heap, and leaving it. A member is listed first and unlisted last. */
#include "user/members.h"

/* NOLINTNEXTLINE(readability-non-const-parameter): it misreads the atomic store */
void tc_member_join(struct tc_user_heap *heap, struct tc_member *member, char *start,
                    enum tc_block_kind kind, struct tc_member **slot)
{
    tc_store(&member->start, start);
    tc_store(&member->kind, (uint8_t)kind);
    tc_store_release(&member->heap, heap);
    member->slot = slot;
    member->next = heap->members;
    member->back = &heap->members;
    if (member->next)
        member->next->back = &member->next;
    tc_store_release(&heap->members, member);

    struct tc_span *span = tc_member_span(member);
    if (kind == TC_SAMPLED) {
        member->sample = span->sample;
        tc_store_release(&span->kind, TC_ORDINARY);
    }
    tc_store_release(slot, member);
    if (span) {
        tc_store_release(&span->version, span->version + 1);
        tc_store_release(&span->kind, TC_IN_HEAP);
    }
}

void tc_member_leave(struct tc_member *member)
{
    struct tc_span *span = tc_member_span(member);
    if (span)
        tc_store_release(&span->kind, TC_ORDINARY);
    tc_store_release(member->slot, NULL);
    if (span && member->kind == TC_SAMPLED) {
        span->sample = member->sample;
        tc_store_release(&span->kind, TC_SAMPLED);
    }

    tc_store_release(member->back, member->next);
    if (member->next)
        member->next->back = member->back;
    tc_store_release(&member->heap, NULL);
    tc_compiler_barrier();
}

bool tc_member_is_tied(const struct tc_member *member)
{
    const struct tc_span *span = tc_member_span(member);
    return *member->slot == member && (!span || span->kind == TC_IN_HEAP);
}
