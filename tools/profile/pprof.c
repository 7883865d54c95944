/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * pprof's format: the messages of its profile.proto, in protobuf's encoding, and gzipped. A
 * repeated field may come in any order among the others, so each item is written when it is first
 * needed.
 */
#include "profile/formats.h"

#include "common.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

/* The numbers of the fields of Profile. Those of the smaller messages are given where they are
 * made. */
enum { SAMPLE_TYPE = 1, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING, DEFAULT_SAMPLE_TYPE = 14 };
enum { NUMBER_FIELD = 0, BYTES_FIELD = 2 };

struct message {
    uint8_t *bytes;
    size_t size;
};

struct writer {
    struct message whole;
    size_t strings;
    bool *frame_is_written; /* by its number */
    size_t frame_count;
};

static void add_varint(struct message *message, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *append(message->bytes, message->size) = (uint8_t)(number | 0x80);
    *append(message->bytes, message->size) = (uint8_t)number;
}

static void add_number(struct message *message, unsigned field, uint64_t number)
{
    add_varint(message, field << 3 | NUMBER_FIELD);
    add_varint(message, number);
}

static void add_bytes(struct message *message, unsigned field, const void *bytes, size_t size)
{
    add_varint(message, field << 3 | BYTES_FIELD);
    add_varint(message, size);
    for (size_t i = 0; i < size; i++)
        *append(message->bytes, message->size) = ((const uint8_t *)bytes)[i];
}

static void add_message(struct message *message, unsigned field, struct message inner)
{
    add_bytes(message, field, inner.bytes, inner.size);
    free(inner.bytes);
}

/* A message whose fields are these numbers, from field 1 on. */
#define NUMBERS(...) \
    message_of((const uint64_t[]){__VA_ARGS__}, TC_COUNT_OF(((const uint64_t[]){__VA_ARGS__})))

static struct message message_of(const uint64_t *numbers, size_t count)
{
    struct message message = {0};
    for (unsigned i = 0; i < count; i++)
        add_number(&message, i + 1, numbers[i]);
    return message;
}

/* Returns its place in the table of strings. */
static size_t add_string(struct writer *writer, const char *text)
{
    add_bytes(&writer->whole, STRING, text, strlen(text));
    return writer->strings++;
}

/* Each frame is a function and a location, both with its number as their id. */
static void add_frame(struct writer *writer, const struct frame *frame)
{
    enum { LINE = 4 };
    while (writer->frame_count <= frame->number)
        append(writer->frame_is_written, writer->frame_count);
    if (writer->frame_is_written[frame->number])
        return;
    writer->frame_is_written[frame->number] = true;
    size_t name = add_string(writer, frame->function);
    size_t file = frame->file ? add_string(writer, frame->file) : 0;
    /* id, name, system_name, filename */
    add_message(&writer->whole, FUNCTION, NUMBERS(frame->number, name, name, file));
    /* id, mapping_id; and in the line: function_id, line */
    struct message location = NUMBERS(frame->number, 1);
    add_message(&location, LINE, NUMBERS(frame->number, (uint64_t)frame->line));
    add_message(&writer->whole, LOCATION, location);
}

static void add_sample(struct writer *writer, const struct sample *sample)
{
    enum { LOCATION_ID = 1, VALUE };
    struct message message = {0};
    for (size_t level = 0; level < sample->depth; level++) {
        add_frame(writer, sample->frames[level]);
        add_number(&message, LOCATION_ID, sample->frames[level]->number);
    }
    for (size_t figure = 0; figure < FIGURES; figure++)
        add_number(&message, VALUE, (uint64_t)sample->figures[figure]);
    add_message(&writer->whole, SAMPLE, message);
}

void print_pprof(struct profile *profile)
{
    static const char *const TYPES[FIGURES][2] = {[LIVE_BLOCKS] = {"inuse_objects", "count"},
                                                  [LIVE_BYTES] = {"inuse_space", "bytes"},
                                                  [ALL_BLOCKS] = {"alloc_objects", "count"},
                                                  [ALL_BYTES] = {"alloc_space", "bytes"}};
    struct writer writer = {0};
    add_string(&writer, "");
    for (size_t figure = 0; figure < FIGURES; figure++) {
        size_t type = add_string(&writer, TYPES[figure][0]);
        size_t unit = add_string(&writer, TYPES[figure][1]);
        add_message(&writer.whole, SAMPLE_TYPE, NUMBERS(type, unit));
        if (figure == LIVE_BYTES)
            add_number(&writer.whole, DEFAULT_SAMPLE_TYPE, type);
    }
    /* It has no file, and says that functions, files and lines are known, so that none is sought.
     */
    add_message(&writer.whole, MAPPING, NUMBERS(1, 0, 0, 0, 0, 0, true, true, true));
    for (size_t i = 0; i < profile->count; i++)
        add_sample(&writer, &profile->samples[i]);
    gzFile out = gzdopen(dup(STDOUT_FILENO), "wb");
    if (!out || gzfwrite(writer.whole.bytes, 1, writer.whole.size, out) != writer.whole.size ||
        gzclose(out) != Z_OK)
        fail(STATUS_FAILED, "cannot write: %s", strerror(errno));
    free(writer.whole.bytes);
    free(writer.frame_is_written);
}
