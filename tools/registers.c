/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a thread's registers say. */
#include "threads.h"

#include "cache/cache.h"

#include <elf.h>
#include <string.h>
#include <sys/user.h>

static void add_words(struct thread *thread, const void *bytes, size_t size)
{
    size_t count = tc_min(size / sizeof *thread->words, MOST_REGISTER_WORDS - thread->word_count);
    memcpy(thread->words + thread->word_count, bytes, count * sizeof *thread->words);
    thread->word_count += count;
}

#if defined(__x86_64__)

/* A function that calls no other may keep data in so many bytes below the stack pointer. */
#define RED_ZONE 128

/* What a call of libc need not preserve is stale while it waits, and would hide lost blocks. */
static void take_general(const struct target *target, struct thread *thread,
                         const struct user_regs_struct *registers)
{
    const struct mapped_file *code = file_at(target, registers->rip);
    thread->is_in_libc = (long)registers->orig_rax >= 0 && code && strstr(code->path, "/libc.so");
    thread->stack = registers->rsp - (thread->is_in_libc ? 0 : RED_ZONE);
    thread->pointer = registers->fs_base;
}

#else

static void take_general(const struct target *target, struct thread *thread,
                         const struct user_regs_struct *registers)
{
    (void)target;
    thread->stack = registers->sp;
}

#endif

void thread_add_registers(const struct target *target, struct thread *thread, unsigned type,
                          const void *bytes, size_t size)
{
    struct user_regs_struct general;
    if (type == NT_PRSTATUS && size == sizeof general) {
        take_general(target, thread, memcpy(&general, bytes, size));
        thread->is_still = true;
        thread->word_count = 0;
        add_words(thread, bytes, size);
    } else if (type == NT_ARM_TLS && size >= sizeof thread->pointer) {
        memcpy(&thread->pointer, bytes, sizeof thread->pointer);
    } else if ((type == NT_FPREGSET || type == NT_X86_XSTATE) && !thread->is_in_libc) {
        /* The second set begins with the first, and takes its place. */
        thread->word_count = tc_min(thread->word_count, sizeof general / sizeof *thread->words);
        add_words(thread, bytes, size);
    }
}

bool thread_is_in_allocator(const struct target *target, const struct thread *thread)
{
    uintptr_t cache = 0;
    uintptr_t at_work_in = 0;
    uint8_t inside = 0;
    read_memory(target, thread->pointer + (uintptr_t)target->root.bins_offset, &cache,
                sizeof cache);
    /* A thread with no cache has the constant tc_no_bins. */
    const struct segment *segment = segment_at(target, cache);
    if (!thread->is_still || !segment || !segment->writable)
        return false;
    read_memory(target, cache + offsetof(struct tc_cache, inside), &inside, sizeof inside);
    read_memory(target, cache + offsetof(struct tc_cache, at_work_in), &at_work_in,
                sizeof at_work_in);
    return inside || at_work_in;
}
