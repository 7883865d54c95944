/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The reader prints the stacks, and the command adds what it knows of the mappings. */
#include "profile/take.h"

#include "commands.h"
#include "common.h"
#include "modules.h"
#include "reader.h"

#include "sample/dump.h"
#include "sample/lines.h"
#include "sample/profile.h"
#include "sys/options_jemalloc.h"

#include <limits.h>
#include <string.h>

struct stacks {
    bool exist;
    size_t next_number;
    char prefix[PATH_MAX];
    struct printout printout;
};

static void print_stacks(void *result, const void *moment)
{
    struct stacks *stacks = result;
    struct tc_site_line room;
    struct tc_text text = {.sink = add_to_printout, .context = &stacks->printout};
    const char *prefix = tc_dump_prefix() ? tc_dump_prefix() : PROFILE_PREFIX;
    stacks->exist = tc_profile_state != TC_PROFILE_UNUSED;
    stacks->next_number = tc_dump_next_number();
    for (size_t i = 0; i + 1 < sizeof stacks->prefix && prefix[i]; i++)
        stacks->prefix[i] = prefix[i];
    tc_lines_print(&text, tc_jemalloc_format ? TC_FORMAT_JEMALLOC : TC_FORMAT_GPERFTOOLS,
                   *(const enum tc_moment *)moment, &room);
    tc_text_flush(&text);
}

static void to_stream(void *stream, const char *bytes, size_t length)
{
    print_lines(stream, bytes, length);
}

/* gdb leaves code out of a core, with its permissions. So what is not there is taken for code. */
static void print_mapping(FILE *stream, const struct target *target, const struct mapped_file *file)
{
    const struct segment *segment = segment_at(target, file->range.start);
    fprintf(stream, "%08zx-%08zx r%c%cp %08zx 00:00 0 ", file->range.start, file->range.end,
            segment && segment->writable ? 'w' : '-', !segment || segment->executable ? 'x' : '-',
            (size_t)file->offset);
    print_name(stream, file->path);
    fputc('\n', stream);
}

struct taken_profile take_profile(struct target *target, enum tc_moment moment)
{
    const struct stacks *stacks = read_heap_or_exit(target, print_stacks, &moment, sizeof *stacks);
    struct taken_profile taken = {.prefix = text_of("%.*s", PATH_MAX, stacks->prefix),
                                  .next_number = stacks->next_number};
    if (!stacks->exist)
        return taken;
    FILE *stream = or_exit(open_memstream(&taken.text, &taken.length));
    copy_printout(stream, &stacks->printout);
    struct tc_text text = {.sink = to_stream, .context = stream};
    for (size_t i = 0; i < target->file_count; i++) {
        const struct mapped_file *file = &target->files[i];
        struct tc_build_id id = file->is_module ? build_id_at(target, file) : file->id;
        tc_lines_print_build_id(&text, file->range.start, &id);
    }
    tc_text_flush(&text);
    fputs("\n" TC_PROFILE_MAPPINGS "\n", stream);
    for (size_t i = 0; i < target->file_count; i++)
        print_mapping(stream, target, &target->files[i]);
    close_file(stream, "the profile");
    return taken;
}
