/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stopping a thread between any two of its instructions, so that a race can be lost on purpose. */
#ifndef TEST_SUPPORT_STEPS_H
#define TEST_SUPPORT_STEPS_H

#include <semaphore.h>
#include <stdbool.h>
#include <stddef.h>

/* Runs `work`, and calls `visit` from a signal handler after each instruction of it. */
void step_through(void (*work)(void), void (*visit)(void));

/* The same after one instruction alone. False if the work ended before that one. */
bool stop_at_step(void (*work)(void), size_t step, void (*visit)(void));

void await_semaphore(sem_t *semaphore);

#endif
