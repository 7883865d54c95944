/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The settings in force, and the table that names them. They come from the environment at
 * start-up. All that the table does not mark as fixed can change later, under the lock in
 * api/mode.h, and so are read with tc_load.
 */
#ifndef TC_SYS_OPTIONS_H
#define TC_SYS_OPTIONS_H

#include "base/atomic.h"
#include "sys/text.h"
#include "sys/words.h"

#define TC_PATH_MAX 1000
/* A size that the user has not set, so that the strategy decides. */
#define TC_UNSET SIZE_MAX
#define TC_DECAY_NEVER ((size_t)PTRDIFF_MAX)

enum tc_strategy { TC_SPEED, TC_BALANCED, TC_MEMORY };

enum tc_stats_format { TC_STATS_SUMMARY, TC_STATS_TEXT, TC_STATS_JSON, TC_STATS_PROMETHEUS };

enum tc_unwinder { TC_UNWIND_AUTO, TC_UNWIND_LIBUNWIND, TC_UNWIND_COMPILER };

enum tc_guard_side { TC_GUARD_AFTER, TC_GUARD_BEFORE };

struct tc_options {
    size_t help;
    size_t stats;
    size_t stats_format;
    size_t debug;
    size_t arenas;
    size_t strategy;
    size_t cache_budget;
    size_t huge_pages;
    size_t purge_thread;
    size_t membarrier;
    size_t limit, soft_limit;
    /* Only glibc's variables and mallopt set these three. */
    size_t perturb;
    size_t trim_threshold;
    size_t mmap_threshold;
    /* Only jemalloc's dirty_decay_ms sets this. It refines the strategy until that is set. */
    size_t decay_ms;
    /* Debug mode's. */
    size_t fill, fill_new, fill_free;
    size_t validate;
    size_t mismatch;
    size_t quarantine;
    size_t check_every;
    size_t stack_depth;
    size_t unwinder;
    size_t break_at;
    size_t leaks;
    size_t leak_exit_code;
    /* The samplers'. */
    size_t profile_active;
    size_t profile_interval;
    size_t profile_every, profile_seconds;
    size_t profile_signal;
    size_t guard;
    size_t guard_pool, guard_pool_is_set;
    size_t guard_side;
    /* Which of the options that follow from others have not been given. */
    struct {
        size_t leaks, debug, cache_budget, huge_pages;
    } implied;
    char profile[TC_PATH_MAX];
    char suppressions[TC_PATH_MAX];
    char log[TC_PATH_MAX];
};

extern TC_HIDDEN struct tc_options tc_options;

enum tc_option_type {
    TC_OPTION_SWITCH,
    TC_OPTION_NUMBER,
    TC_OPTION_SIZE,
    TC_OPTION_LIMIT, /* a size, or a percentage of the memory that the process may have */
    TC_OPTION_CHOICE,
    TC_OPTION_PATH,
    TC_OPTION_SIGNAL,
};

struct tc_option {
    const char *name;
    enum tc_option_type type;
    bool fixed;                 /* at start-up */
    void *value;                /* a size_t, or for a path TC_PATH_MAX characters */
    size_t least, most;         /* of a number */
    const char *const *choices; /* ends with NULL */
    const char *help;
};

/* Ends with a null name. */
extern TC_HIDDEN const struct tc_option tc_option_table[];

/* Reads glibc's and jemalloc's settings, then ours. False if there is no environment yet. */
bool tc_options_load(void);

/* Applies a string in the syntax of TCALLOC_OPTIONS. Each bad item gets a message. */
void tc_options_parse(const char *text);

/* Brings the options that follow from others, such as the strategy's, up to date. */
void tc_options_derive(void);

/* A value for an option, checked but not yet in force. */
struct tc_setting {
    const struct tc_option *option;
    size_t value;
    struct tc_word path;
};

/* Reads exactly one item. Returns zero, or ENOENT or EINVAL with the reason added to `why`. */
int tc_setting_parse(const char *text, struct tc_setting *setting, struct tc_text *why);
/* Fails if the setting's option does not take this word; tc_option_explain says what it does. */
bool tc_setting_take_value(struct tc_setting *setting, struct tc_word word);
void tc_option_explain(const struct tc_option *option, struct tc_word word, struct tc_text *why);
void tc_setting_store(const struct tc_setting *setting);

/* Applies a mallopt parameter. Returns false for a value that glibc refuses. */
bool tc_options_set_glibc(int parameter, long value);

/* Applies the MALLOC_* variables and GLIBC_TUNABLES. */
void tc_options_load_glibc(void);

/* An environment variable, or NULL; always NULL in a setuid program. */
const char *tc_environment(const char *name);

#endif
