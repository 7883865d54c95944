/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Workload 7: build a large tree whose nodes carry labels of several sizes, walk it, and drop an
 * older one. The walks pay for whatever locality the allocator lost. */
#include "workloads/driver.h"

typedef struct node {
    struct node *left, *right;
    unsigned char label[];
} node;

static size_table label_sizes;
static size_t live, depth;

/* NOLINTBEGIN(misc-no-recursion): the depth is a parameter */
static node *build(size_t levels, size_t *serial)
{
    if (levels == 0)
        return NULL;
    size_t size = size_at(&label_sizes, ++*serial);
    node *root = checked(malloc(sizeof *root + size));
    touch_ends(root->label, size, *serial);
    root->left = build(levels - 1, serial);
    root->right = build(levels - 1, serial);
    return root;
}

static uint64_t walk(const node *root)
{
    if (root == NULL)
        return 0;
    uint64_t left = walk(root->left);
    return root->label[0] + 3 * left + walk(root->right);
}

static void drop(node *root)
{
    if (root == NULL)
        return;
    drop(root->left);
    drop(root->right);
    free(root);
}
/* NOLINTEND(misc-no-recursion) */

static uint64_t worker(size_t thread, size_t steps)
{
    node **forest = checked(calloc(live, sizeof(node *)));
    uint64_t random = random_seed(thread);
    uint64_t sum = 0;
    size_t serial = 0;
    for (size_t step = 0; step < steps; step++) {
        size_t slot = random_below(&random, live);
        drop(forest[slot]);
        forest[slot] = build(depth, &serial);
        sum += walk(forest[slot]);
    }
    for (size_t i = 0; i < live; i++)
        drop(forest[i]);
    free(forest);
    return sum;
}

void workload(void)
{
    live = parameter("live");
    depth = parameter("depth");
    fill_sizes(&label_sizes, INVERSE_SQUARE, parameter("min"), parameter("max"));
    run_timed(parameter("threads"), worker);
}
