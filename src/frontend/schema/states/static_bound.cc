#include "frontend/schema/states/static_bound.h"

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "json/spelling.h"
#include "number/completion_bound.h"
#include "support/flat_set.h"
#include "support/work.h"
#include "terminal/completion_bound.h"

namespace guideway::schema {
namespace {

// Bounds in bytes for the values that meet some predicates. They hold if there is such a value.
// None counts the closing brackets of values that may be anything, which the openers pay for.
struct Sizes {
  static constexpr std::uint64_t kUnknown = std::uint64_t{1} << 30;

  std::uint64_t shortest = 0;
  std::uint64_t rest = 0;  // After any prefix.
  // The same if some values are excluded, as a set's earlier items are, and any is left.
  std::uint64_t distinct = 0;
  bool is_plentiful = false;  // From the start, some value is always left.

  void widen(const Sizes& other) {
    shortest = std::min(std::max(shortest, other.shortest), kUnknown);
    rest = std::min(std::max({rest, other.rest, shortest}), kUnknown);
    distinct = std::min(std::max({distinct, other.distinct, rest}), kUnknown);
    is_plentiful |= other.is_plentiful;
  }
};

constexpr Sizes kUnknownSizes = {Sizes::kUnknown, Sizes::kUnknown, Sizes::kUnknown};
constexpr std::uint64_t kLongestConstant = sizeof("false") - 1;
constexpr std::uint64_t kLongestMark = 2;  // A comma or a colon, and a space.
// Where any spelling of a character will do, the canonical one is there to be chosen.
constexpr std::uint64_t kLongestEscape =
    terminal::max_character_bytes(terminal::Encoding::json_canonical);
constexpr std::uint64_t kRestOfFreeString =
    terminal::max_bytes_to_close(terminal::Encoding::json_any_escape) +
    terminal::kCharactersToBeNew;

std::uint64_t spelled_size(std::string_view text) {
  const auto is_escaped = [](char c) { return json::needs_escape(static_cast<unsigned char>(c)); };
  return 2 + text.size() + (kLongestEscape - 1) * std::ranges::count_if(text, is_escaped);
}

// Each list of predicates is a conjunction. All lists lie on one stack, and run from a start to its
// top.
class SizeAnalysis {
 public:
  explicit SizeAnalysis(Context& context)
      : context_(context), any_number_(of_numbers(context.workspace.numbers.anything())) {}

  Sizes run(const Shape& shape) {
    for (const Assertion assertion : shape.assertions()) {
      if (!assertion.holds) return kUnknownSizes;
      predicates_.push_back(assertion.predicate);
    }
    const Sizes sizes = take(0);
    return has_failed_ ? kUnknownSizes : sizes;
  }

 private:
  // What the predicates say of one key.
  struct Mention {
    std::string_view name;
    const Predicate*
        source;  // It describes the key, requires it, or leaves it out of its `members`.
    const Predicate* value;  // Only if it describes it.
  };

  static constexpr std::size_t kDeepest = 64;
  static constexpr std::size_t kMostSteps = 50'000;

  // Measures a list and pops it.
  Sizes take(std::size_t start) {
    spend(2);
    steps_ += 1 + predicates_.size() - start;
    Sizes sizes = kUnknownSizes;
    if (!has_failed_ && depth_ < kDeepest && steps_ < kMostSteps) {
      ++depth_;
      sizes = predicates_.size() == start + 1 ? recall(start) : measure(start);
      --depth_;
    }
    has_failed_ |= sizes.rest >= Sizes::kUnknown;
    predicates_.resize(start);
    return sizes;
  }

  // A predicate that is met again while it is being measured is recursive, and stays unknown.
  Sizes recall(std::size_t start) {
    const auto [number, is_new] = numbers_.number({address_of(predicates_[start])});
    if (!is_new) return known_[number];
    known_.push_back(kUnknownSizes);
    const Sizes sizes = measure(start);
    return known_[number] = sizes;
  }

