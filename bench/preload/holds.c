/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Preloaded beside a libtcalloc built with TC_TIME_HOLDS. It times every hold of a lock, and counts
 * the system calls under it and the writes to each static cache line. At exit it notes
 *
 *     hold=LOCK CALLER COUNT NANOSECONDS [SYSTEM_CALL:COUNT ...]
 *     line=ADDRESS COUNT
 *
 * with each address as an offset into the library. */
#include "sys/holds.h"

#include "common/util.h"
#include "preload/note.h"
#include "preload/tally.h"

#include <dlfcn.h>
#include <stdbool.h>

/* Work on the whole heap holds every lock at once. */
/* Work on the whole heap holds the lock of every class in every arena. */
#define MOST_HELD 4096
#define MOST_UNCOUNTED 64
#define CACHE_LINE 64
/* A hold this short has had no other thread's turn inside it. */
#define SHORTEST_PREEMPTION_NS 3000
/* The CPU clock costs a system call. A preempted hold is overstated by at most this much. */
#define CPU_READING_LASTS_NS 20000
/* Writes to one line that are this close together find it still in the writer's cache. */
#define BURST_NS 100
#define CALIBRATION_READINGS 1000

typedef struct {
    const void *lock;
    tally *total;
    int64_t since;
} hold;

/* The thread's clock is the monotonic one, less the time for which it was stopped. */
static __thread __attribute__((tls_model("initial-exec"))) struct {
    bool stopped;
    int64_t stopped_at, left_out;
    int64_t cpu_before_holding, cpu_read_at;
    size_t held_count, uncounted_count;
    hold held[MOST_HELD];
    const void *uncounted[MOST_UNCOUNTED]; /* counting them under a lock would lengthen the hold */
    uintptr_t last_line;
    int64_t last_line_at;
} self;

static int64_t reading_ns;

static int64_t nanoseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

__attribute__((constructor)) static void calibrate(void)
{
    int64_t least = INT64_MAX;
    for (int attempt = 0; attempt < 10; attempt++) {
        int64_t start = nanoseconds(CLOCK_MONOTONIC), end = start;
        for (int i = 0; i < CALIBRATION_READINGS; i++)
            end = nanoseconds(CLOCK_MONOTONIC);
        if (end - start < least)
            least = end - start;
    }
    reading_ns = least / CALIBRATION_READINGS;
}

static void stop_clock(void)
{
    self.stopped_at = nanoseconds(CLOCK_MONOTONIC);
    self.stopped = true;
}

/* Gives the time on the thread's clock. */
static int64_t start_clock(void)
{
    int64_t now = nanoseconds(CLOCK_MONOTONIC);
    self.stopped = false;
    self.left_out += now - self.stopped_at + reading_ns;
    return now + reading_ns - self.left_out;
}

/* With the clock stopped. A line that was written twice in a row changed hands only once. */
static void count_writes(void)
{
    int64_t now = self.stopped_at - self.left_out;
    for (size_t i = 0; i < self.uncounted_count; i++) {
        uintptr_t line = (uintptr_t)self.uncounted[i] / CACHE_LINE;
        bool repeated = line == self.last_line && now - self.last_line_at < BURST_NS;
        for (size_t earlier = 0; earlier < i; earlier++)
            repeated |= (uintptr_t)self.uncounted[earlier] / CACHE_LINE == line;
        if (repeated)
            continue;
        tally_for(self.uncounted[i], NULL)->count++;
        self.last_line = line;
        self.last_line_at = now;
    }
    self.uncounted_count = 0;
}

void tc_holds_asking(void)
{
    stop_clock();
    if (self.held_count == 0 && self.stopped_at - self.cpu_read_at > CPU_READING_LASTS_NS) {
        self.cpu_before_holding = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
        self.cpu_read_at = self.stopped_at;
    }
}

void tc_holds_taken(const void *lock)
{
    if (self.held_count == MOST_HELD)
        abort();
    hold *latest = &self.held[self.held_count++];
    *latest = (hold){lock, tally_for(lock, __builtin_return_address(0)), 0};
    latest->since = start_clock();
}

void tc_holds_dropping(const void *lock)
{
    stop_clock();
    hold *ending = self.held;
    while (ending < self.held + self.held_count && ending->lock != lock)
        ending++;
    if (ending == self.held + self.held_count)
        abort();
    int64_t length = self.stopped_at - self.left_out - ending->since;
    if (length > SHORTEST_PREEMPTION_NS) {
        int64_t on_cpu = nanoseconds(CLOCK_THREAD_CPUTIME_ID) - self.cpu_before_holding;
        length = on_cpu < length ? on_cpu : length;
    }
    ending->total->count++;
    ending->total->nanoseconds += length;
    *ending = self.held[--self.held_count];
}

void tc_holds_carry_on(void)
{
    if (self.held_count == 0)
        count_writes();
    start_clock();
}

void tc_holds_system_call(long number)
{
    for (size_t i = 0; i < self.held_count && !self.stopped; i++)
        self.held[i].total->system_calls[system_call_index(number)]++;
}

void tc_holds_written(const void *address)
{
    /* The word of a lock is paid for with its hold. */
    if (self.stopped)
        return;
    self.uncounted[self.uncounted_count++] = address;
    if (self.held_count == 0 || self.uncounted_count == MOST_UNCOUNTED) {
        stop_clock();
        count_writes();
        start_clock();
    }
}

/* Zero for an address in no library, such as that of a lock inside a user's heap. */
static size_t offset_of(const void *address)
{
    Dl_info info;
    return dladdr(address, &info) ? (size_t)((const char *)address - (char *)info.dli_fbase) : 0;
}

static void note_hold(const tally *total)
{
    char calls[SYSTEM_CALL_KINDS * 40] = "";
    char *end = calls;
    for (size_t kind = 0; kind < SYSTEM_CALL_KINDS; kind++) {
        if (total->system_calls[kind] != 0)
            end += sprintf(end, " %s:%ld", system_call_name(kind), (long)total->system_calls[kind]);
    }
    note("hold=%zu %zu %ld %ld%s\n", offset_of(total->object), offset_of(total->caller),
         (long)total->count, (long)total->nanoseconds, calls);
}

__attribute__((destructor)) static void note_results(void)
{
    for (const tally *each = tallies; each < tallies + TALLIES; each++) {
        if (each->count != 0 && each->caller != NULL)
            note_hold(each);
        else if (each->count != 0)
            note("line=%zu %ld\n", offset_of(each->object), (long)each->count);
    }
}
