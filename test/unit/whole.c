/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Taking and dropping every lock. */
#include "block/whole.h"

#include "support/steps.h"
#include "unit/suite.h"
#include "user/heaps.h"

#include <unistd.h>

HEAP_SUITE(whole);

static struct tc_user_heap *opened;
static sem_t checked;

static void *hold_first_heap(void *unused)
{
    tc_store_release(&opened, tc_user_open(tc_user_create()));
    await_semaphore(&checked);
    tc_user_unlock(opened);
    return unused;
}

static void unlock_all(void)
{
    tc_every_lock_step(TC_UNLOCK_ALL);
}

static void let_it_run(void)
{
    if (!tc_load_acquire(&opened))
        usleep(200);
}

Test(whole, the_lock_of_a_first_heap_is_not_dropped_by_a_thread_that_never_took_it)
{
    assert_equal(sem_init(&checked, 0, 0), 0);
    assert_true(tc_lock_all());
    pthread_t thread = start_thread(hold_first_heap, NULL);
    usleep(20000);
    step_through(unlock_all, let_it_run);
    while (!tc_load_acquire(&opened))
        let_it_run();
    assert_true(tc_lock_is_held(&opened->shard->lock));
    sem_post(&checked);
    assert_equal(pthread_join(thread, NULL), 0);
}
