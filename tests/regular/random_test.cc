#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <utility>

#include "regular/expr.h"
#include "regular/model.h"
#include "regular/store.h"

namespace guideway::regular {
namespace {

constexpr int kLongest = 4;
constexpr unsigned kSeeds = 1000;

const std::vector<std::string>& short_strings() {
  static const auto strings = all_strings({std::string(1, '\0'), "a", "b"}, kLongest);
  return strings;
}

// The parameter is the last operator in use: plain expressions, then logic, then lookaround.
class RandomExpression : public testing::TestWithParam<Model::Op> {
 protected:
  template <typename Check>
  void for_each_model(std::uint32_t scale, Check check) {
    for (unsigned seed = 0; seed < kSeeds && !HasFailure(); ++seed) {
      SCOPED_TRACE(seed);
      std::mt19937 rng(seed);
      const Model model = Model::random(rng, 2 + static_cast<int>(seed % 3), GetParam(), scale);
      check(model, model.build(store));
    }
  }

  Store store;
};

INSTANTIATE_TEST_SUITE_P(Operators, RandomExpression,
                         testing::Values(Model::repeat, Model::complement, Model::preceded_by));

TEST_P(RandomExpression, HasTheModelsStrings) {
  for_each_model(2, [&](const Model& model, const Expr* expr) {
    const Expr* whole = store.whole(expr);
    const Expr* containing = store.containing(expr);
    std::vector<std::string> strings;
    for (const std::string& text : short_strings()) {
      const std::vector<std::uint64_t> spans = model.spans(text);
      const bool expected = (spans[0] >> text.size() & 1) != 0;
      const Expr* state = after(store, expr, text);
      ASSERT_EQ(state != nullptr && accepts_empty(state), expected) << text;
      ASSERT_EQ(store.matches(expr, text), expected) << text;
      ASSERT_EQ(store.matches(whole, text), expected) << text;
      ASSERT_EQ(store.matches(containing, text), std::ranges::max(spans) != 0) << text;
      if (expected) strings.push_back(text);
    }
    if (!strings.empty()) {
      ASSERT_EQ(shortest(store, expr), strings[0]);
    }
    const Expr* letter = store.chars({{{0, 0}, {'a', 'b'}}});
    const Expr* bounded = store.both(expr, store.repeat(letter, 0, kLongest));
    ASSERT_EQ(store.count(bounded, 1000), strings.size());
    ASSERT_EQ(store.count(bounded, 5), std::min<std::size_t>(strings.size(), 5));
    ASSERT_EQ(store.is_empty(bounded), strings.empty());
  });
}

TEST_P(RandomExpression, HasNoDeadEnds) {
  for_each_model(2, [&](const Model& model, const Expr* expr) {
    std::set<const Expr*> seen{nullptr};
    for (const std::string& prefix : short_strings()) {
      const Expr* state = after(store, expr, prefix);
      if (!seen.insert(state).second) continue;
      const std::string text = prefix + shortest(store, state).value();
      ASSERT_TRUE(text.size() > 60 || model.matches(text)) << text;
    }
  });
}

TEST_P(RandomExpression, HasCanonicalTransitions) {
  for_each_model(2, [&](const Model& /*model*/, const Expr* expr) {
    for (const Expr* state : reachable(store, expr, 20)) {
      const auto moves = store.transitions(state);
      for (std::size_t i = 0; i < moves.size(); ++i) {
        const char32_t first = moves[i].chars->ranges[0].first;
        for (const Transition& earlier : moves.first(i)) {
          ASSERT_LT(earlier.chars->ranges[0].first, first);
          ASSERT_FALSE(earlier.chars->contains(first));
          ASSERT_NE(earlier.target, moves[i].target);
        }
      }
    }
  });
}

TEST_P(RandomExpression, IsOpenEndedOnlyIfEveryPrefixGoesOn) {
  for_each_model(2, [&](const Model& /*model*/, const Expr* expr) {
    if (store.is_empty(expr)) return;
    const std::vector<const Expr*> states = reachable(store, expr, 100);
    const bool goes_on = std::ranges::none_of(
        states, [&](const Expr* state) { return store.transitions(state).empty(); });
    if (states.size() < 100 || !goes_on) {
      ASSERT_EQ(store.is_open_ended(expr), goes_on);
    }
  });
}

TEST_P(RandomExpression, LooksTheSameUpToALengthOnceItsCountsAreTruncated) {
  unsigned changed = 0;
  for_each_model(5, [&](const Model& /*model*/, const Expr* expr) {
    for (const std::uint32_t max_length : {0, 1, 3}) {
      const Expr* relaxed = store.truncate_counts(expr, max_length);
      changed += relaxed != expr ? 1 : 0;
      for (const std::string& prefix : short_strings()) {
        if (prefix.size() > max_length || relaxed == expr) break;
        ASSERT_EQ(after(store, relaxed, prefix) != nullptr, after(store, expr, prefix) != nullptr);
        ASSERT_EQ(store.matches(relaxed, prefix), store.matches(expr, prefix));
      }
    }
  });
  EXPECT_GT(changed, kSeeds / 4);
}

TEST_P(RandomExpression, CanBeFinishedWithinItsBound) {
  const Expr* earlier = store.anything();
  for_each_model(2, [&](const Model& /*model*/, const Expr* expr) {
    const Expr* mention = store.containing(expr);
    const Expr* two = store.both(std::exchange(earlier, mention), mention);
    for (const Expr* language :
         {expr, two, store.both(two, store.repeat(store.any_char(), 3, 12))}) {
      if (store.is_empty(language)) continue;
      const std::uint32_t bound = store.completion_bound(language);
      for (const Expr* state : reachable(store, language, 12)) {
        ASSERT_LE(shortest(store, state).value().size(), bound);
      }
      for (std::size_t i = 0; takes_any_prefix(language) && i < 13; ++i) {
        ASSERT_NE(after(store, language, short_strings()[i]), nullptr);
      }
    }
  });
}

// Emptiness is mostly decided by the facts, so they are checked against unpruned derivatives.
TEST_P(RandomExpression, HasTheLengthsThatItsFactsClaim) {
  for_each_model(2, [&](const Model& /*model*/, const Expr* expr) {
    const Facts& facts = expr->facts;
    std::set<const Expr*> states{expr};
    for (std::uint32_t length = 0; length < 16 && states.size() < 100; ++length) {
      const bool found = std::ranges::any_of(states, accepts_empty);
      const bool claimed = facts.attained.contains(length) ||
                           (facts.min_attained && length == facts.lengths.min) ||
                           (facts.max_attained && length == facts.lengths.max);
      ASSERT_TRUE(found ? facts.lengths.contains(length) : !claimed) << length;
      for (const Expr* state : std::exchange(states, {})) {
        store.transitions(state);
        for (const Transition& move : *state->derivatives) states.insert(move.target);
      }
    }
    ASSERT_FALSE(facts.infinite() && states.empty());
  });
}

}  // namespace
}  // namespace guideway::regular
