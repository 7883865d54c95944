/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The values that each type of option takes. */
#include "sys/options.h"

#include "sys/ceiling.h"

#include <signal.h>
#include <string.h>

/* Even positions mean off. */
static const char *const SWITCH_WORDS[] = {"0",    "1",  "off", "on", "false",
                                           "true", "no", "yes", NULL};

static size_t nearest_choice(const char *const *choices, struct tc_word word)
{
    size_t best = 0;
    for (size_t i = 1; choices[i]; i++) {
        if (tc_word_distance(word, choices[i]) < tc_word_distance(word, choices[best]))
            best = i;
    }
    return best;
}

static const char *const *choices_of(const struct tc_option *option)
{
    return option->type == TC_OPTION_SWITCH ? SWITCH_WORDS : option->choices;
}

static bool word_to_signal(struct tc_word word, size_t *number)
{
    static const char *const names[] = {
        [SIGHUP] = "sighup",   [SIGINT] = "sigint", [SIGQUIT] = "sigquit", [SIGUSR1] = "sigusr1",
        [SIGUSR2] = "sigusr2", [SIGURG] = "sigurg", [SIGPROF] = "sigprof", [SIGWINCH] = "sigwinch"};
    /* A handler that returned from one of these would run the faulting instruction for ever. */
    const uint64_t faults = 1 << SIGILL | 1 << SIGBUS | 1 << SIGFPE | 1 << SIGSEGV;
    for (*number = 0; *number < TC_COUNT_OF(names); ++*number) {
        const char *name = names[*number];
        if (name && (tc_word_is(word, name) || tc_word_is(word, name + strlen("sig"))))
            return true;
    }
    return tc_word_to_number(word, number) && *number < NSIG && !(faults >> *number % 64 & 1);
}

static bool word_to_share_of_memory(struct tc_word word, enum tc_ceiling kind, size_t *size)
{
    size_t parts;
    if (!tc_word_to_percentage(word, &parts))
        return false;
    size_t ceiling = tc_memory_ceiling("/proc/thread-self", kind);
    /* Rounded up, since zero would mean no limit. */
    *size = (size_t)(((__uint128_t)ceiling * parts + TC_PARTS_IN_WHOLE - 1) / TC_PARTS_IN_WHOLE);
    return ceiling != SIZE_MAX;
}

bool tc_setting_take_value(struct tc_setting *setting, struct tc_word word)
{
    const struct tc_option *option = setting->option;
    size_t *value = &setting->value;
    switch (option->type) {
    case TC_OPTION_PATH:
        setting->path = word;
        return word.length > 0 && word.length < TC_PATH_MAX;
    case TC_OPTION_NUMBER:
        return tc_word_to_number(word, value) && *value >= option->least && *value <= option->most;
    case TC_OPTION_SIZE:
        return tc_word_to_size(word, value);
    case TC_OPTION_LIMIT:
        return tc_word_to_size(word, value) ||
               word_to_share_of_memory(
                   word, option->value == &tc_options.soft_limit ? TC_THROTTLED : TC_ENFORCED,
                   value);
    case TC_OPTION_SIGNAL:
        return word_to_signal(word, value);
    case TC_OPTION_SWITCH:
    case TC_OPTION_CHOICE:
        break;
    }
    size_t choice = nearest_choice(choices_of(option), word);
    *value = option->type == TC_OPTION_SWITCH ? choice % 2 : choice;
    return tc_word_is(word, choices_of(option)[choice]);
}

void tc_option_explain(const struct tc_option *option, struct tc_word word, struct tc_text *why)
{
    size_t number = 0;
    bool positive = tc_word_to_number(word, &number) && number > 0;
    tc_text_add(why, "bad value '%.*s' for %s; ", TC_WORD(word), option->name);
    if (option->type == TC_OPTION_PATH)
        tc_text_add(why, "give a path of 1 to %d bytes, with any quote closed", TC_PATH_MAX - 1);
    else if (option->type == TC_OPTION_NUMBER)
        tc_text_add(why, "give a number from %zu to %zu", option->least, option->most);
    else if (option->type == TC_OPTION_SIZE)
        tc_text_add(why, "give a size such as 4096, 512k, 64MiB or 1.5g");
    else if (option->type == TC_OPTION_LIMIT && tc_word_to_percentage(word, &number))
        tc_text_add(why, "the kernel will not say how much memory there is, so give a size");
    else if (option->type == TC_OPTION_LIMIT)
        tc_text_add(why, "give a size such as 512k, 64MiB or 1.5g, or a percentage up to 100%%");
    else if (option->type == TC_OPTION_SIGNAL)
        tc_text_add(why, "give a signal that no fault raises, such as USR2 or 12");
    else
        tc_text_add(why, "did you mean '%s'?",
                    choices_of(option)[option->type == TC_OPTION_SWITCH && positive
                                           ? 1
                                           : nearest_choice(choices_of(option), word)]);
}
