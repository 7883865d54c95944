/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Leaks beside the two kinds of thread that io_uring adds to a process. */
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "debug/catch.h"

#if __has_include(<linux/io_uring.h>)
#include <linux/io_uring.h>

static size_t count_threads(void)
{
    return proc_number("/proc/self/status", "Threads", 10);
}

static char *map_ring(int ring, off_t part)
{
    char *start = mmap(NULL, page_size(), PROT_READ | PROT_WRITE, MAP_SHARED, ring, part);

    CHECK(start != MAP_FAILED);
    return start;
}

/* Argument: "poller" for the thread that polls a ring, or "worker" for one that does its work. */
SCENARIO(leak_beside_io_uring)
{
    bool polled = strcmp(arguments[0], "poller") == 0;
    struct io_uring_params setup = {.flags = polled ? IORING_SETUP_SQPOLL : 0};
    int ring = (int)syscall(SYS_io_uring_setup, 4, &setup);

    if (ring < 0)
        skip_test("io_uring is not available");
    if (!polled) {
        *(struct io_uring_sqe *)map_ring(ring, IORING_OFF_SQES) =
            (struct io_uring_sqe){.opcode = IORING_OP_NOP, .flags = IOSQE_ASYNC};
        *(unsigned *)(map_ring(ring, IORING_OFF_SQ_RING) + setup.sq_off.tail) = 1;
        CHECK(syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0) == 1);
    }
    if (count_threads() < 2)
        skip_test("this kernel keeps io_uring's threads outside the process");
    for (size_t i = 0; i < 10; i++)
        opaque(malloc(10));
    CHECK(tcalloc_check_leaks() > 0);
}
#endif
