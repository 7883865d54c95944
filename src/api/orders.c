/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Taking an order, carrying it out and answering it. */
#include "api/orders.h"

#include "api/load.h"
#include "api/setting.h"
#include "block/whole.h"
#include "cache/gate.h"
#include "debug/debug.h"
#include "debug/ledger.h"
#include "heap/upkeep.h"
#include "leak/leaks.h"
#include "outside/root.h"
#include "sys/kernel.h"
#include "sys/loader.h"
#include "sys/log.h"
#include "sys/self.h"
#include "sys/spawn.h"
#include "tcalloc.h"
#include "trace/unwind.h"

#include <errno.h>
#include <sys/auxv.h>

/* Enough to reach past the frames of a library that is linked in statically. */
#define CALLERS_CHECKED 8
/* More than the frames above the leak check, on its own thread. */
#define STACK_WIPED (4 * TC_KIB)

static void add_to_reply(void *unused, const char *bytes, size_t length)
{
    (void)unused;
    tc_array_append(&tc_mailbox.reply, bytes, length);
}

static int set_option(const char *setting)
{
    struct tc_text why = {.sink = add_to_reply};
    int error = tc_set_option(setting, &why);
    tc_text_flush(&why);
    if (!error)
        tc_upkeep_finish();
    return error;
}

static int check_leaks(size_t *lost)
{
    if (!tc_debug_blocks_exist() && !tc_debug_is_on())
        return ENODATA;
    *lost = tc_leaks_check(false);
    return *lost == TC_LEAKS_UNKNOWN ? EIO : 0;
}

static int carry_out(const struct tc_order *order, size_t *figure)
{
    switch (order->kind) {
    case TC_ORDER_PROFILE:
        return tcalloc_profile_start(order->text);
    case TC_ORDER_TRIM:
        *figure = tc_trim(tc_thread_cache(), 0);
        return 0;
    case TC_ORDER_LEAKS:
        return check_leaks(figure);
    case TC_ORDER_SET:
        return set_option(order->text);
    default:
        return ECANCELED;
    }
}

/* Answers the order that has been taken, and frees the mailbox. */
static void send_answer(struct tc_answer answer)
{
    answer.text = tc_mailbox.reply.items;
    answer.length = tc_mailbox.reply.size;
    tc_mailbox.answer = answer;
    tc_store_release(&tc_mailbox.answered, tc_mailbox.taken);
    tc_store_release(&tc_mailbox.busy, false);
}

static void answer_order(const struct tc_order *order)
{
    struct tc_answer answer = {0};
    tc_log_divert(add_to_reply);
    answer.error = carry_out(order, &answer.figure);
    tc_log_end_diversion();
    send_answer(answer);
}

static TC_SLOW void wipe_stack(void)
{
    volatile uintptr_t words[STACK_WIPED / sizeof(uintptr_t)];
    for (size_t i = 0; i < TC_COUNT_OF(words); i++)
        words[i] = 0;
}

static TC_SLOW void answer_with_leaks(void)
{
    answer_order(&(struct tc_order){.kind = TC_ORDER_LEAKS});
}

/* libc may give it the stack of a thread that has ended, whose stale pointers would hide leaks. */
static void *run_leak_thread(void *unused)
{
    wipe_stack();
    answer_with_leaks();
    return unused;
}

/* Naming frames calls the dynamic linker, stdio and the program's handler, which take locks. */
static void start_leak_thread(void)
{
    int error = tc_spawn(run_leak_thread, NULL);
    if (!error)
        return;
    struct tc_message message;
    tc_message_begin(&message, add_to_reply, "the leak check needs a thread of its own");
    tc_spawn_explain(error, &message.text);
    tc_message_end(&message);
    send_answer((struct tc_answer){.error = error});
}

static void take_order(uint64_t ticket)
{
    tc_exchange(&tc_mailbox.taken, ticket);
    bool stands = tc_load_ordered(&tc_mailbox.ticket) == ticket;
    struct tc_order order = tc_mailbox.order;
    stands =
        stands && tc_hash(&order, sizeof order) == ticket && !order.text[sizeof order.text - 1];
    tc_array_drop(&tc_mailbox.reply);
    if (!stands)
        send_answer((struct tc_answer){.error = ECANCELED});
    else if (order.kind == TC_ORDER_LEAKS)
        start_leak_thread();
    else
        answer_order(&order);
}

/* The linker calls us half way through changes of its own, and an order may start a thread. */
static bool dynamic_linker_is_calling(void)
{
    uintptr_t frames[CALLERS_CHECKED];
    if (!tc_loader_exists())
        return false;
    tc_unwind_prepare();
    size_t depth = tc_unwind_sample(TC_THIS_FRAME, CALLERS_CHECKED, frames);
    while (depth && !tc_is_linker_code(frames[depth - 1]))
        depth--;
    return depth;
}

/* A new thread would have to wait for another's dlopen, which may be waiting for our caller. */
static bool could_start_thread(void)
{
    bool locked = tc_loader_lock(TC_FOR_NEW_THREAD, 0);
    if (locked)
        tc_loader_unlock(TC_FOR_NEW_THREAD);
    return locked && !tc_fork_is_under_way() && !dynamic_linker_is_calling();
}

/* vfork, _Fork and clone run no handlers, so their children find the parent's order. */
static bool is_for_another_process(void)
{
    int64_t process = tc_load(&tc_mailbox.order.process);
    return process && process != tc_syscall3(SYS_getpid, 0, 0, 0);
}

void tc_orders_obey(void)
{
    int saved_errno = errno;
    int cancel_state;
    if (!tc_load(&tc_mailbox.bell) || tc_gate_depth || tc_gate_is_closed() || tc_holds_every_lock ||
        tc_self.inside || tc_load(&tc_mailbox.busy) || getauxval(AT_SECURE) ||
        is_for_another_process() || !could_start_thread() || tc_exchange(&tc_mailbox.busy, true))
        return;
    /* The program does not expect to be cancelled in malloc. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    tc_exchange(&tc_mailbox.bell, 0);
    uint64_t ticket = tc_load_ordered(&tc_mailbox.ticket);
    if (ticket && ticket != tc_mailbox.taken)
        take_order(ticket);
    else
        tc_store_release(&tc_mailbox.busy, false);
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
}
