/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The options that go with --pid, --core and --show. They have a table of their own, so that the
 * others can still be cut as short as before there were these.
 */
#include "inspect.h"

#include "commands.h"
#include "common.h"
#include "reader.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <libelf.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define WATCH_SECONDS 1
#define WAIT_SECONDS 5
#define MOST_SECONDS 1e6

/* From STATS on they are actions. From WATCH on they need a running process, and then are orders.
 */
enum {
    PID = 1,
    CORE,
    WAIT,
    BASE,
    FORMAT,
    STATS,
    SHOW,
    TYPES,
    BLOCK,
    HOLDERS,
    WHY,
    LOST,
    REPORT,
    DUMP,
    PEAK,
    WATCH,
    TRIM,
    SET,
    PROFILE,
    LEAKS
};

static const struct option OPTIONS[] = {
    {"pid", required_argument, NULL, PID},
    {"core", required_argument, NULL, CORE},
    {"wait", required_argument, NULL, WAIT},
    {"stats", optional_argument, NULL, STATS},
    {"types", no_argument, NULL, TYPES},
    {"block", required_argument, NULL, BLOCK},
    {"watch", optional_argument, NULL, WATCH},
    {"holders", no_argument, NULL, HOLDERS},
    {"why", required_argument, NULL, WHY},
    {"lost", no_argument, NULL, LOST},
    {"report", required_argument, NULL, REPORT},
    {"dump", optional_argument, NULL, DUMP},
    {"peak", optional_argument, NULL, PEAK},
    {"show", required_argument, NULL, SHOW},
    {"base", required_argument, NULL, BASE},
    {"format", required_argument, NULL, FORMAT},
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

static long process_of(struct choice source)
{
    return (long)number_of(source, 10, 1, INT_MAX, "a process id");
}

static struct target *open_target(struct choice source)
{
    static struct target target;
    if (source.option->val == CORE)
        open_core(&target, source.value);
    else
        open_process(&target, process_of(source));
    find_library(&target);
    return &target;
}

/* Each kind of option may be given once. */
struct choices {
    struct choice source, action, wait, base, format;
};

static int give(int what, const struct choices *choices)
{
    static const enum tc_order_kind ORDERS[] = {[TRIM] = TC_ORDER_TRIM,
                                                [SET] = TC_ORDER_SET,
                                                [PROFILE] = TC_ORDER_PROFILE,
                                                [LEAKS] = TC_ORDER_LEAKS};
    double patience = seconds_of(choices->wait, WAIT_SECONDS);
    const char *text = choices->action.value ? choices->action.value
                       : what == PROFILE     ? PROFILE_PREFIX
                                             : "";
    return give_order(open_target(choices->source), ORDERS[what], text, patience);
}

/* Each value is checked before the target is opened, so that a mistake in it is heard of first. */
static int carry_out(int what, const struct choices *choices)
{
    struct choice source = choices->source;
    struct choice action = choices->action;
    uintptr_t address = what == BLOCK || what == WHY
                            ? number_of(action, 16, 0, UINTPTR_MAX, "an address in hexadecimal")
                            : 0;
    double seconds = what == WATCH ? seconds_of(action, WATCH_SECONDS) : 0;
    enum tcalloc_format format =
        format_named(what == STATS && action.value ? action.value : "text");
    if (action.option && action.value && !*action.value)
        usage_error("--%s= needs a %s", action.option->name,
                    what == SET       ? "setting"
                    : what == PROFILE ? "prefix"
                                      : "file");
    switch (what) {
    case STATS:
        return show_statistics(open_target(source), format);
    case SHOW:
        return show_profile(action.value, choices->base.value,
                            choices->format.value ? choices->format.value : "top",
                            source.option ? process_of(source) : 0);
    case TYPES:
        return show_types(open_target(source));
    case BLOCK:
        return show_block(open_target(source), address);
    case HOLDERS:
        return show_holders(open_target(source));
    case WHY:
        return show_why(open_target(source), address);
    case LOST:
        return show_lost(open_target(source));
    case REPORT:
        return write_report(open_target(source), action.value);
    case DUMP:
    case PEAK:
        return dump_profile(open_target(source), what == PEAK, action.value);
    case WATCH:
        return watch(open_target(source), seconds);
    default:
        return give(what, choices);
    }
}

static struct choices read_choices(int count, char **arguments)
{
    struct choices choices = {0};
    struct choice *const places[] = {[PID] = &choices.source,
                                     [CORE] = &choices.source,
                                     [WAIT] = &choices.wait,
                                     [BASE] = &choices.base,
                                     [FORMAT] = &choices.format};
    for (int at = 1, found, index;
         (found = getopt_long(count, arguments, "+:", OPTIONS, &index)) != -1; at = optind) {
        if (found == ':')
            usage_error("%s needs a value", arguments[at]);
        if (found == '?')
            usage_error("'%s' is no option for --pid, --core or --show", arguments[at]);
        struct choice *choice = found < STATS ? places[found] : &choices.action;
        if (choice->option)
            usage_error("--%s cannot go with --%s", OPTIONS[index].name, choice->option->name);
        *choice = (struct choice){&OPTIONS[index], optarg};
    }
    return choices;
}

int inspect(int count, char **arguments)
{
    struct choices choices = read_choices(count, arguments);
    int what = choices.action.option ? choices.action.option->val : STATS;
    const struct option *source = choices.source.option;
    const struct option *for_show =
        choices.base.option ? choices.base.option : choices.format.option;
    bool is_core = source && source->val == CORE;
    if (what != SHOW && for_show)
        usage_error("--%s needs --show", for_show->name);
    if (what != SHOW && !source)
        usage_error("%s needs --pid or --core", arguments[1]);
    if (what == SHOW && is_core)
        usage_error("--show cannot go with --core");
    if (optind < count)
        usage_error("--%s starts no program, so '%s' has no place", source ? source->name : "show",
                    arguments[optind]);
    /* A core file cannot run the library's own check, and the scan finds all that that would. */
    if (what == LEAKS && is_core)
        what = LOST;
    if (what >= WATCH && is_core)
        usage_error("--%s needs a running process, not a core file", choices.action.option->name);
    seconds_of(choices.wait, WAIT_SECONDS);
    own_arguments = arguments;
    elf_version(EV_CURRENT);
    int status = carry_out(what, &choices);
    flush_or_exit();
    return status;
}
