/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The twenty C++ operators, with libstdc++ present from the start. */
#include <new>

#include "abi/suite.h"

namespace
{

constexpr size_t alignment = 4096;
constexpr std::align_val_t page{alignment};

struct form {
    void *(*allocate)(size_t size);
    void (*release)(void *block, size_t size);
    bool aligned;
    bool throws;
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are the ends of operators' names
#define FORM(allocation, release, aligned, throws)                                                 \
    {                                                                                              \
        [](size_t size) { return ::operator allocation; },                                         \
            [](void *block, [[maybe_unused]] size_t size) { ::operator release; }, aligned, throws \
    }
// NOLINTEND(bugprone-macro-parentheses)

constexpr form forms[] = {
    FORM(new (size), delete (block), false, true),
    FORM(new (size), delete (block, size), false, true),
    FORM(new (size, std::nothrow), delete (block, std::nothrow), false, false),
    FORM(new (size, page), delete (block, page), true, true),
    FORM(new (size, page), delete (block, size, page), true, true),
    FORM(new (size, page, std::nothrow), delete (block, page, std::nothrow), true, false),
    FORM(new[](size), delete[](block), false, true),
    FORM(new[](size), delete[](block, size), false, true),
    FORM(new[](size, std::nothrow), delete[](block, std::nothrow), false, false),
    FORM(new[](size, page), delete[](block, page), true, true),
    FORM(new[](size, page), delete[](block, size, page), true, true),
    FORM(new[](size, page, std::nothrow), delete[](block, page, std::nothrow), true, false),
};

struct out_of_luck : std::bad_alloc {
};

int handler_calls;

/* Whether the form fails in its own way: by throwing an Exception, or by returning null. */
template <class Exception> bool fails_properly(const form &each, size_t size)
{
    try {
        return each.allocate(size) == nullptr && !each.throws;
    } catch (const Exception &) {
        return each.throws;
    }
}

} // namespace

ABI_SUITE(operators);

Test(operators, come_from_libtcalloc)
{
    cr_assert(comes_from_tcalloc("_Znwm") && comes_from_tcalloc("_ZdlPvm"));
}

Test(operators, every_form_allocates_and_frees_in_every_tier)
{
    for (const form &each : forms) {
        for (const size_t *size = tier_sizes; *size; size++) {
            size_t before = bytes_in_use();
            void *block = each.allocate(*size);
            void *second = each.allocate(*size);
            bool fits = malloc_usable_size(block) >= *size &&
                        is_aligned(block, each.aligned ? alignment : 16) &&
                        is_aligned(second, each.aligned ? alignment : 16);

            each.release(block, *size);
            each.release(second, *size);
            size_t after = bytes_in_use();
            cr_assert(fits && after == before, "form %td, size %zu", &each - forms, *size);
        }
    }
}

/* As when an object with trailing storage is deleted. */
Test(operators, delete_tolerates_too_small_a_size)
{
    if (TC_DEBUG_DEFAULT)
        cr_skip_test("debug mode reports any wrong size");
    for (const form &each : forms) {
        size_t before = bytes_in_use();

        each.release(each.allocate(SMALL_MAX), 8);
        each.release(each.allocate(MIB), 8);
        cr_assert(bytes_in_use() == before, "form %td", &each - forms);
    }
}

Test(operators, size_zero_gives_unique_blocks_and_null_is_ignored)
{
    for (const form &each : forms) {
        void *first = each.allocate(0);
        void *second = each.allocate(0);

        cr_assert(first && second && first != second);
        each.release(first, 0);
        each.release(second, 0);
        each.release(nullptr, 8);
    }
}

/* libstdc++'s aligned operators wrap on the largest sizes, so these also test what we hand over. */
Test(operators, failure_throws_bad_alloc_or_gives_null)
{
    for (const form &each : forms)
        for (const size_t *size = impossible_sizes; *size; size++)
            cr_assert(fails_properly<std::bad_alloc>(each, *size), "form %td, size %#zx",
                      &each - forms, *size);
}

Test(operators, the_handler_is_called_until_it_gives_up)
{
    for (const form &each : forms) {
        handler_calls = 0;
        std::set_new_handler([] {
            free(filled_block(MIB, 1));
            if (++handler_calls == 3)
                std::set_new_handler(nullptr);
        });
        cr_assert(fails_properly<std::bad_alloc>(each, PTRDIFF_MAX));
        cr_assert_eq(handler_calls, 3, "form %td", &each - forms);
    }
}

Test(operators, a_handlers_exception_passes_through_or_becomes_null)
{
    std::set_new_handler([] { throw out_of_luck(); });
    for (const form &each : forms)
        for (const size_t *size = impossible_sizes; *size; size++)
            cr_assert(fails_properly<out_of_luck>(each, *size), "form %td, size %#zx",
                      &each - forms, *size);
}
