/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The quick stack walk and its cache of rules. */
#include "trace/walk.h"

#include "base/bits.h"
#include "meta/records.h"
#include "sys/loader.h"
#include "trace/permanent.h"

#if defined(__x86_64__) && defined(HAVE___FRAME_STATE_FOR) && TC_SHARED && TC_GLIBC

#include <link.h>
#include <unwind.h>

/* Twice the call sites on the allocating stacks of a C++ compiler. */
#define RULE_BITS 16
#define RULES ((size_t)1 << RULE_BITS)
/* If %rbp is further than this above the stack pointer, it holds no frame's address. */
#define LARGEST_FRAME (8 * TC_MIB)

/* A frame's top is the stack pointer that its caller had before the call. */
union rule {
    uint64_t word;
    struct {
        uint16_t words;   /* from the stack pointer, or the base register, up to the top */
        uint8_t base_at;  /* words below the top at which the caller's base is saved, or 0 */
        uint8_t kind;     /* 0 in an empty slot */
        uint32_t address; /* its high bits; the slot gives the rest */
    };
};

enum { FROM_STACK_POINTER = 1, FROM_BASE, OUTERMOST, TOO_COMPLEX };

/* libgcc's frozen interface to its reader of unwind tables, and DWARF's register numbers. */
enum { BASE_REGISTER = 6, STACK_REGISTER = 7, RETURN_COLUMN = 16, COLUMNS = 18 };
enum { UNSAVED, SAVED_AT_OFFSET };
struct frame_state {
    void *top, *handler;
    long top_offset, arguments_size, offsets[COLUMNS];
    unsigned short top_register, return_column;
    char how_saved[COLUMNS];
};
/* Weak, since only the static libgcc has it. */
__attribute__((weak)) struct frame_state *
read_frame_state(uintptr_t address, struct frame_state *state) __asm__("__frame_state_for");

static uint64_t *rules;
static uint64_t *permanent_rules;

static union rule derive(uintptr_t address)
{
    const union rule too_complex = {.kind = TOO_COMPLEX};
    struct frame_state state;
    if (!read_frame_state || !read_frame_state(address - 1, &state))
        return too_complex;
    if (state.how_saved[RETURN_COLUMN] == UNSAVED || state.how_saved[RETURN_COLUMN] > 5)
        return (union rule){.kind = OUTERMOST}; /* libgcc's codes for "undefined" */
    bool base_saved = state.how_saved[BASE_REGISTER] != UNSAVED;
    size_t base_at = base_saved ? (size_t)-state.offsets[BASE_REGISTER] / 8 : 0;
    size_t words = (size_t)state.top_offset / 8;
    if (state.how_saved[RETURN_COLUMN] != SAVED_AT_OFFSET || state.offsets[RETURN_COLUMN] != -8 ||
        state.how_saved[BASE_REGISTER] > SAVED_AT_OFFSET || state.how_saved[STACK_REGISTER] ||
        base_at > UINT8_MAX || words > UINT16_MAX || state.top_offset % 8 ||
        (state.top_register != STACK_REGISTER && state.top_register != BASE_REGISTER))
        return too_complex;
    return (union rule){.words = (uint16_t)words,
                        .base_at = (uint8_t)base_at,
                        .kind =
                            state.top_register == BASE_REGISTER ? FROM_BASE : FROM_STACK_POINTER};
}

TC_INLINE bool is_for(union rule rule, uintptr_t address)
{
    return rule.address == address >> RULE_BITS; /* no code lies where an empty slot would match */
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the check misses atomic stores */
static TC_SLOW union rule learn(uint64_t *slot, uintptr_t address, bool permanent_only)
{
    /*
     * Code with no unwind table ends the trace. libgcc must not be asked about it: it would look
     * for a signal's frame, and crash on finding one. Nor is this cached, since a library may come
     * to lie where a JIT's code was, with no unloading to show it.
     */
    if (!_Unwind_FindEnclosingFunction((void *)address))
        return (union rule){.kind = OUTERMOST};
    union rule rule = derive(address);
    rule.address = (uint32_t)(address >> RULE_BITS);
    if (!permanent_only || tc_permanent_at(address))
        tc_store(slot, rule.word);
    return rule;
}

TC_INLINE union rule rule_for(uint64_t *table, uintptr_t address, bool permanent_only)
{
    uint64_t *slot = &table[address % RULES];
    union rule rule = {tc_load(slot)};
    if (tc_likely(is_for(rule, address)))
        return rule;
    /* A second table, in another order, holds the rules that have lost their first slot. */
    uint64_t *second = &table[RULES + (address ^ address >> RULE_BITS) % RULES];
    union rule displaced = {tc_load(second)};
    if (is_for(displaced, address))
        return displaced;
    return learn(rule.kind ? second : slot, address, permanent_only);
}

static TC_COLD uint64_t *make_table(uint64_t **home)
{
    uint64_t *none = NULL;
    uint64_t *table = tc_metadata_alloc(2 * RULES * sizeof *table);
    return tc_compare_swap(home, &none, table) ? table : none;
}

void tc_walk_forget(void)
{
    uint64_t *table = tc_load_acquire(&rules);
    for (size_t i = 0; table && i < 2 * RULES; i++) {
        if (tc_load(&table[i]))
            tc_store(&table[i], 0);
    }
}

/* After it unmaps a library, the dynamic linker calls free while its state is still RT_DELETE. */
TC_INLINE void watch_for_unloading(const struct tc_frame *from)
{
    if (tc_unlikely(tc_load(&_r_debug.r_state) == RT_DELETE) &&
        tc_is_linker_code(from->return_address))
        tc_walk_forget();
}

TC_INLINE size_t walk(const struct tc_frame *from, size_t most, uintptr_t *frames,
                      bool permanent_only)
{
    uint64_t **home = permanent_only ? &permanent_rules : &rules;
    uint64_t *table = tc_load_acquire(home);
    if (tc_unlikely(!table))
        table = make_table(home);
    if (tc_unlikely(!table))
        return TC_WALK_FAILED;
    if (!permanent_only)
        watch_for_unloading(from);

    size_t depth = 0;
    const uintptr_t *pointer = (const uintptr_t *)(from + 1);
    uintptr_t base = from->caller_base;
    for (uintptr_t address = from->return_address; address >= RULES; address = pointer[-1]) {
        frames[depth] = address;
        depth += depth || !tc_is_own_code(address);
        if (depth == most)
            break;
        union rule rule = rule_for(table, address, permanent_only);
        if (tc_unlikely(rule.kind != FROM_STACK_POINTER)) {
            if (rule.kind == OUTERMOST)
                break;
            if (rule.kind == TOO_COMPLEX || base - (uintptr_t)pointer > LARGEST_FRAME)
                return TC_WALK_FAILED;
            pointer = (const uintptr_t *)base;
        }
        pointer += rule.words;
        if (rule.base_at)
            base = pointer[-(ptrdiff_t)rule.base_at];
    }
    return depth;
}

size_t tc_walk(const struct tc_frame *from, size_t most, uintptr_t *frames)
{
    return walk(from, most, frames, false);
}

size_t tc_walk_for_sample(const struct tc_frame *from, size_t most, uintptr_t *frames)
{
    return walk(from, most, frames, true);
}

#else

size_t tc_walk_for_sample(const struct tc_frame *from, size_t most, uintptr_t *frames)
{
    return tc_walk(from, most, frames);
}

size_t tc_walk(const struct tc_frame *from, size_t most, uintptr_t *frames)
{
    (void)from;
    (void)most;
    *frames = 0;
    return TC_WALK_FAILED;
}

void tc_walk_forget(void)
{
}

#endif
