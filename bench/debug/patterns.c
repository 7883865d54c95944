/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Debug mode's fills and validators on one warm buffer, beside memset and memcmp. */
#include "common/util.h"
#include "debug/pattern.h"

#include <stdio.h>
#include <string.h>

#define LARGEST (64 * KIB)
#define BYTE 0xdf
#define MOST_VERSIONS 8
/* The versions take turns and each keeps its best time, so that a busy machine favours none. */
#define ROUNDS 200
#define BYTES_PER_SAMPLE (2 * MIB)

/* A debug block starts 16 bytes into the heap's. */
static _Alignas(64) char buffer[LARGEST + 16];
static _Alignas(64) char reference[LARGEST + 16];

static void libc_fill(char *start, size_t size, uint8_t byte)
{
    memset(start, byte, size);
}

static bool libc_holds(const char *start, size_t size, uint8_t byte)
{
    (void)byte;
    return memcmp(start, reference + 16, size) == 0;
}

static double nanoseconds(const struct tc_pattern_version *version, size_t size, bool fill)
{
    size_t calls = BYTES_PER_SAMPLE / size;
    double start = seconds_on(CLOCK_MONOTONIC);
    for (size_t i = 0; i < calls; i++) {
        if (fill)
            version->fill(buffer + 16, size, BYTE);
        else if (!version->holds(buffer + 16, size, BYTE))
            die("%s rejects a clean buffer", version->name);
    }
    return (seconds_on(CLOCK_MONOTONIC) - start) * 1e9 / (double)calls;
}

static void print_row(const struct tc_pattern_version *versions, size_t count, size_t size,
                      bool fill)
{
    double best[MOST_VERSIONS] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < count; i++) {
            double time = nanoseconds(&versions[i], size, fill);
            best[i] = round && best[i] < time ? best[i] : time;
        }
    }
    printf("| %s %zu B |", fill ? "fill" : "validate", size);
    for (size_t i = 0; i < count; i++)
        printf(" %.1f |", best[i]);
    printf("\n");
}

int main(void)
{
    static const size_t sizes[] = {64, 128, KIB, 4 * KIB, LARGEST};
    const struct tc_pattern_version *ours;
    struct tc_pattern_version versions[MOST_VERSIONS];
    size_t count = tc_pattern_versions(&ours);
    memcpy(versions, ours, count * sizeof *ours);
    versions[count++] = (struct tc_pattern_version){"libc", libc_fill, libc_holds};
    memset(reference, BYTE, sizeof reference);
    memset(buffer, BYTE, sizeof buffer);

    printf("| Nanoseconds to |");
    for (size_t i = 0; i < count; i++)
        printf(" %s |", versions[i].name);
    printf("\n|");
    for (size_t i = 0; i <= count; i++)
        printf("---|");
    printf("\n");
    for (size_t i = 0; i < 2 * LENGTH(sizes); i++)
        print_row(versions, count, sizes[i % LENGTH(sizes)], i < LENGTH(sizes));
    return 0;
}
