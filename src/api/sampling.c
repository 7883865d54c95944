/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Starting and stopping the heap profile and the guards. */
#include "api/load.h"
#include "api/mode.h"
#include "api/startup.h"
#include "debug/debug.h"
#include "sample/dump.h"
#include "sample/pool.h"
#include "sample/profile.h"
#include "sample/sampler.h"
#include "sys/log.h"
#include "trace/unwind.h"

#include <errno.h>
#include <signal.h>

#define DEFAULT_PREFIX "tcalloc"

void tc_sampling_begin(const char *what)
{
    if (tc_debug_blocks_wanted())
        tc_log("%s: no block is sampled while debug mode or MALLOC_PERTURB_ is on", what);
    tc_unwind_prepare();
    tc_apply_options();
    tc_sampler_restart(tc_thread_cache());
}

static void begin_profile(void)
{
    tc_exchange(&tc_profile_state, TC_PROFILE_ON);
    /* The last file is written after the program may have closed stderr. */
    tc_log_keep_stderr();
    tc_sampling_begin("profile");
}

TC_EXPORT int tcalloc_profile_start(const char *prefix)
{
    tc_start();
    if (prefix && !*prefix)
        return EINVAL;
    int error = 0;
    if (prefix || !tc_dump_prefix())
        error = tc_dump_set_prefix(prefix ? prefix : DEFAULT_PREFIX, false);
    if (!error)
        begin_profile();
    return error;
}

TC_EXPORT void tcalloc_profile_stop(void)
{
    enum tc_profile_state on = TC_PROFILE_ON;
    if (tc_compare_swap(&tc_profile_state, &on, TC_PROFILE_STOPPED))
        tc_apply_options();
}

TC_EXPORT int tcalloc_profile_dump(void)
{
    return tc_dump_write();
}

static void dump_on_signal(int number)
{
    (void)number;
    tc_dump_write();
}

static void listen_for_signal(int number)
{
    struct sigaction action = {.sa_handler = dump_on_signal, .sa_flags = SA_RESTART};
    sigfillset(&action.sa_mask);
    if (sigaction(number, &action, NULL) != 0)
        tc_log("profile_signal: signal %d cannot be caught; going on without it", number);
}

TC_COLD void tc_sampling_start(void)
{
    int saved_errno = errno;
    if (tc_options.guard && tc_guard_pool_create(tc_options.guard))
        tc_sampling_begin("guard");
    else if (tc_options.guard)
        tc_log("guard: cannot make a pool of %zu bytes; going on without guards",
               tc_options.guard_pool);
    /* Asking for files must not leave the profile silently off. */
    if (tc_options.profile[0] || tc_options.profile_signal || tc_options.profile_every ||
        tc_options.profile_seconds) {
        tc_dump_set_prefix(tc_options.profile[0] ? tc_options.profile : DEFAULT_PREFIX, true);
        if (tc_options.profile_active)
            begin_profile();
    }
    if (tc_options.profile_signal)
        listen_for_signal((int)tc_options.profile_signal);
    errno = saved_errno;
}

/* A static program's unwind tables are registered after our first constructor has run. */
__attribute__((constructor)) static void prepare_static_unwinder(void)
{
    if (!TC_SHARED && (tc_load(&tc_sampler_stride) || tc_debug_is_on()))
        tc_unwind_prepare();
}

TC_COLD void tc_sampling_at_exit(void)
{
    if (tc_load(&tc_profile_state) != TC_PROFILE_UNUSED)
        tc_dump_write();
}
