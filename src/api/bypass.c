/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Telling the user that the program has a malloc of its own, so that nothing was checked.
 *
 * Only a call can tell an allocator from a wrapper that passes calls on to us. It is made at
 * exit, because a wrapper may not work until the program's constructors have run.
 */
#include "api/exports.h"
#include "api/load.h"
#include "block/find.h"
#include "sys/log.h"
#include "sys/options.h"
#include "sys/self.h"
#include "trace/unwind.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

/* Every copy of libtcalloc has this text, even in a stripped program. */
#define MARK "TCALLOC_OPTIONS"

struct owner {
    uintptr_t function;
    const char *name; /* of the module that has the function */
    bool has_libtcalloc;
};

static int find_owner(struct dl_phdr_info *module, size_t size, void *argument)
{
    struct owner *owner = argument;
    (void)size;
    if (!tc_module_segment(module, owner->function))
        return 0;
    owner->name = *module->dlpi_name ? module->dlpi_name : "the program";
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R &&
            memmem((const void *)(module->dlpi_addr + segment->p_vaddr), segment->p_filesz, MARK,
                   strlen(MARK)))
            owner->has_libtcalloc = true;
    }
    return 1;
}

/* The block is never freed, since the program's free need not match its malloc. */
static bool passes_calls_on(void *(*allocate)(size_t))
{
    struct tc_block block;
    tc_self.inside++; /* so that it is no leak */
    void *p = allocate(1);
    tc_self.inside--;
    tc_block_locate(p, &block);
    return !p || tc_block_exists(&block);
}

void tc_warn_if_bypassed(void)
{
    bool watching = tc_load(&tc_options.debug) || tc_load(&tc_options.guard) ||
                    tc_load(&tc_options.stats) || tc_options.profile[0] ||
                    tc_options.profile_signal;
    if (!TC_SHARED || !watching)
        return;
    void *function = dlsym(RTLD_DEFAULT, "malloc");
    struct owner owner = {.function = (uintptr_t)function};
    if (!function || tc_is_own_code(owner.function) || !dl_iterate_phdr(find_owner, &owner))
        return;
    if (!owner.has_libtcalloc && !passes_calls_on((void *(*)(size_t))function))
        tc_log("%s has a malloc of its own, which does not call libtcalloc: nothing that it "
               "allocated was checked, profiled or counted",
               owner.name);
}
