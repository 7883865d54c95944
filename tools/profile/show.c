/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* --show, and the formats that are plain text. */
#include "profile/formats.h"

#include "commands.h"
#include "common.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define MOST_STACKS_SHOWN 20

static int largest_first(const void *a, const void *b)
{
    const struct sample *left = a;
    const struct sample *right = b;
    int order = compare((size_t)imaxabs(right->figures[LIVE_BYTES]),
                        (size_t)imaxabs(left->figures[LIVE_BYTES]));
    return order ? order : compare(left->frames[0]->number, right->frames[0]->number);
}

void sort_by_bytes(struct profile *profile)
{
    if (profile->count)
        qsort(profile->samples, profile->count, sizeof *profile->samples, largest_first);
}

const char *frame_in_words(const struct frame *frame)
{
    if (frame->file)
        return text_of("%s %s:%d", frame->function, frame->file, frame->line);
    bool names_module =
        !frame->module || strncmp(frame->function, frame->module, strlen(frame->module)) == 0;
    return names_module ? frame->function : text_of("%s (%s)", frame->function, frame->module);
}

static void print_figures(const struct profile *profile, int64_t bytes, int64_t blocks)
{
    int64_t total = profile->totals[LIVE_BYTES];
    if (profile->base_name)
        printf("%+15" PRId64 " %+11" PRId64 "  ", bytes, blocks);
    else
        printf("%15" PRId64 " %5.1f%% %11" PRId64 "  ", bytes,
               total ? 100.0 * (double)bytes / (double)total : 100, blocks);
}

void print_top(struct profile *profile)
{
    int64_t bytes = profile->totals[LIVE_BYTES];
    int64_t blocks = profile->totals[LIVE_BLOCKS];
    sort_by_bytes(profile);
    int indent =
        printf("%15s%s %11s  ", "live bytes", profile->base_name ? "" : "  share", "blocks");
    puts("stack");
    print_figures(profile, bytes, blocks);
    puts("(all)");
    for (size_t i = 0; i < profile->count && profile->samples[i].figures[LIVE_BYTES]; i++) {
        const struct sample *sample = &profile->samples[i];
        if (i == MOST_STACKS_SHOWN) {
            print_figures(profile, bytes, blocks);
            puts("(other stacks)");
            break;
        }
        print_figures(profile, sample->figures[LIVE_BYTES], sample->figures[LIVE_BLOCKS]);
        for (size_t level = 0; level < sample->depth; level++) {
            printf("%*s", level ? indent + 2 : 0, "");
            print_line(frame_in_words(sample->frames[level]));
        }
        bytes -= sample->figures[LIVE_BYTES];
        blocks -= sample->figures[LIVE_BLOCKS];
    }
}

/* A semicolon parts the frames, so one in a name is shown as a colon. */
static void print_functions(const struct sample *sample)
{
    for (size_t level = 0; level < sample->depth; level++) {
        char *name = text_of("%s", outer_frame(sample, level)->function);
        for (char *at = name; (at = strchr(at, ';'));)
            *at = ':';
        print_name(stdout, name);
        putchar(level + 1 < sample->depth ? ';' : ' ');
        free(name);
    }
}

void print_collapsed(struct profile *profile)
{
    int64_t bytes = 0;
    sort_by_functions(profile);
    for (size_t i = 0; i < profile->count; i++) {
        const struct sample *sample = &profile->samples[i];
        bytes += sample->figures[LIVE_BYTES];
        if (!bytes || (i + 1 < profile->count && sample[1].depth == sample->depth &&
                       functions_in_common(sample, sample + 1) == sample->depth))
            continue;
        print_functions(sample);
        printf("%" PRId64 "\n", bytes);
        bytes = 0;
    }
}

/* The path that --dump prints for a container leads through a process that has its files. */
static long process_on_the_way_to(const char *path)
{
    char *rest = NULL;
    long process = strncmp(path, "/proc/", strlen("/proc/")) == 0
                       ? strtol(path + strlen("/proc/"), &rest, 10)
                       : 0;
    return rest && strncmp(rest, "/root/", strlen("/root/")) == 0 ? process : 0;
}

static struct profile load(const char *path, long files_from, bool only_live)
{
    struct target files;
    FILE *text = fopen(path, "re");
    if (!text)
        fail(STATUS_FAILED, "cannot open %s: %s", path, strerror(errno));
    struct profile profile = parse_profile(text, path, &files);
    fclose(text);
    files.files_from = files_from ? files_from : process_on_the_way_to(path);
    if (only_live)
        keep_live_samples(&profile);
    name_frames(&profile, &files);
    return profile;
}

int show_profile(const char *path, const char *base_path, const char *format, long files_from)
{
    static const struct {
        const char *name;
        void (*print)(struct profile *profile);
    } FORMATS[] = {{"top", print_top},
                   {"collapsed", print_collapsed},
                   {"html", print_html},
                   {"pprof", print_pprof}};
    size_t chosen = 0;
    while (chosen < TC_COUNT_OF(FORMATS) && strcmp(format, FORMATS[chosen].name) != 0)
        chosen++;
    if (chosen == TC_COUNT_OF(FORMATS))
        usage_error("--format takes top, collapsed, html or pprof, not '%s'", format);
    bool is_pprof = FORMATS[chosen].print == print_pprof;
    if (is_pprof && isatty(STDOUT_FILENO))
        usage_error("--format=pprof is not text, so send it to a file");
    struct profile profile = load(path, files_from, !is_pprof);
    if (base_path) {
        struct profile base = load(base_path, files_from, !is_pprof);
        subtract_profile(&profile, &base);
    }
    FORMATS[chosen].print(&profile);
    return 0;
}
