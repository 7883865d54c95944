/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Misuse of one block. */
#include "profile/api.h"

#include <dlfcn.h>

NAMED static char *make_block(size_t size)
{
    return opaque(malloc(size));
}

NAMED static void drop_block(char *block)
{
    free(opaque(block));
}

NAMED static void touch_block(volatile char *at, const char *how)
{
    if (strcmp(how, "write") == 0)
        *at = 1;
    else
        (void)*at;
}

/* read|write SIZE OFFSET [freed] */
SCENARIO(touch)
{
    char *block = make_block(parse_number(arguments[1]));

    if (arguments[3]) {
        drop_block(opaque(block));
        for (size_t i = 0; i < 5; i++)
            drop_block(make_block(parse_number(arguments[1])));
    }
    touch_block(block + strtol(arguments[2], NULL, 10), arguments[0]);
    if (!arguments[3])
        drop_block(block);
}

SCENARIO(free_twice)
{
    char *block = make_block(parse_number(arguments[0]));

    drop_block(opaque(block));
    drop_block(block);
}

SCENARIO(free_inside)
{
    drop_block(make_block(parse_number(arguments[0])) + 16);
}

SCENARIO(free_wrong_size)
{
    free_sized(make_block(parse_number(arguments[0])), 2 * parse_number(arguments[0]) + 8 * KIB);
}

static volatile struct tcalloc_report last;

static int carry_on(const struct tcalloc_report *report)
{
    last.fault = report->fault;
    last.offset = report->offset;
    return 1;
}

SCENARIO(carries_on)
{
    char *block = make_block(48);

    tcalloc_set_report_handler(carry_on);
    touch_block(block + 50, "write");
    CHECK(last.fault == TCALLOC_OVERFLOW && last.offset == 50);
    drop_block(opaque(block));
    touch_block(block + 3, "read");
    CHECK(last.fault == TCALLOC_READ_AFTER_FREE && last.offset == 3);
    touch_block(block + 3, "write");
    drop_block(block);
    CHECK(last.fault == TCALLOC_DOUBLE_FREE);
    for (size_t i = 0; i < 100; i++) {
        block = calloc(1, 48);
        CHECK(is_filled(block, 48, 0));
        free(block);
    }
}

NAMED static char *make_in_plugin(void *plugin)
{
    CHECK(plugin != NULL);
    return ((void *(*)(size_t))dlsym(plugin, "plugin_allocate"))(48);
}

/* FIRST SECOND: the second plugin gets the addresses of the first. */
SCENARIO(replaces_plugin)
{
    void *plugin = dlopen(arguments[0], RTLD_NOW);

    drop_block(make_in_plugin(plugin));
    void *first = dlsym(plugin, "plugin_allocate");
    CHECK(dlclose(plugin) == 0);
    plugin = dlopen(arguments[1], RTLD_NOW);
    char *block = make_in_plugin(plugin);
    if (dlsym(plugin, "plugin_allocate") != first)
        skip_test("the second plugin was loaded elsewhere");
    touch_block(block + 48, "write");
}
