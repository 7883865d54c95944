/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding the library's root in the target; see outside/root.h. */
#include "common.h"
#include "target.h"

#include "base/bits.h"

#include <stdlib.h>
#include <string.h>

static bool find_in(struct target *target, const struct segment *segment)
{
    uint64_t words[512];
    uintptr_t end = segment->range.start + segment->stored;
    for (uintptr_t at = segment->range.start; at < end; at += sizeof words) {
        if (!read_memory(target, at, words, sizeof words))
            return false;
        for (size_t i = 0; i < TC_COUNT_OF(words); i++) {
            uintptr_t address = at + i * sizeof *words;
            if (words[i] == TC_ROOT_MAGIC &&
                read_memory(target, address, &target->root, sizeof target->root) &&
                (uintptr_t)target->root.self == address)
                return true;
        }
    }
    return false;
}

/* A plugin may have a private copy of the library, whose heap is not the one that serves malloc. */
static bool may_serve_malloc(const struct target *target, const struct mapped_file *file)
{
    const char *program = target->program ? target->program : target->files->path;
    return strcmp(file->path, program) == 0 || strstr(file->path, "/libtcalloc.so");
}

/* In order of address, so a copy that is linked into the program comes before a preloaded one. */
static bool find_root(struct target *target, bool anywhere)
{
    for (size_t i = 0; i < target->segment_count; i++) {
        const struct segment *segment = &target->segments[i];
        const struct mapped_file *file = file_at(target, segment->range.start);
        /* Where no file is listed, a module's data is known by the constants just before it. */
        bool is_data = target->file_count ? file && file->is_module
                                          : i && !segment[-1].writable && segment[-1].readable;
        if (segment->writable && is_data &&
            (anywhere || (file && may_serve_malloc(target, file))) && find_in(target, segment))
            return true;
    }
    return false;
}

__attribute__((noreturn)) static void explain_absence(const struct target *target)
{
    if (has_ended(target))
        fail(STATUS_FAILED, "%s has ended", target->name);
    for (size_t i = 0; i < target->file_count; i++) {
        if (target->files[i].is_module && strstr(target->files[i].path, "/libtcalloc.so"))
            fail(STATUS_FAILED,
                 "%s has a libtcalloc of another layout, %s: release 1.0 cannot be read from "
                 "outside%s",
                 target->name, target->files[i].path,
                 target->directory ? "" : " (or else coredump_filter left its data out)");
    }
    fail(STATUS_FAILED, "%s has no libtcalloc in it (or has release 1.0 linked in statically)",
         target->name);
}

void find_library(struct target *target)
{
    const struct tc_root *theirs = &target->root;
    struct tc_root ours = tc_root_describe();
    if (!find_root(target, false) && !find_root(target, true))
        explain_absence(target);
    if (theirs->layout != ours.layout ||
        memcmp(theirs->version, ours.version, sizeof ours.version) != 0)
        fail(STATUS_FAILED,
             "%s has a libtcalloc of another layout (version %.*s; this command's is %s): use the "
             "tcalloc command that was built with that library",
             target->name, (int)sizeof theirs->version, theirs->version, ours.version);
}
