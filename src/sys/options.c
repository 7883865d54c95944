/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table of options, their defaults, and help=1. */
#include "sys/options.h"
#include "sys/cpus.h"

#include "base/bits.h"
#include "base/shown.h"
#include "sys/log.h"
#include "sys/options_jemalloc.h"

#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

struct tc_options tc_options = {
    .debug = TC_DEBUG_DEFAULT,
    .arenas = TC_MAX_ARENAS,
    .strategy = TC_BALANCED,
    .cache_budget = TC_UNSET,
    .huge_pages = TC_UNSET,
    .trim_threshold = TC_UNSET,
    .mmap_threshold = TC_UNSET,
    .decay_ms = TC_UNSET,
    /* Repeated eight times, neither is an address that x86-64 or aarch64 can map. */
    .fill_new = 0xcb,
    .fill_free = 0xdf,
    .fill = true,
    .validate = true,
    .mismatch = true,
    /* A longer stay catches later writes, and spreads the program over more cache lines. */
    .quarantine = TC_MIB,
    .stack_depth = 16,
    .profile_active = true,
    .profile_interval = 512 * TC_KIB,
    .guard_pool = TC_UNSET,
};
TC_SHOW(tc_options);

static const char *const STRATEGIES[] = {"speed", "balanced", "memory", NULL};
static const char *const STATS_FORMATS[] = {"summary", "text", "json", "prometheus", NULL};
static const char *const UNWINDERS[] = {"auto", "libunwind", "compiler", NULL};
static const char *const GUARD_SIDES[] = {"after", "before", NULL};

/* For a pool that cannot or need not grow. A larger one guards more, and takes more mappings. */
#define USUAL_GUARD_POOL (64 * TC_MIB)

/* A budget is for up to so many CPUs. More threads that run at once would queue for the arenas. */
#define CPUS_PER_BUDGET 16

/* Larger caches take fewer locks, and keep more memory from other threads. */
static const size_t CACHE_BUDGETS[] = {
    [TC_SPEED] = 256 * TC_MIB,
    [TC_BALANCED] = 64 * TC_MIB,
    [TC_MEMORY] = 8 * TC_MIB,
};

#define OPTION(field, kind) .name = #field, .type = TC_OPTION_##kind, .value = &tc_options.field
#define FIXED(field, kind) OPTION(field, kind), .fixed = true

const struct tc_option tc_option_table[] = {
    {FIXED(help, SWITCH), .help = "list the options and the values in force"},
    {OPTION(stats, SWITCH), .help = "print a summary at exit"},
    {OPTION(stats_format, CHOICE), .choices = STATS_FORMATS,
     .help = "summary, text, json or prometheus: what stats=1 prints"},
    {FIXED(log, PATH), .help = "append messages to this file, not stderr; %p is the process id"},
    {OPTION(strategy, CHOICE), .choices = STRATEGIES,
     .help = "speed, balanced or memory: how much freed memory is kept for reuse"},
    {OPTION(arenas, NUMBER), .least = 1, .most = TC_MAX_ARENAS,
     .help = "how many arenas the threads spread over"},
    {OPTION(cache_budget, SIZE), .help = "bytes that the thread caches share"},
    {OPTION(huge_pages, SWITCH), .help = "use transparent huge pages for a large, dense heap"},
    {OPTION(purge_thread, SWITCH), .help = "give memory back even while the program is idle"},
    {OPTION(membarrier, SWITCH),
     .help = "call membarrier, which no seccomp filter may then forbid"},
    {OPTION(limit, LIMIT),
     .help = "fail with ENOMEM rather than grow the heap past this; 0 is none"},
    {OPTION(soft_limit, LIMIT), .help = "keep less freed memory as the heap nears this; 0 is none"},
    {OPTION(debug, SWITCH), .help = "find heap errors, and say where they came from"},
    {OPTION(fill, SWITCH), .help = "debug: fill new and freed blocks"},
    {OPTION(fill_new, NUMBER), .most = 255, .help = "debug: the byte that fills new blocks"},
    {OPTION(fill_free, NUMBER), .most = 255, .help = "debug: the byte that fills freed blocks"},
    {OPTION(validate, SWITCH), .help = "debug: check red zones and the fill of freed blocks"},
    {OPTION(mismatch, SWITCH), .help = "debug: require the matching release and the exact size"},
    {OPTION(quarantine, SIZE), .help = "debug: bytes of freed blocks kept from reuse"},
    {OPTION(check_every, NUMBER), .most = PTRDIFF_MAX,
     .help = "debug: validate every block once in this many calls; 0 is never"},
    {OPTION(stack_depth, NUMBER), .most = 64, .help = "frames in a stack trace; 0 is no traces"},
    {FIXED(unwinder, CHOICE), .choices = UNWINDERS,
     .help = "auto, libunwind or compiler: what walks the stack"},
    {OPTION(break_at, NUMBER), .most = PTRDIFF_MAX,
     .help = "debug: raise SIGTRAP at the allocation with this serial number"},
    {OPTION(leaks, SWITCH), .help = "debug: report lost blocks at exit"},
    {OPTION(leak_exit_code, NUMBER), .most = 255,
     .help = "debug: exit with this status if blocks were lost"},
    {FIXED(suppressions, PATH), .help = "debug: a file of functions and modules that may leak"},
    {FIXED(profile, PATH), .help = "write heap profiles to PREFIX.PID.N.heap"},
    {OPTION(profile_active, SWITCH), .help = "profile: 0 waits for tcalloc_profile_start()"},
    {OPTION(profile_interval, SIZE), .help = "profile: the mean bytes between samples"},
    {OPTION(profile_every, SIZE),
     .help = "profile: write one each time this much has been allocated; 0 is never"},
    {OPTION(profile_seconds, NUMBER), .most = UINT32_MAX,
     .help = "profile: write one this often; 0 is never"},
    {FIXED(profile_signal, SIGNAL), .help = "profile: write one on this signal; 0 is none"},
    {OPTION(guard, NUMBER), .most = UINT32_MAX,
     .help = "put one block in this many against an inaccessible page; 0 is none"},
    {FIXED(guard_pool, SIZE),
     .help = "guard: the most memory that guarded blocks take; if not set, the pool may grow"},
    {OPTION(guard_side, CHOICE), .choices = GUARD_SIDES,
     .help = "guard: after or before: the side of a block that touches the page"},
    {.name = NULL},
};

