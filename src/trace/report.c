/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The report writer. */
#include "trace/report.h"

#include "sys/log.h"
#include "sys/self.h"

#include <errno.h>
#include <pthread.h>

static tcalloc_report_handler program_handler;

tcalloc_report_handler tc_report_set_handler(tcalloc_report_handler handler)
{
    return tc_exchange(&program_handler, handler);
}

/* With no memory to gather in, the text goes to the log piece by piece. */
static void gather(void *context, const char *bytes, size_t length)
{
    struct tc_array *gathered = context;
    if (!gathered->failed && tc_array_append(gathered, bytes, length))
        return;
    if (gathered->size)
        tc_log_sink(NULL, gathered->items, gathered->size);
    gathered->size = 0;
    tc_log_sink(NULL, bytes, length);
}

void tc_report_open(struct tc_report *report, enum tcalloc_fault fault)
{
    tc_assert(tc_ranks_held == 0);
    *report = (struct tc_report){.facts.fault = fault,
                                 .text = {.sink = gather, .context = &report->gathered},
                                 .saved_errno = errno};
    /* The symboliser opens files, where a pending cancellation would end the thread unheard. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &report->saved_cancel_state);
    tc_self.inside++;
}

void tc_report_line(struct tc_report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tc_text_add_line(&report->text, format, arguments);
    va_end(arguments);
}

void tc_report_stack(struct tc_report *report, tc_stack stack)
{
    struct tc_text *text = &report->text;
    const uintptr_t *frames;
    size_t depth = tc_stack_read(stack, &frames);
    for (size_t i = 0; i < depth; i++) {
        tc_text_add(text, "tcalloc:     ");
        tc_symbol_print(text, i, tc_symbols_find(&report->symbols, stack, frames[i]));
    }
}

bool tc_report_close(struct tc_report *report)
{
    struct tc_array *gathered = &report->gathered;
    tcalloc_report_handler handler = tc_load_acquire(&program_handler);
    bool carry_on = false;
    if (report->symbols.lacks_loader && (gathered->size || report->text.length))
        tc_report_line(report,
                       "names are missing, as another thread was inside the dynamic linker");
    tc_text_flush(&report->text);
    tc_symbols_close(&report->symbols);
    tc_self.inside--;

    size_t length = gathered->size;
    if (length && handler && tc_array_append(gathered, "", 1)) {
        report->facts.text = gathered->items;
        carry_on = handler(&report->facts) != 0;
    } else if (length) {
        tc_log_sink(NULL, gathered->items, length);
    }
    tc_array_drop(gathered);
    pthread_setcancelstate(report->saved_cancel_state, NULL);
    errno = report->saved_errno;
    return carry_on;
}
