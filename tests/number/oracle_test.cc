#include "number/oracle.h"

#include <gtest/gtest.h>

#include <functional>
#include <random>
#include <unordered_map>

#include "number/completion_bound.h"
#include "number/store.h"

namespace guideway::number::oracle {
namespace {

enum class Spelled { never, plain, anyhow };
using Judge = std::function<Spelled(Value)>;

SpellingLimits small_limits(int digits) {
  return {.digits = digits,
          .most_digits = digits,
          .most_plain_digits = digits,
          .exponent_digits = 1,
          .precise_digits = digits - 1,
          .smallest = "3e-3",
          .largest = "1.7e3"};
}

// Walks a set's automaton beside the trie of all texts.
class Checker {
 public:
  explicit Checker(int digits) : limits(small_limits(digits)), texts_(limits) {}

  // The set has every spelling that `least` gives, less some scaled ones, and none beyond `most`.
  void check(const Set* set, const Judge& least, const Judge& most) {
    least_.clear();
    most_.clear();
    accepted_.assign(texts_.values().size(), false);
    const Value smallest = value_of(limits.smallest);
    const Value largest = value_of(limits.largest);
    for (const Value value : texts_.values()) {
      const Value size = value < 0 ? -value : value;
      const bool readable = size == 0 || (smallest <= size && size <= largest);
      least_.push_back(readable ? least(value) : Spelled::never);
      most_.push_back(readable ? most(value) : Spelled::never);
    }
    visit(0, store.start(set));
    if (const Prefix* start = store.start(set)) check_bounds(start);
    const auto count = static_cast<std::uint64_t>(std::ranges::count(accepted_, true));
    EXPECT_EQ(store.count(set, 1'000'000), count);
    EXPECT_EQ(store.count(set, 7), std::min<std::uint64_t>(count, 7));
    EXPECT_EQ(store.count(set, count + 1), count);
  }

  const SpellingLimits limits;
  Store store{nullptr, limits};

 private:
  using Row = std::array<const Prefix*, kAlphabet.size()>;

  const Row& row_of(const Prefix* prefix) {
    const auto [entry, is_new] = rows_.try_emplace(prefix);
    if (is_new && prefix != nullptr) {
      for (std::size_t i = 0; i < kAlphabet.size(); ++i) {
        entry->second[i] = store.next(prefix, kAlphabet[i]);
      }
      EXPECT_EQ(store.next(prefix, 'E'), store.next(prefix, 'e'));
    }
    return entry->second;
  }

  // Returns the bytes of the shortest completion.
  std::size_t check_bounds(const Prefix* prefix) {
    if (const auto known = shortest_.find(prefix); known != shortest_.end()) return known->second;
    std::size_t shortest = is_complete(prefix) ? 0 : 1000;
    for (const Prefix* next : row_of(prefix)) {
      if (next != nullptr) shortest = std::min(shortest, 1 + check_bounds(next));
    }
    EXPECT_LE(likely_completion(prefix).size(), shortest);
    EXPECT_GE(completion_bound(prefix), shortest);
    return shortest_[prefix] = shortest;
  }

  // Whether the automaton accepts any text from here.
  bool visit(std::uint32_t index, const Prefix* prefix) {
    const Texts::Node& node = texts_.node(index);
    const bool complete = prefix != nullptr && is_complete(prefix);
    const Spelled needed = node.plain ? Spelled::plain : Spelled::anyhow;
    if (complete && (node.value < 0 || most_[node.value] < needed)) return fail("accepts ");
    if (!complete && node.value >= 0 && least_[node.value] >= needed && !node.is_scaled) {
      return fail("rejects ");
    }
    if (complete) accepted_[node.value] = true;

    bool reaches_member = complete;
    const Row& row = prefix != nullptr ? row_of(prefix) : dead_row_;
    for (std::size_t i = 0; i < kAlphabet.size() && !failed_; ++i) {
      if (kAlphabet[i] == 'E' || (node.children[i] == 0 && row[i] == nullptr)) continue;
      text_.push_back(kAlphabet[i]);
      reaches_member |= node.children[i] != 0 ? visit(node.children[i], row[i]) : fail("allows ");
      text_.pop_back();
    }
    return prefix == nullptr || reaches_member || failed_ ? reaches_member : fail("dead end at ");
  }

