/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Held memory comes from the page tables: /proc/self/pagemap gives the physical number of each
 * page, and /proc/kpageflags says whether that page is part of a huge one. */
#include "common/memory.h"

#include "common/status.h"

#include <linux/kernel-page-flags.h>
#include <math.h>
#include <stdbool.h>
#include <sys/mman.h>

/* The fields of an entry in pagemap. */
#define PRESENT ((uint64_t)1 << 63)
#define FILE_OR_SHARED ((uint64_t)1 << 61)
#define PAGE_NUMBER (((uint64_t)1 << 55) - 1)

/* Enough for physical addresses of 48 bits. Only the counts in use become resident. */
#define MAX_FRAMES ((size_t)1 << 27)
#define ENTRIES_PER_READ 512

/* A frame is an aligned run of physical pages that could be one huge page. */
typedef struct {
    int pagemap, flags;
    size_t page_size, frame_pages;
    uint16_t *mapped; /* how many pages of each frame this process maps */
    size_t first, end;
} frames;

static bool rss_only;
static memory_use most;

static double status_mib(const char *field)
{
    long kib = status_kib(field);
    if (kib < 0)
        die("cannot read %s from /proc/self/status", field);
    return (double)kib / 1024;
}

double rss_mib(void)
{
    return status_mib("VmRSS:");
}

double peak_rss_mib(void)
{
    return status_mib("VmHWM:");
}

static void *map_anonymous(size_t bytes, int flags)
{
    void *start =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    if (start == MAP_FAILED)
        die("cannot map %zu bytes", bytes);
    return start;
}

void *map_records(size_t count, size_t size)
{
    return map_anonymous(count * size, MAP_POPULATE);
}

/* Both files are arrays of 64-bit entries. Returns how many were read. */
static size_t read_entries(int file, size_t first, size_t count, uint64_t *entries)
{
    ssize_t bytes = pread(file, entries, count * sizeof *entries, (off_t)(first * sizeof *entries));
    return bytes < 0 ? 0 : (size_t)bytes / sizeof *entries;
}

static void count_pages(frames *all, size_t page, size_t end)
{
    uint64_t entries[ENTRIES_PER_READ];
    for (size_t count; page < end; page += count) {
        count = end - page < LENGTH(entries) ? end - page : LENGTH(entries);
        if (read_entries(all->pagemap, page, count, entries) != count)
            die("cannot read /proc/self/pagemap");
        for (size_t i = 0; i < count; i++) {
            /* Without the right to see physical numbers, they read as zero. */
            size_t number = entries[i] & PAGE_NUMBER;
            if ((entries[i] & (PRESENT | FILE_OR_SHARED)) != PRESENT || number == 0)
                continue;
            size_t frame = number / all->frame_pages;
            if (frame >= MAX_FRAMES)
                die("physical page %zx is out of range", number);
            all->mapped[frame]++;
            all->first = frame < all->first ? frame : all->first;
            all->end = frame < all->end ? all->end : frame + 1;
        }
    }
}

/* A line of /proc/self/maps starts "START-END rwxp". */
static void count_mapping(frames *all, const char *line)
{
    char *rest;
    uintptr_t start = strtoul(line, &rest, 16);
    uintptr_t end = strtoul(rest + 1, &rest, 16);
    /* The counts have a mapping of their own, which its advice keeps from merging. */
    if (strncmp(rest, " rw", 3) == 0 && start != (uintptr_t)all->mapped)
        count_pages(all, start / all->page_size, end / all->page_size);
}

/* stdio would allocate. */
static void count_mappings(frames *all)
{
    char text[4096];
    char line[64];
    size_t length = 0;
    int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (maps < 0)
        die("cannot open /proc/self/maps");
    for (ssize_t got; (got = read(maps, text, sizeof text)) > 0;) {
        for (ssize_t i = 0; i < got; i++) {
            if (text[i] == '\n') {
                line[length] = '\0';
                count_mapping(all, line);
                length = 0;
            } else if (length < sizeof line - 1) {
                line[length++] = text[i];
            }
        }
    }
    close(maps);
}

static bool has_flag(const frames *all, size_t page, int flag)
{
    uint64_t flags;
    return read_entries(all->flags, page, 1, &flags) == 1 && (flags >> flag & 1) != 0;
}

/* A compound page is aligned to its size, so one that covers the middle of the frame without
 * starting there covers it all. */
static bool is_huge_page(const frames *all, size_t frame)
{
    size_t middle = frame * all->frame_pages + all->frame_pages / 2;
    return has_flag(all, middle, KPF_COMPOUND_TAIL) && has_flag(all, middle, KPF_THP) &&
           !has_flag(all, middle, KPF_ZERO_PAGE);
}

static double unmapped_mib(frames *all)
{
    size_t pages = 0;
    all->mapped = map_anonymous(MAX_FRAMES * sizeof *all->mapped, MAP_NORESERVE);
    madvise(all->mapped, MAX_FRAMES * sizeof *all->mapped, MADV_NOHUGEPAGE);
    count_mappings(all);
    for (size_t frame = all->first; frame < all->end; frame++) {
        size_t mapped = all->mapped[frame];
        if (mapped > 0 && mapped < all->frame_pages && is_huge_page(all, frame))
            pages += all->frame_pages - mapped;
    }
    munmap(all->mapped, MAX_FRAMES * sizeof *all->mapped);
    return all->end == 0 ? NAN : to_mib(pages * all->page_size);
}

static double held_beyond_rss_mib(void)
{
    size_t page_size = (size_t)getpagesize();
    /* A huge page stands for one page of page-table entries. */
    frames all = {.pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC),
                  .flags = open("/proc/kpageflags", O_RDONLY | O_CLOEXEC),
                  .page_size = page_size,
                  .frame_pages = page_size / sizeof(uint64_t),
                  .first = MAX_FRAMES};
    uint64_t probe;
    bool allowed = all.pagemap >= 0 && read_entries(all.flags, 0, 1, &probe) == 1;
    double mib = allowed ? unmapped_mib(&all) : NAN;
    close(all.pagemap);
    close(all.flags);
    return mib;
}

memory_use weigh(void)
{
    double start = seconds_on(CLOCK_MONOTONIC);
    double rss = rss_mib();
    bool by_rss_alone = rss_only || getenv("BENCH_RSS_ONLY") != NULL;
    double held = by_rss_alone ? NAN : rss + held_beyond_rss_mib();
    most = (memory_use){fmax(most.rss, rss), fmax(most.held, held)};
    leave_out(seconds_on(CLOCK_MONOTONIC) - start);
    return (memory_use){rss, held};
}

memory_use weigh_peak(void)
{
    memory_use now = weigh();
    /* The kernel notes the peak from counters that lag a little. */
    double rss = fmax(peak_rss_mib(), most.rss);
    return (memory_use){rss, isnan(now.held) ? NAN : fmax(rss, most.held)};
}

void weigh_rss_only(void)
{
    rss_only = true;
}
