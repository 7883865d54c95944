/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The options that go with --pid and --core. They have a table of their own, so that the others can
 * still be cut as short as before there were these.
 */
#include "inspect.h"

#include "commands.h"
#include "common.h"
#include "reader.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define WATCH_SECONDS 1
#define WAIT_SECONDS 5
#define MOST_SECONDS 1e6

/* From WATCH on they need a running process, and from DUMP on they are orders. */
enum { PID = 1, CORE, WAIT, STATS, TYPES, BLOCK, WATCH, DUMP, TRIM, SET, PROFILE, LEAKS };

static const struct option OPTIONS[] = {
    {"pid", required_argument, NULL, PID},
    {"core", required_argument, NULL, CORE},
    {"wait", required_argument, NULL, WAIT},
    {"stats", optional_argument, NULL, STATS},
    {"types", no_argument, NULL, TYPES},
    {"block", required_argument, NULL, BLOCK},
    {"watch", optional_argument, NULL, WATCH},
    {"dump", no_argument, NULL, DUMP},
    {"trim", no_argument, NULL, TRIM},
    {"set", required_argument, NULL, SET},
    {"profile", optional_argument, NULL, PROFILE},
    {"leaks", no_argument, NULL, LEAKS},
    {NULL, 0, NULL, 0},
};

struct choice {
    const struct option *option;
    const char *value;
};

bool asks_to_inspect(char **arguments)
{
    for (char **word = arguments + 1; *word && strncmp(*word, "--", 2) == 0 && (*word)[2]; word++) {
        size_t length = strcspn(*word + 2, "=");
        for (const struct option *option = OPTIONS; option->name; option++) {
            bool is_shared = option->val == STATS || option->val >= PROFILE;
            if (!is_shared && length == strlen(option->name) &&
                strncmp(*word + 2, option->name, length) == 0)
                return true;
        }
    }
    return false;
}

enum tcalloc_format format_named(const char *name)
{
    static const char *const NAMES[] = {[TCALLOC_SUMMARY] = "summary",
                                        [TCALLOC_TEXT] = "text",
                                        [TCALLOC_JSON] = "json",
                                        [TCALLOC_PROMETHEUS] = "prometheus"};
    for (size_t i = 0; i < TC_COUNT_OF(NAMES); i++) {
        if (strcmp(name, NAMES[i]) == 0)
            return (enum tcalloc_format)i;
    }
    usage_error("--stats takes summary, text, json or prometheus, not '%s'", name);
}

static uintptr_t number_of(struct choice choice, int base, uintptr_t least, uintptr_t most,
                           const char *wanted)
{
    char *end;
    errno = 0;
    const char *text = choice.value ? choice.value : "";
    uintptr_t number = strtoul(text, &end, base);
    if (!isxdigit((unsigned char)*text) || *end || errno || number < least || number > most)
        usage_error("--%s takes %s, not '%s'", choice.option->name, wanted, text);
    return number;
}

static double seconds_of(struct choice choice, double usual)
{
    char *end;
    if (!choice.value)
        return usual;
    double seconds = strtod(choice.value, &end);
    if (*end || !(seconds > 0 && seconds <= MOST_SECONDS))
        usage_error("--%s takes a number of seconds, not '%s'", choice.option->name, choice.value);
    return seconds;
}

static struct target *open_target(struct choice source)
{
    static struct target target;
    if (source.option->val == CORE)
        open_core(&target, source.value);
    else
        open_process(&target, (long)number_of(source, 10, 1, INT_MAX, "a process id"));
    find_library(&target);
    return &target;
}

/* Each value is checked before the target is opened, so that a mistake in it is heard of first. */
static int carry_out(struct choice source, struct choice action, double patience)
{
    static const enum tc_order_kind ORDERS[] = {[DUMP] = TC_ORDER_DUMP,
                                                [TRIM] = TC_ORDER_TRIM,
                                                [SET] = TC_ORDER_SET,
                                                [PROFILE] = TC_ORDER_PROFILE,
                                                [LEAKS] = TC_ORDER_LEAKS};
    int what = action.option ? action.option->val : STATS;
    if (what >= WATCH && source.option->val == CORE)
        usage_error("--%s needs a running process, not a core file", action.option->name);
    if (what == STATS) {
        enum tcalloc_format format = format_named(action.value ? action.value : "text");
        return show_statistics(open_target(source), format);
    }
    if (what == TYPES)
        return show_types(open_target(source));
    if (what == BLOCK) {
        uintptr_t address = number_of(action, 16, 0, UINTPTR_MAX, "an address in hexadecimal");
        return show_block(open_target(source), address);
    }
    if (what == WATCH) {
        double seconds = seconds_of(action, WATCH_SECONDS);
        return watch(open_target(source), seconds);
    }
    if (action.value && !*action.value)
        usage_error("--%s= needs a %s", action.option->name, what == SET ? "setting" : "prefix");
    const char *text = action.value ? action.value : what == PROFILE ? PROFILE_PREFIX : "";
    return give_order(open_target(source), ORDERS[what], text, patience);
}

int inspect(int count, char **arguments)
{
    struct choice source = {0};
    struct choice action = {0};
    struct choice wait = {0};
    own_arguments = arguments;
    for (int at = 1, found, index;
         (found = getopt_long(count, arguments, "+:", OPTIONS, &index)) != -1; at = optind) {
        if (found == ':')
            usage_error("%s needs a value", arguments[at]);
        if (found == '?')
            usage_error("'%s' is no option for --pid or --core", arguments[at]);
        struct choice *choice = found == WAIT ? &wait : found <= CORE ? &source : &action;
        if (choice->option)
            usage_error("--%s cannot go with --%s", OPTIONS[index].name, choice->option->name);
        *choice = (struct choice){&OPTIONS[index], optarg};
    }
    if (!source.option)
        usage_error("%s needs --pid or --core", arguments[1]);
    if (optind < count)
        usage_error("--%s starts no program, so '%s' has no place", source.option->name,
                    arguments[optind]);
    int status = carry_out(source, action, seconds_of(wait, WAIT_SECONDS));
    flush_or_exit();
    return status;
}
