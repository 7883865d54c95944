/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* glibc's __abort_msg. */
#include "sys/abort.h"

#include "base/assert.h"
#include "sys/loader.h"
#include "sys/log.h"
#include "sys/memory.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* A mapping of this size, which glibc unmaps if it has another message later. */
struct message {
    unsigned size;
    char text[];
};

/*
 * Hidden, so that only a static link finds it: a dynamic one would depend on GLIBC_PRIVATE. The
 * shared library does not name it at all, as link-time optimisation would bind it to libc's.
 */
#if defined(PIC)
static struct message **place;
#else
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's name */
extern struct message *__abort_msg __attribute__((weak, visibility("hidden")));
static struct message **place = &__abort_msg;
#endif

TC_COLD void tc_abort_prepare(void)
{
    if (TC_GLIBC && !place && tc_loader_exists())
        place = dlsym(RTLD_DEFAULT, "__abort_msg");
}

static void keep_first_part(void *context, const char *bytes, size_t length)
{
    struct message *message = context;
    if (!message->text[0])
        memcpy(message->text, bytes, length);
}

void tc_abort(const char *format, va_list arguments)
{
    struct message *message = place ? (struct message *)tc_memory_map(tc_page_size) : NULL;
    if (message) {
        struct tc_text text = {.sink = keep_first_part, .context = message};
        message->size = (unsigned)tc_page_size;
        tc_text_add_line(&text, format, arguments);
        tc_text_flush(&text);
        *place = message;
    }
    abort();
}

void tc_fatal(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tc_log_end_diversion();
    tc_log_list(format, arguments);
    tc_abort(format, arguments);
}

void tc_assert_failed(const char *file, int line, const char *condition)
{
    tc_fatal("%s:%d: assertion failed: %s", file, line, condition);
}
