/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reserving the target's addresses, filling them on demand, and copying the variables. */
#include "image.h"

#include "view.h"

#include "base/bits.h"
#include "base/urcu.h"
#include "meta/tables.h"
#include "sys/subject.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A fault brings in one window: fewer faults, against reading what is not needed. */
#define WINDOW (256 * TC_KIB)
/* These bound the reader's memory, whatever the size of the heap. */
#define MOST_WINDOWS 1024
#define MOST_VARIABLES 256
/* Reading a single word takes about as long as this many bytes of a window. */
#define WORD_TRAFFIC 1024
/* Threads that come and go change a list again and again, and each try is quick. */
#define LIST_TRIES 100

#define PRIVATE (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

/* A word that the image has in place of the target's. */
struct patch {
    struct cds_list_head *node, *next;
};

static struct {
    const struct target *target;
    bool *reserved; /* for each segment */
    struct window {
        struct range range;
        bool reserved;
    } windows[MOST_WINDOWS];
    size_t windows_opened;
    volatile size_t traffic;
    struct patch *patches;
    size_t patch_count;
    struct tc_shown shown[MOST_VARIABLES];
} image;

static bool map(struct range range, int protection, int placement)
{
    void *start = (void *)range.start;
    return mmap(start, range.end - range.start, protection, PRIVATE | placement, -1, 0) == start;
}

static bool holds(struct range range, const void *p)
{
    return range.start <= (uintptr_t)p && (uintptr_t)p < range.end;
}

static void close_window(struct window window)
{
    if (window.reserved)
        map(window.range, PROT_NONE, MAP_FIXED);
    else if (window.range.end)
        munmap((void *)window.range.start, window.range.end - window.range.start);
}

static bool is_whole(struct window window)
{
    return window.reserved && window.range.end - window.range.start == WINDOW;
}

/* Moving the old window's pages takes much less time than faulting new ones in. */
static bool replace_window(struct window *place, struct window window)
{
    struct window old = *place;
    void *start = (void *)window.range.start;
    *place = window;
    bool moved = is_whole(old) && is_whole(window) &&
                 mremap((void *)old.range.start, WINDOW, WINDOW, MREMAP_MAYMOVE | MREMAP_FIXED,
                        start) == start;
    close_window(old);
    if (moved)
        memset(start, 0, WINDOW);
    return moved || map(window.range, PROT_READ | PROT_WRITE,
                        window.reserved ? MAP_FIXED : MAP_FIXED_NOREPLACE);
}

/* Outside the reserved segments, the page may be one that a process has mapped only just now. */
static bool open_window(uintptr_t address)
{
    const struct target *target = image.target;
    const struct segment *segment = segment_at(target, address);
    bool reserved = segment && image.reserved[segment - target->segments];
    size_t size = reserved ? WINDOW : (size_t)getpagesize();
    struct range range = {address - address % size, address - address % size + size};
    if (reserved)
        range = (struct range){tc_max(range.start, segment->range.start),
                               tc_min(range.end, segment->range.end)};
    if (!replace_window(&image.windows[image.windows_opened++ % MOST_WINDOWS],
                        (struct window){range, reserved}))
        return false;
    if (reserved)
        read_touched(target, segment, range, (char *)range.start);
    else if (!read_memory(target, range.start, (void *)range.start, size))
        return false;
    for (const struct patch *patch = image.patches; patch < image.patches + image.patch_count;
         patch++) {
        if (holds(range, &patch->node->next))
            patch->node->next = patch->next;
    }
    image.traffic += range.end - range.start;
    return true;
}

static void on_fault(int number, siginfo_t *fault, void *context)
{
    (void)number, (void)context;
    if (fault->si_code == SI_KERNEL || !open_window((uintptr_t)fault->si_addr))
        _exit(READ_DAMAGED);
}

uintptr_t first_word_of(const struct tc_block *block)
{
    uintptr_t word = 0;
    const char *p = block->start;
    if (block->size < sizeof word)
        return 0;
    if (tc_block_is_small(block)) {
        memcpy(&word, p, sizeof word);
        return word;
    }
    /* A window would bring in little else than this block's contents. */
    const struct segment *segment = segment_at(image.target, (uintptr_t)p);
    if (segment)
        read_touched(image.target, segment,
                     (struct range){(uintptr_t)p, (uintptr_t)p + sizeof word}, (char *)&word);
    image.traffic += WORD_TRAFFIC;
    return word;
}

size_t image_traffic(void)
{
    return image.traffic + view_traffic();
}

/*
 * Where addresses are not random, our stack and our program lie where the target has its own, and
 * cannot be moved. No heap is there, though a library that is linked in statically may be.
 */