  bool fail(const char* what) {
    ADD_FAILURE() << what << text_;
    failed_ = true;
    return false;
  }

  Texts texts_;
  std::unordered_map<const Prefix*, Row> rows_;
  std::unordered_map<const Prefix*, std::size_t> shortest_;
  const Row dead_row_{};
  std::vector<Spelled> least_;
  std::vector<Spelled> most_;
  std::vector<bool> accepted_;
  std::string text_;
  bool failed_ = false;
};

struct Formula {
  const Set* set;
  std::string text;
  Judge judge;
  bool has_plain = false;
  int finest_step = 99;  // The least last place of a step.
  bool negates_step = false;
};

Spelled anyhow_if(bool member) { return member ? Spelled::anyhow : Spelled::never; }

class Generator {
 public:
  Generator(Store& store, unsigned seed) : store_(store), random_(seed) {}

  unsigned below(unsigned end) { return random_() % end; }

  std::string number() {
    const std::string digits = std::to_string(below(std::array{3U, 12U, 120U, 2500U}[below(4)]));
    const char* exponent = std::array{"", "", "", ".0", ".5", "e-1", "e-2", "e-3", "e1"}[below(9)];
    return (below(4) == 0 && digits != "0" ? "-" : "") + digits + exponent;
  }

  Formula step() {
    constexpr std::array kSteps{"1",  "2",   "3",   "4",    "5",    "7",    "10",    "15",  "20",
                                "32", "100", "429", "0.01", "0.25", "0.5",  "0.125", "2.5", "0.3",
                                "6",  "1.1", "0.2", "0.16", "1e-8", "7e-4", "0.1"};
    const std::string text = kSteps[below(kSteps.size())];
    const Value step = value_of(text);
    return {.set = store_.multiples_of(text),
            .text = "%" + text,
            .judge = [=](Value v) { return anyhow_if(v % step == 0); },
            .finest_step = Digits(step).last_place};
  }

  Formula bound(bool upper, const std::string& text) {
    const bool open = below(2) == 0;
    const Value end = value_of(text);
    return {upper ? store_.at_most(text, open) : store_.at_least(text, open),
            std::string(upper ? "<" : ">") + (open ? "" : "=") + text,
            [=](Value v) { return anyhow_if(v == end ? !open : (v < end) == upper); }};
  }

  Formula interval() {
    std::string low = number();
    std::string high = number();
    while (value_of(low) == value_of(high)) high = number();
    if (value_of(low) > value_of(high)) std::swap(low, high);
    const Formula above = bound(false, low);
    return join(above, bound(true, high), true);
  }

  Formula values() {
    std::vector<std::string> texts(1 + below(5));
    std::ranges::generate(texts, [&] { return number(); });
    Formula result{store_.values(std::vector<std::string_view>(texts.begin(), texts.end())), "in",
                   nullptr, true};
    std::vector<std::pair<Value, Spelled>> members;
    for (const std::string& text : texts) {
      result.text += " " + text;
      members.emplace_back(
          value_of(text), text.find_first_of(".e") == text.npos ? Spelled::plain : Spelled::anyhow);
    }
    result.judge = [=](Value v) {
      Spelled best = Spelled::never;
      for (const auto& [value, spelled] : members)
        best = v == value ? std::max(best, spelled) : best;
      return best;
    };
    return result;
  }

  Formula integers() {
    return {
        store_.integers(), "integer",
        [one = power_of_ten(0)](Value v) { return v % one == 0 ? Spelled::plain : Spelled::never; },
        true, 0};
  }

  Formula join(const Formula& a, const Formula& b, bool both) {
    return {both ? store_.both(a.set, b.set) : store_.either(a.set, b.set),
            "(" + a.text + (both ? " & " : " | ") + b.text + ")",
            [both, left = a.judge, right = b.judge](Value v) {
              return both ? std::min(left(v), right(v)) : std::max(left(v), right(v));
            },
            a.has_plain || b.has_plain,
            std::min(a.finest_step, b.finest_step),
            a.negates_step || b.negates_step};
  }