  Sizes measure(std::size_t start) {
    Types types = kAllTypes;
    const Predicate* choice = nullptr;
    bool has_negation = false;
    for (std::size_t i = start; i < predicates_.size() && ++steps_ < kMostSteps; ++i) {
      const Predicate& predicate = *predicates_[i];
      if (predicate.kind == Predicate::Kind::values) return of_values(predicate.values);
      if (predicate.kind == Predicate::Kind::all) {
        predicates_.insert(predicates_.end(), predicate.parts.begin(), predicate.parts.end());
      }
      if (predicate.kind == Predicate::Kind::types) types &= predicate.types;
      if (predicate.kind == Predicate::Kind::any || predicate.kind == Predicate::Kind::one) {
        choice = &predicate;
      }
      has_negation |= predicate.kind == Predicate::Kind::negation;
    }
    if (has_negation || steps_ >= kMostSteps) return kUnknownSizes;
    if (choice != nullptr) return of_options(start, *choice);
    Sizes sizes;
    const auto may_be = [&](json::Kind kind) { return (types & type_bit(kind)) != 0; };
    if (may_be(json::Kind::string)) sizes.widen(of_strings(start));
    if (may_be(json::Kind::number)) sizes.widen(of_numbers(start));
    if (may_be(json::Kind::array)) sizes.widen(of_arrays(start));
    if (may_be(json::Kind::object)) sizes.widen(of_objects(start));
    if (may_be(json::Kind::null) || may_be(json::Kind::boolean)) {
      sizes.widen({kLongestConstant, kLongestConstant});
      sizes.shortest = kLongestConstant;
    }
    return sizes;
  }

  Sizes of_options(std::size_t start, const Predicate& choice) {
    Sizes sizes;
    Sorts taken = 0;
    const std::size_t end = predicates_.size();
    for (const Predicate* option : choice.parts) {
      if (choice.kind == Predicate::Kind::one) {
        // Options of different types need not rule each other out.
        const Sorts sorts = context_.normal.shapes().facts(option).sorts[1];
        if ((taken & sorts) != 0) return kUnknownSizes;
        taken |= sorts;
      }
      for (std::size_t i = start; i < end; ++i) {
        const Predicate* predicate = predicates_[i];
        if (predicate != &choice && predicate->kind != Predicate::Kind::all) {
          predicates_.push_back(predicate);
        }
      }
      predicates_.push_back(option);
      sizes.widen(take(end));
      if (has_failed_) break;
    }
    return sizes;
  }

  Sizes of_values(std::span<const json::Value> values) const {
    spend(values.size() / 4);
    Sizes sizes;
    for (const json::Value& value : values) {
      if (value.kind == json::Kind::array || value.kind == json::Kind::object) return kUnknownSizes;
      if (value.kind != json::Kind::number) {
        sizes.widen(
            {value.kind == json::Kind::string ? spelled_size(value.text()) : kLongestConstant});
        continue;
      }
      const std::string_view text = value.text();
      if (text.find_first_of("eE") != std::string_view::npos) return kUnknownSizes;
      sizes.widen({text.size(), text.size() + any_number_.rest});
    }
    return sizes;
  }

  Sizes of_strings(std::size_t start) {
    regular::Store& expressions = context_.workspace.expressions;
    const regular::Expr* language = expressions.anything();
    for (const Predicate* predicate : std::span(predicates_).subspan(start)) {
      if (predicate->kind == Predicate::Kind::string) {
        language = expressions.both(language, predicate->language);
      }
    }
    if (language == expressions.anything()) return {2, kRestOfFreeString, kRestOfFreeString, true};
    if (regular::limits_only_length(language)) {
      const std::uint64_t least = regular::least_length(language);
      // With too little room for plain characters to make it new, a string may need any others.
      return {least + 2, least + kRestOfFreeString,
              least + kRestOfFreeString + kLongestEscape * terminal::kCharactersToBeNew};
    }
    const std::uint64_t bytes = (regular::has_plain_completions(language) ? 1 : kLongestEscape) *
                                expressions.completion_bound(language);
    return {bytes + 2, bytes + kRestOfFreeString,
            kLongestEscape * regular::greatest_length(language) + kRestOfFreeString};
  }

