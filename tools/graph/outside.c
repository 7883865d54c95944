/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Searching the mappings, the registers, and what epoll keeps for the program. */
#include "graph/outside.h"

#include "common.h"
#include "image.h"
#include "threads.h"

#include "block/find.h"
#include "leak/roots.h"
#include "leak/unused.h"
#include "sys/memory.h"

#include <glob.h>
#include <string.h>
#include <unistd.h>

/* How far above a stack pointer its thread's control block is sought. */
#define DEEPEST_STACK (8 * TC_MIB)
/* Room for glibc's control block, which on aarch64 lies below the thread's pointer. */
#define CONTROL_BLOCK (2 * TC_KIB)

/* Made before the reader is confined, since that takes system calls. */
static struct {
    uintptr_t *epoll_words;
    size_t epoll_word_count;
    struct tc_thread *threads;
    struct range *stacks;
} prepared;

/* A server may keep its only pointer to a connection as the data of an event. */
static void read_epoll_file(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    for (char line[256]; fgets(line, sizeof line, file);) {
        const char *data = strstr(line, " data:");
        if (data)
            *append(prepared.epoll_words, prepared.epoll_word_count) =
                strtoul(data + strlen(" data:"), NULL, 16);
    }
    fclose(file);
}

static void read_epoll_files(const struct target *target)
{
    static const char EPOLL[] = "anon_inode:[eventpoll]";
    glob_t links = {0};
    glob(text_of("%s/fd/*", target->directory), GLOB_NOSORT, NULL, &links);
    for (size_t i = 0; i < links.gl_pathc; i++) {
        char name[sizeof EPOLL + 1] = "";
        if (readlink(links.gl_pathv[i], name, sizeof EPOLL) > 0 && strcmp(name, EPOLL) == 0)
            read_epoll_file(
                text_of("%s/fdinfo/%s", target->directory, last_part_of(links.gl_pathv[i])));
    }
    globfree(&links);
}

bool prepare_scan(struct target *target, const void *question)
{
    if (target->directory) {
        if (((const struct scan_question *)question)->manner == WHILE_RUNNING)
            list_threads(target);
        else if (!stop_threads(target))
            return false;
        read_epoll_files(target);
    }
    prepared.threads = new_array(target->thread_count, sizeof *prepared.threads);
    prepared.stacks = new_array(target->thread_count, sizeof *prepared.stacks);
    return true;
}

void add_root_pointer(struct scan *scan, struct room room, struct root_pointer pointer)
{
    struct findings *found = scan->found;
    if (found->edges + found->root_pointers < room.pointers)
        scan->root_pointers[found->root_pointers++] = pointer;
    else
        found->overflowed = true;
}

struct search {
    const struct target *target;
    struct room room;
    struct scan *scan;
    struct index *index;
    struct tc_world world;
};

static void try_word(struct search *search, uintptr_t word, int32_t thread)
{
    uint32_t block = index_find(search->index, word);
    if (block != NO_BLOCK)
        add_root_pointer(search->scan, search->room, (struct root_pointer){0, block, thread});
}

/* For a few instructions, a fast path holds only a block's record, or the start of its red zone. */
static void try_register(struct search *search, uintptr_t word, int32_t thread)
{
    struct tc_span record;
    struct tc_block block;
    try_word(search, word, thread);
    tc_block_locate((const void *)word, &block);
    if (block.state == TC_BLOCK_LIVE && block.kind != TC_ORDINARY && word == (uintptr_t)block.base)
        try_word(search, (uintptr_t)block.start, thread);
    if (segment_at(search->target, word) &&
        read_memory(search->target, word, &record, sizeof record) &&
        record.state == TC_SPAN_MEDIUM && (uintptr_t)tc_pagemap_get(record.start, 0) == word)
        try_word(search, (uintptr_t)tc_span_block(&record), thread);
}

