/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Every form of new fails as the standard says. A static C++ runtime brings only the parts that a
 * program names, so this names few: what it catches is CAUGHT, or anything if that is not defined.
 */
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <new>
#include <typeinfo>

/* The support library calls malloc, which would hide a link that has lost libtcalloc. */
#define CHECK(condition) \
    ((condition) ? (void)0 : (std::fprintf(stderr, "failed: %s\n", #condition), std::exit(1)))

namespace
{

volatile std::size_t too_much = std::size_t{1} << 60;
constexpr std::align_val_t line{64};

struct form {
    void *(*allocate)();
    bool throws;
};

constexpr form forms[] = {
    {[] { return ::operator new(too_much); }, true},
    {[] { return ::operator new[](too_much); }, true},
    {[] { return ::operator new(too_much, line); }, true},
    {[] { return ::operator new[](too_much, line); }, true},
    {[] { return ::operator new (too_much, std::nothrow_t{}); }, false},
    {[] { return ::operator new[](too_much, std::nothrow_t{}); }, false},
    {[] { return ::operator new (too_much, line, std::nothrow_t{}); }, false},
    {[] { return ::operator new[](too_much, line, std::nothrow_t{}); }, false},
};

bool fails_properly(const form &each)
{
    try {
        return each.allocate() == nullptr && !each.throws;
#ifdef CAUGHT
    } catch (const CAUGHT &error) {
        CHECK(std::strcmp(error.what(), "std::bad_alloc") == 0);
        CHECK(std::strcmp(typeid(error).name(), "St9bad_alloc") == 0);
#else
    } catch (...) {
#endif
        return each.throws;
    }
}

#ifdef WITH_HANDLERS
int calls;
int destroyed;

struct counted {
    ~counted()
    {
        destroyed++;
    }
};

void check_handlers(const form &each)
{
    calls = destroyed = 0;
    std::set_new_handler([] {
        if (++calls == 3)
            std::set_new_handler(nullptr);
    });
    CHECK(fails_properly(each) && calls == 3);

    std::set_new_handler([] {
        counted local;
        throw counted();
    });
    CHECK(fails_properly(each) && destroyed == 2);
    std::set_new_handler(nullptr);
}
#endif

} // namespace

/* Named, so that this can be a plugin too. */
extern "C" bool every_form_fails_properly()
{
    ::operator delete(::operator new(1));
    for (const form &each : forms) {
        CHECK(fails_properly(each));
#ifdef WITH_HANDLERS
        check_handlers(each);
#endif
        CHECK(std::uncaught_exceptions() == 0);
    }
    return true;
}

int main()
{
    return !every_form_fails_properly();
}
