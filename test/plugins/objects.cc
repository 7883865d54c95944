/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A plugin that makes and deletes objects, through whichever operators it is bound to. */
#include <string>

extern "C" size_t plugin_uses_objects(size_t length)
{
    auto *text = new std::string(length, 'x');
    text->append(length, 'y');
    length = text->size();
    delete text;
    delete[] new char[length];
    return length;
}
