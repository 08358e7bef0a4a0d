#include <gtest/gtest.h>

#include "fuzz/json_mutator.h"
#include "fuzz/targets.h"

namespace guideway::test {
namespace {

class Seeds : public testing::TestWithParam<std::size_t> {
 protected:
  const FuzzTarget& target = kFuzzTargets[GetParam()];
  const std::vector<std::string> seeds = target.seeds();

  bool run(const std::string& input) const {
    SCOPED_TRACE(printable(input));
    return target.run(input);
  }
};

TEST_P(Seeds, PassAndAreMostlyTaken) {
  std::size_t taken = 0;
  for (const std::string& seed : seeds) taken += run(seed) ? 1 : 0;
  EXPECT_GT(taken, seeds.size() * 2 / 3);
}

TEST_P(Seeds, PassWhenCutShortOrMutated) {
  Dice dice(1);
  for (const std::string& seed : seeds) {
    run(seed.substr(0, dice.below(seed.size() + 1)));
    if (!target.reads_json) continue;
    run(mutate_json(seed, seeds[dice.below(seeds.size())], dice).value_or(seed));
  }
}

INSTANTIATE_TEST_SUITE_P(Fuzz, Seeds, testing::Range<std::size_t>(0, kFuzzTargets.size()),
                         [](const auto& test) {
                           return std::string(kFuzzTargets[test.param].name);
                         });

}  // namespace
}  // namespace guideway::test
