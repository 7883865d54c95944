/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Posting an order, waiting for its answer, and withdrawing it. */
#include "mailbox.h"

#include "common.h"

#include "base/bits.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <unistd.h>

#define POLL_SECONDS 0.005
#define LONGEST_TEXT (256 * TC_MIB)

static volatile sig_atomic_t interrupted;

static void on_signal(int number)
{
    interrupted = number;
}

/* One that is ignored, as under nohup, stays so. */
static void handle_endings(void (*handler)(int))
{
    static const int ENDINGS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    for (size_t i = 0; i < TC_COUNT_OF(ENDINGS); i++) {
        struct sigaction present;
        if (sigaction(ENDINGS[i], NULL, &present) == 0 && present.sa_handler != SIG_IGN)
            signal(ENDINGS[i], handler);
    }
}

__attribute__((noreturn)) static void lost_contact(const struct target *target)
{
    fail(STATUS_FAILED, has_ended(target) ? "%s has ended" : "the mailbox of %s is damaged",
         target->name);
}

/* The lock is on a file that every command can name, and that only the process's user can open. */
static int take_turn(const struct target *target, double deadline)
{
    int turn = open(path_in_proc(target, "fd"), O_RDONLY | O_CLOEXEC);
    while (turn >= 0 && flock(turn, LOCK_EX | LOCK_NB) != 0) {
        if (seconds_now() > deadline)
            fail(STATUS_FAILED, "another command is giving %s an order; this one was not given",
                 target->name);
        sleep_for(POLL_SECONDS);
    }
    return turn;
}

/* Opened before we see that the program is still the same, so that it cannot be another's. */
static int open_for_writing(const struct target *target)
{
    int memory = open(text_of("%s/mem", target->directory), O_WRONLY | O_CLOEXEC);
    int error = errno;
    if (has_ended(target))
        lost_contact(target);
    if (memory < 0)
        fail(STATUS_FAILED, "cannot write to %s: %s", target->name, strerror(error));
    return memory;
}

static void put(const struct target *target, int memory, size_t offset, const void *bytes,
                size_t size)
{
    uintptr_t address = (uintptr_t)target->root.mailbox + offset;
    if (pwrite(memory, bytes, size, (off_t)address) != (ssize_t)size)
        lost_contact(target);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

#define PUT(field, pointer) \
    put(target, memory, offsetof(struct tc_mailbox, field), pointer, sizeof *(pointer))

static struct tc_mailbox look(const struct target *target)
{
    struct tc_mailbox mailbox;
    if (!read_memory(target, (uintptr_t)target->root.mailbox, &mailbox, sizeof mailbox))
        lost_contact(target);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    return mailbox;
}

__attribute__((noreturn)) static void say_withdrawn(const struct target *target, double seconds)
{
    if (interrupted)
        fail(STATUS_FAILED, "interrupted; the order is withdrawn, and will not be obeyed");
    fail(STATUS_FAILED,
         "%s has not picked the order up in %g s: it is idle or stopped, or busy with another "
         "order. The order is withdrawn, and will not be obeyed; --wait=SECONDS waits longer",
         target->name, seconds);
}

/* A command that sees the process through another mount of /proc does not share our lock. */
__attribute__((noreturn)) static void say_displaced(const struct target *target)
{
    fail(STATUS_FAILED,
         "another command gave %s an order at the same time; this one no longer stands, and may or "
         "may not have been obeyed",
         target->name);
}

/* Returns once the order has been taken. */
static void post(const struct target *target, const struct tc_order *order, uint64_t ticket,
                 double seconds)
{
    int memory = open_for_writing(target);
    double deadline = seconds_now() + seconds;
    PUT(order, order);
    PUT(ticket, &ticket);
    PUT(bell, &(uint64_t){1});
    for (;; sleep_for(POLL_SECONDS)) {
        struct tc_mailbox mailbox = look(target);
        if (mailbox.taken == ticket)
            return;
        if (mailbox.ticket != ticket)
            say_displaced(target);
        if (interrupted || seconds_now() > deadline)
            break;
    }
    PUT(ticket, &(uint64_t){0});
    if (look(target).taken != ticket)
        say_withdrawn(target, seconds);
}

/* An order that has been taken cannot be called back, however long it takes. */
static void await_answer(const struct target *target, uint64_t ticket, double seconds)
{
    double deadline = seconds_now() + seconds;
    for (bool said = false;; sleep_for(POLL_SECONDS)) {
        struct tc_mailbox mailbox = look(target);
        if (mailbox.answered == ticket)
            return;
        if (mailbox.taken != ticket)
            say_displaced(target);
        if (interrupted)
            fail(STATUS_FAILED, "interrupted; the order was picked up, and still stands");
        if (!said && seconds_now() > deadline) {
            say("%s has picked the order up; waiting for it to finish", target->name);
            said = true;
        }
    }
}

struct tc_answer exchange(const struct target *target, struct tc_order *order, double seconds)
{
    const struct segment *segment = segment_at(target, (uintptr_t)target->root.mailbox);
    if (!target->root.mailbox)
        fail(STATUS_FAILED, "%s obeys no orders: it is setuid or setgid, or has file capabilities",
             target->name);
    if (!segment || !segment->writable)
        lost_contact(target);
    if (getrandom(&order->nonce, sizeof order->nonce, 0) < 0)
        fail(STATUS_FAILED, "cannot make a random number: %s", strerror(errno));
    uint64_t ticket = tc_hash(order, sizeof *order);

    int turn = take_turn(target, seconds_now() + seconds);
    handle_endings(on_signal);
    post(target, order, ticket, seconds);
    await_answer(target, ticket, seconds);
    struct tc_answer answer = look(target).answer;
    answer.length = tc_min(answer.length, LONGEST_TEXT);
    char *text = or_exit(calloc(answer.length + 1, 1));
    bool whole = read_memory(target, (uintptr_t)answer.text, text, answer.length);
    if (look(target).taken != ticket)
        say_displaced(target);
    if (!whole)
        lost_contact(target);
    if (answer.error == ECANCELED)
        say_withdrawn(target, seconds);
    close(turn);
    handle_endings(SIG_DFL);
    answer.text = text;
    return answer;
}
