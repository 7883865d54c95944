/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fork a child that exits at once, over and over, beside many threads that sleep. */
#include "cliffs/bystanders.h"

#include <sys/wait.h>

static uint64_t worker(size_t thread, size_t steps)
{
    uint64_t sum = thread;
    for (size_t step = 0; step < steps; step++) {
        int status = 0;
        pid_t child = fork();
        if (child == 0)
            _exit((int)(step % 100));
        if (child < 0 || waitpid(child, &status, 0) != child)
            die("cannot fork");
        sum += (uint64_t)WEXITSTATUS(status);
    }
    return sum;
}

void workload(void)
{
    start_bystanders(parameter("sleepers"));
    run_timed_alone(worker);
}