static bool is_harmless_collision(struct range range, const struct tc_subject *subject)
{
    extern const char own_start[] __asm__("__ehdr_start");
    bool meets_program = range.start < (uintptr_t)sbrk(0) && (uintptr_t)own_start < range.end;
    bool meets_stack = (uintptr_t)__builtin_frame_address(0) < range.end + WINDOW;
    return (meets_program || meets_stack) && !holds(range, subject->tables) &&
           !holds(range, image.target->root.self);
}

static void reserve_segments(const struct tc_subject *subject)
{
    const struct target *target = image.target;
    image.reserved = calloc(target->segment_count, sizeof *image.reserved);
    if (!image.reserved)
        _exit(READ_NO_MEMORY);
    for (size_t i = 0; i < target->segment_count; i++) {
        const struct segment *segment = &target->segments[i];
        if (!segment->writable || segment->shared)
            continue;
        errno = EEXIST; /* a kernel that does not know the flag maps it elsewhere */
        image.reserved[i] = map(segment->range, PROT_NONE, MAP_FIXED_NOREPLACE);
        if (!image.reserved[i] &&
            (errno != EEXIST || !is_harmless_collision(segment->range, subject)))
            _exit(errno == EEXIST   ? READ_COLLIDED
                  : errno == ENOMEM ? READ_NO_MEMORY
                                    : READ_DAMAGED);
    }
}

/* Follows a circular list in the target, and has the image's lead back to our head instead. */
static bool copy_list(struct cds_list_head *ours, struct cds_list_head *theirs)
{
    struct cds_list_head links;
    if (!read_memory(image.target, (uintptr_t)theirs, &links, sizeof links))
        return false;
    ours->next = links.next == theirs ? ours : links.next;
    /* No node has two predecessors, so checking them also rules out a cycle. */
    for (struct cds_list_head *previous = theirs, *node = links.next; node != theirs;
         previous = node, node = links.next) {
        if (!read_memory(image.target, (uintptr_t)node, &links, sizeof links) ||
            links.prev != previous || !tc_is_aligned(node, sizeof(void *)))
            return false;
        *append(image.patches, image.patch_count) =
            (struct patch){node, links.next == theirs ? ours : links.next};
    }
    return true;
}

static void copy_variable(const struct tc_shown *ours, const struct tc_shown *theirs)
{
    const struct target *target = image.target;
    if (ours->size != theirs->size)
        _exit(READ_OTHER_LAYOUT);
    if (ours->is_list) {
        size_t earlier = image.patch_count;
        for (int tries = 1; !copy_list(ours->address, theirs->address); tries++) {
            if (!target->directory || tries == LIST_TRIES)
                _exit(READ_DAMAGED);
            image.patch_count = earlier;
        }
        return;
    }
    memset(ours->address, 0, ours->size);
    for (size_t done = 0, part; done < ours->size; done += part) {
        uintptr_t at = (uintptr_t)theirs->address + done;
        const struct segment *segment = segment_at(target, at);
        if (!segment)
            _exit(READ_DAMAGED);
        part = tc_min(ours->size - done, segment->range.end - at);
        read_touched(target, segment, (struct range){at, at + part}, (char *)ours->address + done);
    }
}

/* One that the target lacks is in a part of the library that its static link has left out. */
static void copy_variables(struct tc_subject *subject)
{
    const struct tc_root *root = &image.target->root;
    struct tc_root own = tc_root_describe();
    struct tc_shown *shown = image.shown;
    size_t size = root->shown_count * sizeof *shown;
    if (root->shown_count > MOST_VARIABLES ||
        !read_memory(image.target, (uintptr_t)root->shown, shown, size) ||
        tc_hash(shown, size) != root->shown_hash)
        _exit(READ_DAMAGED);
    for (const struct tc_shown *ours = own.shown; ours < own.shown + own.shown_count; ours++) {
        for (const struct tc_shown *theirs = shown; theirs < shown + root->shown_count; theirs++) {
            if (memcmp(ours->name, theirs->name, sizeof ours->name) != 0)
                continue;
            copy_variable(ours, theirs);
            if (ours->address == &tc_tables)
                subject->tables = theirs->address;
        }
    }
}

const struct tc_shown *image_variables(void)
{
    return image.shown;
}

void image_open(const struct target *target)
{
    static struct tc_subject subject;
    subject = (struct tc_subject){.process = target->process, .pagemap = target->pagemap};
    tc_subject = &subject;
    image.target = target;
    view_open(target, &subject);
    copy_variables(&subject);
    reserve_segments(&subject);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
}
