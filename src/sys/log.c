/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writing messages. */
#include "sys/log.h"

#include "sys/kernel.h"
#include "sys/options.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Above the descriptors that shell scripts name, below any usual RLIMIT_NOFILE. */
#define LOWEST_KEPT_DESCRIPTOR 200

enum { BEING_KEPT = -2 };

static long kept_stderr = -1;
static struct stat kept_file;

/* Not thread-local, since that space is scarce. */
static struct {
    long thread;
    tc_sink *sink;
} diversion;

long tc_write_all(long descriptor, const char *bytes, size_t length)
{
    while (length) {
        long written = tc_syscall3(SYS_write, descriptor, (long)bytes, (long)length);
        if (written == -EINTR)
            continue;
        if (written <= 0)
            return written ? written : -EIO;
        bytes += written;
        length -= (size_t)written;
    }
    return 0;
}

void tc_log_keep_stderr(void)
{
    long none = -1;
    if (!tc_compare_swap(&kept_stderr, &none, BEING_KEPT))
        return;
    long copy = tc_syscall3(SYS_fstat, STDERR_FILENO, (long)&kept_file, 0) == 0
                    ? tc_syscall3(SYS_fcntl, STDERR_FILENO, F_DUPFD_CLOEXEC, LOWEST_KEPT_DESCRIPTOR)
                    : -1;
    tc_store_release(&kept_stderr, copy < 0 ? -1 : copy);
}

/* The program may have closed the copy too, and opened a file of its own under that number. */
static bool kept_stderr_is_intact(void)
{
    struct stat now = {0};
    return tc_load_acquire(&kept_stderr) >= 0 &&
           tc_syscall3(SYS_fstat, kept_stderr, (long)&now, 0) == 0 &&
           now.st_dev == kept_file.st_dev && now.st_ino == kept_file.st_ino;
}

void tc_log_drop_kept_stderr(void)
{
    if (kept_stderr_is_intact())
        tc_syscall3(SYS_close, kept_stderr, 0, 0);
    kept_stderr = -1;
}

void tc_stderr_sink(void *context, const char *bytes, size_t length)
{
    (void)context;
    if (tc_write_all(STDERR_FILENO, bytes, length) == -EBADF && kept_stderr_is_intact())
        tc_write_all(kept_stderr, bytes, length);
}

static void note_overflow(void *context, const char *bytes, size_t length)
{
    (void)bytes;
    (void)length;
    *(bool *)context = true;
}

/* Opened for each message: a forked child gets its own %p, and no descriptor can go stale. */
static long append_to_log(const char *bytes, size_t length)
{
    bool too_long = false;
    struct tc_text path = {.sink = note_overflow, .context = &too_long};
    for (const char *c = tc_options.log; *c; c++) {
        if (c[0] == '%' && c[1] == 'p') {
            tc_text_add(&path, "%ld", tc_syscall3(SYS_getpid, 0, 0, 0));
            c++;
        } else {
            tc_text_put(&path, *c);
        }
    }
    tc_text_put(&path, '\0');
    if (too_long)
        return -ENAMETOOLONG;

    long descriptor = tc_syscall(SYS_openat, AT_FDCWD, (long)path.buffer,
                                 O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666, 0, 0);
    if (descriptor < 0)
        return descriptor;
    long result = tc_write_all(descriptor, bytes, length);
    tc_syscall3(SYS_close, descriptor, 0, 0);
    return result;
}

static bool is_diverted(void)
{
    long thread = tc_load(&diversion.thread);
    return thread && thread == tc_syscall3(SYS_gettid, 0, 0, 0);
}

void tc_log_divert(tc_sink *sink)
{
    tc_store(&diversion.sink, sink);
    tc_store(&diversion.thread, tc_syscall3(SYS_gettid, 0, 0, 0));
}

void tc_log_end_diversion(void)
{
    if (is_diverted())
        tc_store(&diversion.thread, 0);
}

void tc_log_sink(void *context, const char *bytes, size_t length)
{
    static bool log_failed;
    if (is_diverted()) {
        diversion.sink(NULL, bytes, length);
        return;
    }
    if (tc_options.log[0] && !tc_load(&log_failed)) {
        long result = append_to_log(bytes, length);
        if (result == 0)
            return;
        if (!tc_exchange(&log_failed, true))
            tc_log("cannot write to log=%s (errno %ld); using stderr", tc_options.log, -result);
    }
    tc_stderr_sink(context, bytes, length);
}

void tc_log_list(const char *format, va_list arguments)
{
    struct tc_text text = {.sink = tc_log_sink};
    tc_text_add_line(&text, format, arguments);
    tc_text_flush(&text);
}

void tc_log(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tc_log_list(format, arguments);
    va_end(arguments);
}