/* secure_getenv's job, done here because a wrapper of getenv may allocate. */
const char *tc_environment(const char *name)
{
    size_t length = strlen(name);
    if (!environ || getauxval(AT_SECURE))
        return NULL;
    for (char **entry = environ; *entry; entry++) {
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return *entry + length + 1;
    }
    return NULL;
}

static void print_help(void)
{
    struct tc_text text = {.sink = tc_stderr_sink};
    tc_text_add(&text, "tcalloc %s: set TCALLOC_OPTIONS=name=value,name=value\n", PACKAGE_VERSION);
    for (const struct tc_option *option = tc_option_table; option->name; option++) {
        const size_t description_column = 25;
        tc_text_flush(&text);
        tc_text_add(&text, "  %s=", option->name);
        if (option->type == TC_OPTION_PATH)
            tc_text_add(&text, "%s", (const char *)option->value);
        else if (option->type == TC_OPTION_CHOICE)
            tc_text_add(&text, "%s", option->choices[*(size_t *)option->value]);
        else
            tc_text_add(&text, "%zu", *(size_t *)option->value);
        while (text.length < description_column)
            tc_text_put(&text, ' ');
        tc_text_add(&text, "  %s\n", option->help);
    }
    tc_options_help_jemalloc(&text);
    tc_text_flush(&text);
}

void tc_setting_store(const struct tc_setting *setting)
{
    void *field = setting->option->value;
    if (setting->option->type == TC_OPTION_PATH) {
        *(char *)mempcpy(field, setting->path.start, setting->path.length) = '\0';
        return;
    }
    tc_options.implied.leaks &= field != &tc_options.leaks;
    tc_options.implied.debug &= field != &tc_options.debug;
    tc_options.implied.cache_budget &= field != &tc_options.cache_budget;
    tc_options.implied.huge_pages &= field != &tc_options.huge_pages;
    if (field == &tc_options.purge_thread)
        tc_store(&tc_jemalloc_owns_purge_thread, false);
    if (field == &tc_options.strategy)
        tc_store(&tc_options.decay_ms, TC_UNSET);
    tc_store_release((size_t *)field, setting->value);
}

void tc_options_derive(void)
{
    /* Asking for one of debug mode's checks must not leave it silently off. */
    if (tc_options.implied.leaks)
        tc_store(&tc_options.leaks, tc_options.leak_exit_code != 0);
    if (tc_options.implied.debug)
        tc_store(&tc_options.debug, TC_DEBUG_DEFAULT || tc_options.leaks ||
                                        tc_options.check_every || tc_options.break_at);
    if (tc_options.implied.cache_budget)
        tc_store(&tc_options.cache_budget, CACHE_BUDGETS[tc_options.strategy] *
                                               tc_max(tc_cpu_count(), CPUS_PER_BUDGET) /
                                               CPUS_PER_BUDGET);
    if (tc_options.implied.huge_pages)
        tc_store(&tc_options.huge_pages, tc_options.strategy != TC_MEMORY);
}

bool tc_options_load(void)
{
    if (!environ)
        return false;
    tc_options.debug = tc_options.leaks = TC_UNSET;
    tc_options_load_glibc();
    tc_options_load_jemalloc();
    const char *text = tc_environment("TCALLOC_OPTIONS");
    if (text)
        tc_options_parse(text);
    tc_options.implied.leaks = tc_options.leaks == TC_UNSET;
    tc_options.implied.debug = tc_options.debug == TC_UNSET;
    tc_options.implied.cache_budget = tc_options.cache_budget == TC_UNSET;
    tc_options.implied.huge_pages = tc_options.huge_pages == TC_UNSET;
    tc_options_derive();
    tc_options.guard_pool_is_set = tc_options.guard_pool != TC_UNSET;
    if (!tc_options.guard_pool_is_set)
        tc_options.guard_pool = USUAL_GUARD_POOL;
    if (tc_options.help)
        print_help();
    return true;
}
