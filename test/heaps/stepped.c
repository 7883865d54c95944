/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A shard's owner stands still after each instruction in turn, while another thread comes in. */
#include "heaps/heaps.h"
#include "support/steps.h"

#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

/* Longer than a thread waits for the owner's stores. It may then wait for the owner itself. */
enum { PATIENCE_MS = 4 };
enum { PARKED_SIZE = 48, CUT_SIZE = 80 };

static tcalloc_heap *heap;
static const char *intrusion;
static void *victims[2], *owners[2], *others[2];
static sem_t stopped;
static bool intruded;

static void use(void *victim, void *blocks[2])
{
    blocks[0] = tcalloc_heap_malloc(heap, PARKED_SIZE);
    blocks[1] = tcalloc_heap_malloc(heap, CUT_SIZE);
    free(victim);
}

static void work_as_owner(void)
{
    use(victims[0], owners);
}

static void stand_still(void)
{
    sem_post(&stopped);
    for (int ms = 0; ms < PATIENCE_MS && !__atomic_load_n(&intruded, __ATOMIC_RELAXED); ms++)
        poll(NULL, 0, 1);
}

static void use_in_child(void)
{
    tcalloc_check_heap();
    become_owner(heap);
    use(victims[1], others);
    tcalloc_check_heap();
    tcalloc_heap_destroy(heap);
    tcalloc_check_heap();
    _exit(0);
}

static void *intrude(void *argument)
{
    pid_t child = 0;
    await_semaphore(&stopped);
    if (strcmp(intrusion, "check") == 0)
        tcalloc_check_heap();
    else if (strcmp(intrusion, "fork") == 0 && !(child = fork_child()))
        use_in_child();
    use(victims[1], others);
    __atomic_store_n(&intruded, true, __ATOMIC_RELAXED);
    if (child)
        await_child(child);
    return argument;
}

/* False if the owner's calls ended before that step. */
static bool intrude_at(size_t step)
{
    heap = new_heap();
    for (size_t i = 0; i < COUNT_OF(victims); i++)
        victims[i] = filled_in(heap, PARKED_SIZE, 1);
    CHECK(sem_init(&stopped, 0, 0) == 0);
    pthread_t thread = start_thread(intrude, NULL);
    become_owner(heap);
    free(filled_in(heap, PARKED_SIZE, 1));
    bool reached = stop_at_step(work_as_owner, step, stand_still);
    sem_post(&stopped);
    join_thread(thread);
    CHECK(owners[0] && owners[1] && others[0] && others[1]);
    CHECK(owners[0] != others[0] && owners[1] != others[1]);
    CHECK(tcalloc_heap_live_bytes(heap) == (size_t)2 * (PARKED_SIZE + CUT_SIZE));
    tcalloc_check_heap();
    return reached;
}

/* Each step has a process of its own, since a shard is slow to take an owner again. */
SCENARIO(stopped_owner)
{
    bool *reached = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(reached != MAP_FAILED);
    intrusion = arguments[0];
    /* This skips the test where there is no stepping. */
    stop_at_step(tcalloc_thread_flush, SIZE_MAX, stand_still);
    *reached = true;
    for (size_t step = 1; *reached; step++) {
        pid_t child = fork_child();
        if (!child) {
            *reached = intrude_at(step);
            _exit(0);
        }
        await_child(child);
    }
}