  Sizes of_numbers(std::size_t start) {
    number::Store& numbers = context_.workspace.numbers;
    const number::Set* set = nullptr;
    for (const Predicate* predicate : std::span(predicates_).subspan(start)) {
      if (predicate->kind != Predicate::Kind::number) continue;
      set = set != nullptr ? numbers.both(set, predicate->numbers) : predicate->numbers;
    }
    return set != nullptr ? of_numbers(set) : any_number_;
  }

  Sizes of_numbers(const number::Set* set) const {
    terminal::Store& terminals = context_.workspace.terminals;
    const terminal::DfaState* state = terminals.number(set);
    if (state == nullptr) return {};
    const std::uint64_t rest = number::completion_bound(state->number());
    const bool has_digit = std::ranges::any_of(std::string_view("01"), [&](char digit) {
      const terminal::DfaState* next = terminals.next(state, digit);
      return next != nullptr && next->accepting();
    });
    return {has_digit ? 1 : rest, rest, rest};
  }

  // For a list with nothing in it.
  Sizes of_anything() const {
    // The worst prefix ends inside a key. One more member, with a new key, makes any value new.
    const std::uint64_t rest = 1 + kRestOfFreeString + kLongestMark + any_number_.rest;
    return {1, rest, rest + 2 * (kLongestMark + kRestOfFreeString), true};
  }

  Sizes take_inner(std::size_t start) {
    return start == predicates_.size() ? of_anything() : take(start);
  }

  Sizes of_arrays(std::size_t start) {
    const std::size_t end = predicates_.size();
    std::uint64_t least = 0;
    std::uint64_t most = kNoLimit;
    std::uint64_t alike_from = 0;  // All items from this one on meet the same predicates.
    bool is_set = false;
    for (const Predicate* predicate : std::span(predicates_).subspan(start)) {
      if (predicate->kind == Predicate::Kind::contains) return kUnknownSizes;
      if (predicate->kind == Predicate::Kind::item_count) {
        least = std::max(least, predicate->min);
        most = std::min(most, predicate->max);
      }
      if (predicate->kind == Predicate::Kind::items) {
        alike_from =
            std::max(alike_from, predicate->max == kNoLimit ? predicate->min : predicate->max + 1);
      }
      is_set |= predicate->kind == Predicate::Kind::unique;
    }
    Sizes item;
    Sizes last_item;
    for (std::uint64_t index = 0; index <= alike_from && !has_failed_; ++index) {
      has_failed_ = (steps_ += end - start) >= kMostSteps;
      for (std::size_t i = start; i < end; ++i) {
        const Predicate& predicate = *predicates_[i];
        if (predicate.kind == Predicate::Kind::items && predicate.min <= index &&
            index <= predicate.max)
          predicates_.push_back(predicate.value);
      }
      last_item = take_inner(end);
      item.widen(last_item);
    }
    if (least >= Sizes::kUnknown) return kUnknownSizes;
    const std::uint64_t shortest =
        2 + least * (kLongestMark + (is_set && least > 1 ? item.distinct : item.shortest));
    // To differ from other arrays it may need all the items that it can have. If new items never
    // run out, it needs one of those, after the one under way and any that must come.
    if (last_item.is_plentiful) most = std::min(most, std::max(least, alike_from) + 2);
    return {shortest, shortest + kLongestMark + (is_set ? item.distinct : item.rest),
            2 + std::min(most, Sizes::kUnknown) * (kLongestMark + item.distinct)};
  }

  // False if the predicates say more than which keys must come and what each may hold.
  bool list_mentions(std::size_t start, std::vector<Mention>& mentions,
                     std::vector<const Predicate*>& others) {
    for (const Predicate* predicate : std::span(predicates_).subspan(start)) {
      if (predicate->kind == Predicate::Kind::member_count && predicate->min > 0) return false;
      if (predicate->kind == Predicate::Kind::members) {
        if (predicate->language != context_.workspace.expressions.anything()) return false;
        // Keys that may not come leave nothing to write.
        if (predicate->value->kind == Predicate::Kind::any && predicate->value->parts.empty()) {
          continue;
        }
        others.push_back(predicate);
      }
      mentions.reserve(mentions.size() + 2 * predicate->properties.size());
      for (const Property& property : predicate->properties) {
        mentions.push_back({property.name, predicate, property.value});
      }
      for (const std::string_view name : predicate->names) {
        mentions.push_back({name, predicate, nullptr});
      }
    }
    spend(2 * mentions.size());
    steps_ += mentions.size() * (1 + others.size());
    return steps_ < kMostSteps;
  }

