/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* --profile, --trim, --leaks and --set: putting each order, and its answer, into words. */
#include "commands.h"
#include "common.h"
#include "mailbox.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* From our directory if the process can see that; otherwise it is left to start from its own. */
static const char *full_prefix(const struct target *target, const char *prefix)
{
    const char *here = *prefix == '/' ? NULL : getcwd(NULL, 0);
    return here && path_from_outside(target, here) == here ? text_of("%s/%s", here, prefix)
                                                           : prefix;
}

static int tell_of_profile(const struct target *target, const char *prefix, struct tc_answer answer)
{
    if (answer.error)
        fail(STATUS_FAILED, "%s cannot write profiles to %s: %s", target->name, prefix,
             strerror((int)answer.error));
    print_lines(stderr, answer.text, answer.length);
    print_line(
        text_of("%s is sampling its heap; its files will be %s.PID.N.heap", target->name, prefix));
    return 0;
}

static int tell_of_leaks(const struct target *target, struct tc_answer answer)
{
    if (answer.error == ENODATA)
        fail(STATUS_FAILED,
             "%s has not been in debug mode, so it knows of no leaks; --set=debug=1 starts that",
             target->name);
    print_lines(answer.error ? stderr : stdout, answer.text, answer.length);
    if (answer.error)
        return STATUS_FAILED;
    if (!answer.figure)
        printf("%s has lost no block\n", target->name);
    else if (!answer.length)
        printf("%s has lost %zu blocks; the report went to its own handler\n", target->name,
               answer.figure);
    return answer.figure ? STATUS_NO : 0;
}

static int tell_of_setting(const struct target *target, struct tc_answer answer)
{
    if (answer.error)
        fail(STATUS_FAILED, "%s refused the setting: %s", target->name, answer.text);
    print_lines(stderr, answer.text, answer.length);
    return 0;
}

int give_order(struct target *target, enum tc_order_kind kind, const char *text, double seconds)
{
    struct tc_order order = {.kind = kind, .process = id_inside(target)};
    if (kind == TC_ORDER_PROFILE)
        text = full_prefix(target, text);
    if (strlen(text) >= sizeof order.text)
        fail(STATUS_FAILED, "an order takes at most %zu characters", sizeof order.text - 1);
    memcpy(order.text, text, strlen(text) + 1);
    struct tc_answer answer = exchange(target, &order, seconds);
    switch (kind) {
    case TC_ORDER_PROFILE:
        return tell_of_profile(target, text, answer);
    case TC_ORDER_LEAKS:
        return tell_of_leaks(target, answer);
    case TC_ORDER_SET:
        return tell_of_setting(target, answer);
    default:
        printf("%s gave back %zu bytes\n", target->name, answer.figure);
        return 0;
    }
}
