/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What a new value needs is made ready before it is stored. So other threads, and a child that is
 * forked meanwhile, find the old value or a new one that works.
 */
#include "api/setting.h"

#include "api/load.h"
#include "api/mode.h"
#include "api/startup.h"
#include "debug/debug.h"
#include "heap/purger.h"
#include "heap/upkeep.h"
#include "sample/pool.h"
#include "sys/log.h"
#include "sys/spawn.h"
#include "tcalloc.h"
#include "trace/unwind.h"

#include <errno.h>

/* Returns whether the value is another than before. */
static bool store(const struct tc_setting *setting)
{
    tc_mode_begin_change();
    bool differs = tc_load((size_t *)setting->option->value) != setting->value;
    tc_setting_store(setting);
    tc_mode_end_change();
    return differs;
}

static int set_purge_thread(struct tc_setting *setting, struct tc_text *why)
{
    int error = store(setting) ? tc_purger_renew() : 0;
    if (error) {
        tc_text_add(why, "purge_thread: ");
        tc_spawn_explain(error, why);
        setting->value = false;
        store(setting);
    }
    return error;
}

static int start_guards(const struct tc_setting *setting, struct tc_text *why)
{
    tc_unwind_prepare();
    tc_mode_begin_change();
    bool have_pool = tc_guard_pool_exists() || tc_guard_pool_create(setting->value);
    if (have_pool)
        tc_setting_store(setting);
    tc_mode_end_change();
    if (!have_pool) {
        tc_text_add(why, "guard: cannot make a pool of %zu bytes", tc_options.guard_pool);
        return ENOMEM;
    }
    tc_sampling_begin("guard");
    return 0;
}

static int set_profile_active(const struct tc_setting *setting, struct tc_text *why)
{
    int error = 0;
    if (setting->value)
        error = tcalloc_profile_start(NULL);
    else
        tcalloc_profile_stop();
    if (error)
        tc_text_add(why, "profile_active: no profile can be written (errno %d)", error);
    else
        store(setting);
    return error;
}

static bool asks_for_debug_mode(const size_t *field)
{
    return field == &tc_options.debug || field == &tc_options.leaks ||
           field == &tc_options.leak_exit_code || field == &tc_options.check_every ||
           field == &tc_options.break_at;
}

static int apply(struct tc_setting *setting, struct tc_text *why)
{
    const size_t *field = setting->option->value;
    if (field == &tc_options.purge_thread)
        return set_purge_thread(setting, why);
    if (field == &tc_options.profile_active)
        return set_profile_active(setting, why);
    if (field == &tc_options.guard && setting->value)
        return start_guards(setting, why);
    if (field == &tc_options.stats && setting->value)
        tc_log_keep_stderr();
    if (asks_for_debug_mode(field) && setting->value && !tc_debug_is_on())
        tc_debugging_start();
    store(setting);
    tc_ask_for_review();
    tc_purger_wake();
    return 0;
}

int tc_set_option(const char *text, struct tc_text *why)
{
    struct tc_setting setting;
    tc_start();
    int error = tc_setting_parse(text ? text : "", &setting, why);
    if (error)
        return error;
    if (setting.option->fixed) {
        tc_text_add(why, "%s cannot change while the program runs; set it in TCALLOC_OPTIONS",
                    setting.option->name);
        return EPERM;
    }
    int saved_errno = errno;
    error = apply(&setting, why);
    errno = saved_errno;
    return error;
}

TC_EXPORT int tcalloc_set_option(const char *setting)
{
    struct tc_message message;
    tc_message_begin(&message, tc_log_sink, "tcalloc_set_option()");
    int error = tc_set_option(setting, &message.text);
    tc_message_end(&message);
    if (!error)
        tc_upkeep_finish();
    return error;
}