  Formula negate(const Formula& a) {
    return {store_.complement(a.set),
            "!" + a.text,
            [judge = a.judge](Value v) { return anyhow_if(judge(v) == Spelled::never); },
            a.has_plain,
            a.finest_step,
            a.finest_step != Formula().finest_step};
  }

  Formula any(int depth) {
    const unsigned choice = depth == 0 ? below(6) : 4 + below(9);
    if (choice == 0) return integers();
    if (choice == 1) return values();
    if (choice == 2) return step();
    if (choice == 3) {
      const bool upper = below(2) == 0;
      return bound(upper, number());
    }
    if (choice <= 5) return choice == 4 ? interval() : step();
    const Formula first = any(depth - 1);
    return choice <= 7 ? negate(first) : join(first, any(depth - 1), choice <= 10);
  }

 private:
  Store& store_;
  std::mt19937 random_;
};

// Whether a value is one that a double keeps apart from multiples that end at `place`.
bool is_precise(Value value, int place, const SpellingLimits& limits) {
  return std::ssize(Digits(value).text) <= limits.precise_digits &&
         (value < 0 ? -value : value) < power_of_ten(place + limits.precise_digits);
}

bool is_clear(Value value, int place, const SpellingLimits& limits) {
  const Digits digits(value);
  const auto size = static_cast<int>(digits.text.size());
  for (int i = 0; i < std::min(size, limits.precise_digits); ++i) {
    const char digit = digits.text[i];
    if (digit != '0' && digit != '9' && digits.last_place + size - 1 - i < place) return true;
  }
  return false;
}

void check_combinations(int digits, unsigned rounds) {
  Checker checker(digits);
  for (unsigned seed = 0; seed < rounds && !testing::Test::HasFailure(); ++seed) {
    Generator generator(checker.store, seed);
    const Formula formula = generator.any(1 + static_cast<int>(seed % 4));
    SCOPED_TRACE(formula.text);
    // Under a negated step, the form of the rules decides about the longer spellings.
    const Judge sure = [&](Value v) {
      if (!is_precise(v, formula.finest_step, checker.limits)) return Spelled::never;
      return std::min(formula.judge(v), formula.has_plain ? Spelled::plain : Spelled::anyhow);
    };
    const Judge member = [&](Value v) { return anyhow_if(formula.judge(v) != Spelled::never); };
    checker.check(formula.set, formula.negates_step ? sure : formula.judge,
                  formula.negates_step ? member : formula.judge);
  }
}

void check_non_multiples(int digits, unsigned rounds) {
  Checker checker(digits);
  for (unsigned seed = 0; seed < rounds && !testing::Test::HasFailure(); ++seed) {
    Generator generator(checker.store, seed);
    const Formula range = generator.interval();
    const Formula hole = generator.step();
    Formula formula = generator.join(range, generator.negate(hole), true);
    if (seed % 2 == 0) {
      formula = generator.join(formula, generator.integers(), true);
      formula = generator.join(formula, generator.negate(generator.step()), true);
    }
    SCOPED_TRACE(formula.text);
    const Judge exact = [&](Value v) {
      const bool readable = formula.has_plain || is_precise(v, hole.finest_step, checker.limits) ||
                            is_clear(v, hole.finest_step, checker.limits);
      return readable ? formula.judge(v) : Spelled::never;
    };
    checker.check(formula.set, exact, exact);
  }
}

TEST(NumberOracle, CombinationsOfTwoDigits) { check_combinations(2, 600); }
TEST(NumberOracle, CombinationsOfThreeDigits) { check_combinations(3, 30); }
TEST(NumberOracle, NonMultiplesOfTwoDigits) { check_non_multiples(2, 200); }
TEST(NumberOracle, NonMultiplesOfThreeDigits) { check_non_multiples(3, 20); }

TEST(NumberOracle, SetsWithoutMembersAreNothing) {
  Store store;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    Generator generator(store, seed);
    const Formula formula = generator.any(4);
    EXPECT_EQ(store.both(formula.set, store.complement(formula.set)), store.nothing())
        << formula.text;
    EXPECT_EQ(store.start(formula.set) == nullptr, formula.set == store.nothing()) << formula.text;
  }
}

}  // namespace
}  // namespace guideway::number::oracle
