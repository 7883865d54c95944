/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Linked with the reader's filter. Its status is the number of the first check that fails. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

void confine(int pagemap);

static bool is_refused(long result)
{
    return result == -1 && errno == EPERM;
}

int main(void)
{
    char byte;
    int count;
    int file = open("/proc/self/exe", O_RDONLY);
    pid_t self = getpid();
    confine(file);
    const bool checks[] = {
        pread(file, &byte, 1, 0) == 1,
        ioctl(file, FIONREAD, &count) == 0,
        mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED,
        is_refused((long)mmap(NULL, 1, PROT_READ, MAP_SHARED, file, 0)),
        is_refused(ioctl(STDOUT_FILENO, FIONREAD, &count)),
        is_refused(write(STDOUT_FILENO, "\n", 1)),
        is_refused(open("/proc/self/exe", O_RDONLY)),
        is_refused(kill(self, 0)),
    };
    for (size_t i = 0; i < sizeof checks; i++) {
        if (!checks[i])
            _exit((int)i + 1);
    }
    _exit(0);
}
