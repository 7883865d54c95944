/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The reader: a child process that runs the library's own code on an image of the target (image.h).
 * That code trusts the heap's records. So the child is confined, and if it faults or runs on and
 * on, the heap was damaged, or changed while it was read.
 */
#ifndef TC_TOOLS_READER_H
#define TC_TOOLS_READER_H

#include "target.h"

#include <stdio.h>

/* Runs in the reader, where it can make no system call, and so cannot call malloc. */
typedef void reading(void *result, const void *question);

/*
 * Returns the `size` bytes of result, which start as zeroes and last until the next call. They are
 * no more to be trusted than the target. NULL if the process has ended; other failures exit.
 */
void *read_heap(struct target *target, reading *read, const void *question, size_t size);

/* The same, but it exits if the process has ended, too. */
void *read_heap_or_exit(struct target *target, reading *read, const void *question, size_t size);

/* The same, for a reading that needs system calls first. */
struct job {
    reading *read;
    const void *question;
    size_t size;
    /* Runs in the reader before that is confined. False if it could not stop the process. */
    bool (*prepare)(struct target *target, const void *question);
    double seconds; /* comes back as the time from that call to the reader's end */
};

void *run_job(struct target *target, struct job *job);

/* A result that is text. Only what is written takes memory. */
struct printout {
    size_t length;
    char bytes[(size_t)256 << 20];
};

/* A tc_sink, for the reader. */
void add_to_printout(void *printout, const char *bytes, size_t length);
void copy_printout(FILE *stream, const struct printout *printout);

/* For a long reading to call as it goes. A terminal shows it. */
void note_progress(size_t done, size_t total);

/* The command's arguments, with which it starts afresh if it lies where the target's heap does. */
extern char **own_arguments;

/* Leaves the calling process the system calls that the image needs, and no others. */
void confine(int pagemap);

#endif
