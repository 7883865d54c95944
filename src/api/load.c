/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The library's constructor and destructor. */
#include "api/load.h"

#include "api/early.h"
#include "api/host.h"
#include "api/orders.h"
#include "api/startup.h"
#include "debug/ledger.h"
#include "heap/purger.h"
#include "leak/suppress.h"
#include "stats/figures.h"
#include "sys/abort.h"
#include "sys/loader.h"
#include "sys/log.h"
#include "sys/options.h"
#include "sys/spawn.h"
#include "trace/permanent.h"
#include "trace/symbols.h"
#include "trace/unwind.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

const char tc_anchor_load;

/*
 * A thread's exit calls into the library, so a plugin that has the archive in it must outlast
 * dlclose. It is opened once more for that. The shared library has a linker's flag instead.
 */
static TC_COLD void stay_loaded(void)
{
    extern const ElfW(Ehdr) own_header __asm__("__ehdr_start") TC_HIDDEN;
    Dl_info own;
    if (!TC_SHARED && (uintptr_t)&own_header + own_header.e_phoff != getauxval(AT_PHDR) &&
        dladdr(&own_header, &own))
        tc_load_library(own.dli_fname);
}

/* A mode may come on inside malloc, which must not wait. So all that it needs is read now. */
static TC_COLD void prepare_for_modes(void)
{
    if (TC_SHARED)
        tc_permanent_list_modules();
    tc_loader_find_locks();
    tc_spawn_prepare();
    if (tc_options.suppressions[0])
        tc_suppressions_load();
    if (tc_options.unwinder == TC_UNWIND_LIBUNWIND)
        tc_unwind_load_libunwind();
}

static TC_COLD void on_load(int count, char **values, char **environment)
{
    struct tc_main_arguments arguments = {count, values, environment};
    bool before_libc = tc_early_start(arguments);
    tc_start();
    tc_abort_prepare();
    tc_fork_install();
    if (before_libc && (tc_load(&tc_options.debug) || tc_options.unwinder == TC_UNWIND_LIBUNWIND))
        tc_early_start_libc(arguments);
    stay_loaded();
    /* The shared library that a program starts with is no guest, wherever it comes in the order. */
    tc_store_release(&tc_role, before_libc ? TC_IN_CHARGE : tc_find_role());
    prepare_for_modes();
    tc_store(&tc_purger_errand, tc_orders_obey);
    tc_purger_start();
    tc_sampling_start();
    if (tc_load(&tc_options.debug))
        tc_debugging_start();
}

/* With the attribute, gcc's link-time optimiser would merge it and drop its arguments. */
__attribute__((used, section(".init_array.00101"))) static __typeof__(on_load) *constructor =
    on_load;

__attribute__((destructor(101))) static void on_unload(void)
{
    tc_sampling_at_exit();
    if (tc_load(&tc_options.stats)) {
        struct tc_text text = {.sink = tc_log_sink};
        tc_figures_at_exit(&text);
    }
    tc_warn_if_bypassed();
    if (tc_debug_blocks_exist())
        tc_debugging_at_exit();
    if (TC_COUNT_SHARING)
        tc_sharing_print();
}