  // After any prefix, one member may be under way, and then the required ones are enough.
  Sizes of_objects(std::size_t start) {
    std::vector<Mention> mentions;
    std::vector<const Predicate*> others;
    if (!list_mentions(start, mentions, others)) return kUnknownSizes;
    std::ranges::stable_sort(mentions, [](const Mention& a, const Mention& b) {
      return a.name.size() != b.name.size() ? a.name.size() < b.name.size() : a.name < b.name;
    });
    const std::size_t end = predicates_.size();
    for (const Predicate* predicate : others) predicates_.push_back(predicate->value);
    const Sizes other = take_inner(end);
    std::uint64_t dearest = kRestOfFreeString + other.rest;
    // To differ from other objects it may need every name. If it can have other keys, one may be
    // under way, and a new one is enough. A limit on members could make it choose among them.
    const bool has_limit =
        std::ranges::any_of(std::span(predicates_).subspan(start), [](const Predicate* predicate) {
          return predicate->kind == Predicate::Kind::member_count;
        });
    std::uint64_t widest = has_limit
                               ? Sizes::kUnknown
                               : 2 + 2 * (2 * kLongestMark + kRestOfFreeString + other.distinct);
    std::uint64_t shortest = 2;
    for (std::span<const Mention> rest = mentions; !rest.empty() && !has_failed_;) {
      const std::string_view name = rest.front().name;
      const std::span<const Mention> same(
          rest.begin(),
          std::ranges::find_if(rest, [&](const Mention& other) { return other.name != name; }));
      rest = rest.subspan(same.size());
      const Sizes value = of_member(same, others);
      const std::uint64_t key = spelled_size(name);
      dearest = std::max(dearest, key + value.rest);
      widest += 2 * kLongestMark + key + value.distinct;
      const auto is_demand = [](const Mention& mention) {
        return mention.source->kind == Predicate::Kind::required;
      };
      if (std::ranges::any_of(same, is_demand)) shortest += 2 * kLongestMark + key + value.shortest;
    }
    return {shortest, shortest + 2 * kLongestMark + dearest, widest};
  }

  Sizes of_member(std::span<const Mention> mentions, std::span<const Predicate* const> others) {
    const std::size_t start = predicates_.size();
    for (const Mention& mention : mentions) {
      if (mention.value != nullptr) predicates_.push_back(mention.value);
    }
    for (const Predicate* predicate : others) {
      if (std::ranges::count(mentions, predicate, &Mention::source) == 0) {
        predicates_.push_back(predicate->value);
      }
    }
    return take_inner(start);
  }

  Context& context_;
  Sizes any_number_;
  std::vector<const Predicate*> predicates_;
  FlatSet<Ids<1>> numbers_;  // Of the predicates that have been measured alone.
  std::vector<Sizes> known_;
  std::size_t depth_ = 0;
  std::size_t steps_ = 0;
  bool has_failed_ = false;
};

}  // namespace

std::optional<grammar::StaticBound> static_bound(Context& context, const Shape& shape) {
  if (context.punctuation.is_indented()) return std::nullopt;
  const std::uint64_t bytes = SizeAnalysis(context).run(shape).rest;
  if (bytes >= Sizes::kUnknown) return std::nullopt;
  grammar::StaticBound bound{bytes};
  bound.openers.set('[').set('{');
  return bound;
}

std::uint64_t shortest_value_bound(Context& context, const Shape& shape) {
  return SizeAnalysis(context).run(shape).shortest;
}

std::uint64_t distinct_value_bound(Context& context, const Shape& shape) {
  return context.distinct_value_bounds.get(
      &shape, [&] { return SizeAnalysis(context).run(shape).distinct; });
}

}  // namespace guideway::schema
