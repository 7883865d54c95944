/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The map of the heap: its spans end to end, cut into cells that each show how they are used. */
#include "page/html.h"

#include "common.h"

#include "base/bits.h"

#define MOST_CELLS 640
#define LEAST_CELL (16 * TC_KIB)

struct cell {
    uintptr_t start;
    size_t bytes;
    double live, released;
};

static void put_cell(FILE *page, const struct cell *cell)
{
    double bytes = (double)cell->bytes;
    double free_bytes = bytes - cell->live - cell->released;
    fprintf(page,
            "<i style=\"--live:%.0f%%;--held:%.0f%%\" title=\"0x%zx: %s live, %s free, %s not "
            "resident\"></i>\n",
            100 * cell->live / bytes, 100 - 100 * cell->released / bytes, cell->start,
            size_in_words(cell->live), size_in_words(free_bytes > 0 ? free_bytes : 0),
            size_in_words(cell->released));
}

/* The bytes of the blocks in an extent. `next` is the first block that does not lie before it. */
static size_t live_bytes_in(const struct graph *graph, const struct extent *extent, uint32_t *next)
{
    size_t live = 0;
    for (; *next < graph->block_count &&
           graph->scan.blocks[*next].start < extent->start + extent->size;
         ++*next)
        live +=
            graph->scan.blocks[*next].start >= extent->start ? graph->scan.blocks[*next].size : 0;
    return tc_min(live, extent->size);
}

/* A damaged record can give any size. */
static size_t size_of(const struct extent *extent)
{
    return extent->size >> TC_ADDRESS_BITS ? 0 : extent->size;
}

static void put_cells(FILE *page, const struct graph *graph, size_t cell_size)
{
    struct cell cell = {0};
    uint32_t next = 0;
    for (size_t i = 0; i < graph->scan.found->extents; i++) {
        const struct extent *extent = &graph->scan.extents[i];
        size_t size = size_of(extent);
        double live = (double)live_bytes_in(graph, extent, &next);
        for (size_t done = 0, part; done < size; done += part) {
            part = tc_min(size - done, cell_size - cell.bytes);
            cell.start = cell.bytes ? cell.start : extent->start + done;
            cell.bytes += part;
            cell.live += live * (double)part / (double)size;
            cell.released += (double)tc_min(extent->released, size) * (double)part / (double)size;
            if (cell.bytes == cell_size) {
                put_cell(page, &cell);
                cell = (struct cell){0};
            }
        }
    }
    if (cell.bytes)
        put_cell(page, &cell);
}

void put_map(FILE *page, const struct graph *graph)
{
    size_t bytes = 0;
    size_t cell_size = LEAST_CELL;
    for (size_t i = 0; i < graph->scan.found->extents; i++)
        bytes = tc_min(bytes + size_of(&graph->scan.extents[i]), PTRDIFF_MAX);
    while (bytes / cell_size > MOST_CELLS)
        cell_size *= 2;
    fprintf(page,
            "<section id=\"map\">\n<h2>Used and free memory</h2>\n"
            "<p>Each square is %s of the heap, in order of address. <span class=\"key "
            "live\">live</span> "
            "<span class=\"key free\">free, and kept for reuse</span> "
            "<span class=\"key released\">given back, or not yet used</span></p>\n<div "
            "class=\"cells\">\n",
            size_in_words((double)cell_size));
    put_cells(page, graph, cell_size);
    fputs("</div>\n</section>\n", page);
}
