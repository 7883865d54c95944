/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Work for the C++ compiler: enough templates to make it allocate in earnest. */
#include <algorithm>
#include <map>
#include <string>
#include <vector>

std::vector<std::string> frequent_words(const std::vector<std::string> &words, int least)
{
    std::map<std::string, int> counts;
    std::vector<std::string> result;

    for (const auto &word : words)
        counts[word]++;
    for (const auto &entry : counts)
        if (entry.second >= least)
            result.push_back(entry.first + ": " + std::to_string(entry.second));
    std::stable_sort(result.rbegin(), result.rend());
    return result;
}
