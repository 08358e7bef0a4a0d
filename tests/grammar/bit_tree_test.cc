#include "grammar/bit_tree.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <iterator>
#include <random>
#include <set>
#include <utility>
#include <vector>

namespace guideway::grammar {
namespace {

using Version = std::pair<const BitTree*, std::set<std::uint32_t>>;

void compare(const Version& a, const Version& b) {
  std::vector<std::uint32_t> expected;
  std::ranges::set_symmetric_difference(a.second, b.second, std::back_inserter(expected));
  std::vector<std::uint32_t> found;
  BitTree::for_each_difference(a.first, b.first, [&](std::uint32_t n) { found.push_back(n); });
  EXPECT_EQ(found, expected);
}

TEST(BitTree, EveryCopyKeepsItsOwnMembers) {
  for (const std::uint32_t bound : {1U, 64U, 256U, 257U, 1025U, 100'000U}) {
    std::mt19937 random(bound);
    const auto below = [&](std::size_t end) { return static_cast<std::uint32_t>(random() % end); };
    Arena arena;
    std::vector<Version> versions = {{BitTree::empty(arena, bound), {}}};
    while (versions.size() < 200) {
      const Version& base = versions[below(versions.size())];
      BitTree* tree = base.first->copy(arena);
      std::set<std::uint32_t> model = base.second;
      for (int i = 0; i < 4; ++i) {
        const bool adds = model.empty() || below(3) != 0;
        const std::uint32_t number = adds ? below(bound) : *model.begin();
        tree->assign(arena, number, adds);
        model.erase(number);
        if (adds) model.insert(number);
      }
      versions.emplace_back(tree, model);
    }
    for (const Version& version : versions) {
      EXPECT_EQ(version.first->size(), version.second.size());
      compare(version, versions[below(versions.size())]);
      compare(version, {});
      const std::uint32_t first = below(bound);
      const std::uint32_t end = first + 1 + below(bound - first) / 8;
      EXPECT_EQ(version.first->has_any(first, end),
                version.second.lower_bound(first) != version.second.lower_bound(end));
    }
  }
}

}  // namespace
}  // namespace guideway::grammar
