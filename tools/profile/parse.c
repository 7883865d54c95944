/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading gperftools' text format and jemalloc's, as the library writes them and as they do. */
#include "profile/profile.h"

#include "common.h"

#include "base/bits.h"
#include "sample/lines.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <string.h>

#define LONGEST_LINE (64 * TC_KIB)
/* Far more than any heap has, and small enough for sums not to overflow. */
#define LARGEST_SUM ((int64_t)1 << 61)

struct build {
    uintptr_t start;
    struct tc_build_id id;
};

struct parser {
    FILE *text;
    struct profile profile;
    bool is_jemalloc;
    double interval; /* by which the figures have yet to be scaled, or zero */
    struct build *builds;
    size_t build_count;
    size_t line_number;
    const char *at;
    char line[LONGEST_LINE];
};

__attribute__((noreturn)) static void refuse(const struct parser *parser, const char *what)
{
    fail(STATUS_FAILED, "%s, line %zu: %s", parser->profile.name, parser->line_number, what);
}

static bool next_line(struct parser *parser)
{
    parser->line_number++;
    parser->at = fgets(parser->line, sizeof parser->line, parser->text);
    if (ferror(parser->text))
        fail(STATUS_FAILED, "cannot read %s: %s", parser->profile.name, strerror(errno));
    return parser->at;
}

/* Passes over the words, and any space before them, if they come next. */
static bool take(struct parser *parser, const char *words)
{
    parser->at += strspn(parser->at, " \t\r\n");
    bool found = strncmp(parser->at, words, strlen(words)) == 0;
    parser->at += found ? strlen(words) : 0;
    return found;
}

static bool is_at_end(struct parser *parser)
{
    return take(parser, "") && !*parser->at;
}

static uint64_t take_number(struct parser *parser, int base)
{
    char *end;
    if (is_at_end(parser) || !isdigit((unsigned char)*parser->at))
        refuse(parser, "a number is missing");
    errno = 0;
    uint64_t number = strtoull(parser->at, &end, base);
    if (errno)
        refuse(parser, "a number is too large");
    parser->at = end;
    return number;
}

/* A sampler that takes bytes at random meets a block of some size with a known chance. */
static double scale_for(const struct parser *parser, uint64_t blocks, uint64_t bytes)
{
    return parser->interval > 1 && blocks && bytes
               ? -1 / expm1(-(double)bytes / (double)blocks / parser->interval)
               : 1;
}

/* "BLOCKS: BYTES [BLOCKS: BYTES]" */
static void take_figures(struct parser *parser, int64_t figures[FIGURES])
{
    static const char *const AFTER[FIGURES] = {":", "[", ":", "]"};
    uint64_t numbers[FIGURES];
    for (size_t i = 0; i < FIGURES; i++) {
        numbers[i] = take_number(parser, 10);
        if (!take(parser, AFTER[i]))
            refuse(parser, text_of("a '%s' is missing", AFTER[i]));
    }
    for (size_t i = 0; i < FIGURES; i++) {
        double scaled = (double)numbers[i] * scale_for(parser, numbers[i & ~1U], numbers[i | 1]);
        if (scaled + (double)parser->profile.totals[i] > (double)LARGEST_SUM)
            refuse(parser, "a number is too large");
        figures[i] = llround(scaled);
    }
}

static void count_figures(struct parser *parser, struct sample *sample)
{
    int64_t figures[FIGURES];
    take_figures(parser, figures);
    for (size_t i = 0; i < FIGURES; i++) {
        sample->figures[i] += figures[i];
        parser->profile.totals[i] += figures[i];
    }
}

/* The first address is that of a call, and the others are return addresses. */
static void take_stack(struct parser *parser, struct sample *sample)
{
    do {
        bool is_first = !sample->address_count;
        uintptr_t address = is_first && is_at_end(parser) ? TC_NO_STACK : take_number(parser, 16);
        *append(sample->return_addresses, sample->address_count) = address + is_first;
    } while (!is_at_end(parser));
}

static void take_heading(struct parser *parser)
{
    int64_t totals[FIGURES];
    if (!next_line(parser))
        fail(STATUS_FAILED, "%s is empty", parser->profile.name);
    take(parser, "\xef\xbb\xbf"); /* an editor's mark of UTF-8 */
    if (take(parser, "heap profile:")) {
        take_figures(parser, totals);
        take(parser, "@");
    } else if (strncmp(parser->at, "heap_v2/", strlen("heap_v2/")) == 0) {
        parser->is_jemalloc = true;
    } else {
        fail(STATUS_FAILED,
             "%s is not a heap profile: it starts with neither 'heap profile:' nor 'heap_v2/' in "
             "plain text",
             parser->profile.name);
    }
    if (take(parser, "heap_v2/"))
        parser->interval = (double)take_number(parser, 10);
}

static void take_comment(struct parser *parser)
{
    if (take(parser, "tcalloc profile format") && take_number(parser, 10) > TC_PROFILE_VERSION)
        refuse(parser, "this format is of a later release; use that release's command");
    if (!take(parser, "build id at"))
        return;
    struct build *build = append(parser->builds, parser->build_count);
    build->start = take_number(parser, 16);
    take(parser, ": ");
    for (const char *at = parser->at;
         build->id.size < TC_BUILD_ID_MOST && isxdigit((unsigned char)at[0]) &&
         isxdigit((unsigned char)at[1]);
         at += 2)
        build->id.bytes[build->id.size++] =
            (uint8_t)strtoul((char[]){at[0], at[1], '\0'}, NULL, 16);
}

static void take_entry(struct parser *parser)
{
    struct profile *profile = &parser->profile;
    if (!parser->is_jemalloc) {
        struct sample *sample = append(profile->samples, profile->count);
        count_figures(parser, sample);
        if (!take(parser, "@"))
            refuse(parser, "a '@' is missing");
        take_stack(parser, sample);
    } else if (take(parser, "@")) {
        take_stack(parser, append(profile->samples, profile->count));
    } else if (take(parser, "t*:")) {
        /* Before the first stack come the totals. */
        if (profile->count)
            count_figures(parser, &profile->samples[profile->count - 1]);
    } else if (!take(parser, "t") && !take(parser, "f:")) {
        refuse(parser, "this is neither a stack nor its figures");
    }
}

struct profile parse_profile(FILE *text, const char *name, struct target *files)
{
    struct parser *parser = new_array(1, sizeof *parser);
    parser->text = text;
    parser->profile.name = name;
    take_heading(parser);
    while (next_line(parser) && !take(parser, TC_PROFILE_MAPPINGS)) {
        if (!strchr(parser->line, '\n'))
            refuse(parser, feof(text) ? "the file is truncated" : "this is no line of text");
        if (take(parser, "#"))
            take_comment(parser);
        else if (!is_at_end(parser))
            take_entry(parser);
    }
    if (!parser->at)
        refuse(parser, "the file is truncated: it has no " TC_PROFILE_MAPPINGS);
    *files = (struct target){.name = name, .memory = -1, .pagemap = -1, .is_profile = true};
    while (next_line(parser)) {
        for (char *end = strchr(parser->line, '\0');
             end > parser->line && isspace((unsigned char)end[-1]);)
            *--end = '\0';
        add_mapping(files, parser->line);
    }
    for (size_t i = 0; i < parser->build_count; i++) {
        struct mapped_file *file = file_at(files, parser->builds[i].start);
        if (file)
            file->id = parser->builds[i].id;
    }
    struct profile profile = parser->profile;
    free(parser->builds);
    free(parser);
    return profile;
}
