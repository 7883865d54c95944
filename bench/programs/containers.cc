/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A search index in standard containers: documents come and go, and queries merge sets. */
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <iterator>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

namespace
{

struct Document {
    int id;
    std::vector<std::string> words;
    std::map<std::string, int> counts;
};

class Index
{
  public:
    void add(const std::shared_ptr<Document> &document)
    {
        for (const auto &word : document->words) {
            ++document->counts[word];
            postings[word].insert(document->id);
        }
        documents.push_back(document);
    }

    void keep_newest(std::size_t count)
    {
        for (; documents.size() > count; documents.pop_front()) {
            for (const auto &entry : documents.front()->counts) {
                auto found = postings.find(entry.first);
                found->second.erase(documents.front()->id);
                if (found->second.empty())
                    postings.erase(found);
            }
        }
    }

    std::vector<int> with_either(const std::string &first, const std::string &second)
    {
        std::vector<int> ids;
        const auto &left = postings[first];
        const auto &right = postings[second];
        std::set_union(left.begin(), left.end(), right.begin(), right.end(),
                       std::back_inserter(ids));
        return ids;
    }

  private:
    std::list<std::shared_ptr<Document>> documents;
    std::unordered_map<std::string, std::set<int>> postings;
};

} // namespace

int main()
{
    std::uint64_t state = 1;
    auto below = [&state](std::uint64_t bound) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        return (state >> 33) % bound;
    };
    Index index;
    std::uint64_t checksum = 0;
    for (int id = 0; id < 20000; id++) {
        auto document = std::make_shared<Document>();
        document->id = id;
        for (auto left = 4 + below(28); left > 0; left--) {
            auto word = below(20000);
            document->words.push_back(std::string(4 + word % 36, 'w') + std::to_string(word));
        }
        index.add(document);
        index.keep_newest(4000);
        for (int hit : index.with_either(document->words.front(), document->words.back()))
            checksum = checksum * 31 + static_cast<std::uint64_t>(hit);
    }
    std::printf("%llx\n", static_cast<unsigned long long>(checksum));
}