static const char *control_block_of(const struct thread *thread, const struct segment *stack)
{
#if defined(__x86_64__)
    const char *found = (const char *)thread->pointer;
    uintptr_t end = stack && !stack->is_main_stack
                        ? tc_min(stack->range.end, thread->stack + DEEPEST_STACK)
                        : 0;
    for (uintptr_t at = thread->stack; !found && at < end; at = tc_round_up(at + 1, tc_page_size))
        found = tc_control_block_from((const char *)at);
    return found;
#else
    (void)stack;
    return (const char *)tc_excess(thread->pointer, CONTROL_BLOCK);
#endif
}

static void add_thread(struct search *search, const struct thread *thread)
{
    const struct segment *segment = segment_at(search->target, thread->stack);
    struct tc_thread *added = &search->world.threads[search->world.count];
    *added = (struct tc_thread){
        (const char *)thread->stack, .id = thread->id,
        .handle = tc_align_down((char *)control_block_of(thread, segment), sizeof(uintptr_t))};
    struct tc_range own = tc_stack_of(added);
    prepared.stacks[search->world.count++] =
        own.end   ? (struct range){(uintptr_t)own.start, (uintptr_t)own.end + CONTROL_BLOCK}
        : segment ? segment->range
                  : (struct range){0};
    search->world.running += !thread->stack;
    search->scan->found->threads_moving += !thread->is_still;
    search->scan->found->threads_in_allocator += thread_is_in_allocator(search->target, thread);
    for (size_t i = 0; i < thread->word_count; i++)
        try_register(search, thread->words[i], thread->id);
}

static int32_t thread_with(const struct search *search, const struct segment *segment,
                           uintptr_t place)
{
    if (segment->is_main_stack)
        return (int32_t)search->target->process;
    for (size_t i = 0; i < search->world.count; i++) {
        if (range_holds(prepared.stacks[i], place))
            return search->world.threads[i].id;
    }
    return IN_NO_THREAD;
}

/* A module's zeroed data is an anonymous mapping that follows its file. */
static bool may_be_module_data(const struct target *target, const struct segment *segment)
{
    return file_at(target, segment->range.start) || file_at(target, segment->range.start - 1);
}

static void try_foreign_pointer(struct search *search, struct foreign_pointer pointer)
{
    struct findings *found = search->scan->found;
    const struct segment *segment = segment_at(search->target, pointer.value);
    if (segment && segment->is_private_data && found->foreign_pointers < MOST_FOREIGN_POINTERS)
        search->scan->foreign_pointers[found->foreign_pointers++] = pointer;
}

static void search_bytes(void *context, const char *start, const char *bytes, size_t size)
{
    struct search *search = context;
    const struct segment *segment = segment_at(search->target, (uintptr_t)start);
    bool in_module = may_be_module_data(search->target, segment);
    int32_t thread = thread_with(search, segment, (uintptr_t)start);
    for_each_word (word, start, bytes, size) {
        uintptr_t place = (uintptr_t)start + (size_t)((const char *)word - bytes);
        uint32_t block = index_find(search->index, *word);
        if (block != NO_BLOCK)
            add_root_pointer(search->scan, search->room,
                             (struct root_pointer){place, block, thread});
        else if (in_module && *word)
            try_foreign_pointer(search, (struct foreign_pointer){*word, place});
    }
}

bool search_outside(const struct scan_question *question, struct scan *scan, struct index *index)
{
    const struct target *target = question->target;
    struct search search = {target, question->room, scan, index, {.threads = prepared.threads}};
    for (size_t i = 0; i < target->thread_count; i++) {
        if (!target->threads[i].has_ended)
            add_thread(&search, &target->threads[i]);
    }
    for (size_t i = 0; i < prepared.epoll_word_count; i++)
        try_word(&search, prepared.epoll_words[i], IN_EPOLL);
    struct tc_roots roots = {&search.world, search_bytes, .context = &search};
    /* The library's variables have the addresses of spans, which are those of blocks too. */
    for (size_t i = 0; i < target->root.shown_count; i++)
        tc_roots_leave_out(image_variables()[i].address, image_variables()[i].size, &roots);
    return tc_roots_scan(&roots);
}
