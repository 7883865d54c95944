/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Like most C++ programs, this one gives the linker no reason to keep a malloc library. */
#include <iostream>
#include <sstream>

int main()
{
    std::ostringstream text;

    for (int i = 0; i < 1000; i++)
        text << i;
    std::cout << text.tellp() << '\n';
    return 0;
}
