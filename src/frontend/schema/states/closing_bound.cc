#include "frontend/schema/states/closing_bound.h"

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "json/spelling.h"
#include "number/completion_bound.h"
#include "support/flat_set.h"
#include "support/work.h"

namespace guideway::schema {
namespace {

// Bounds in bytes for the values that meet some terms. They hold if there is such a value.
struct Sizes {
  static constexpr std::uint64_t kUnknown = std::uint64_t{1} << 30;

  std::uint64_t shortest = 0;
  std::uint64_t rest = 0;  // After any prefix, but for the brackets of values that may be anything.
  bool may_be_barred = true;  // `rest` holds even if some of the values may not be written.

  void widen(const Sizes& other) {
    shortest = std::min(std::max(shortest, other.shortest), kUnknown);
    rest = std::min(std::max({rest, other.rest, shortest}), kUnknown);
    may_be_barred &= other.may_be_barred;
  }
};

constexpr Sizes kUnknownSizes = {Sizes::kUnknown, Sizes::kUnknown, false};
constexpr std::uint64_t kLongestConstant = sizeof("false") - 1;
constexpr std::uint64_t kLongestMark = 2;  // A comma or a colon, and a space.
constexpr std::uint64_t kLongestEscape = sizeof(R"(\u001f)") - 1;
// The rest of a pair of surrogates or the opening quote, a character that makes it new, a quote.
constexpr std::uint64_t kRestOfFreeString = 9 + 4 + 1;

std::uint64_t spelled_size(std::string_view text) {
  const auto is_escaped = [](char c) { return json::needs_escape(static_cast<unsigned char>(c)); };
  return 2 + text.size() + (kLongestEscape - 1) * std::ranges::count_if(text, is_escaped);
}

// Each list of terms is a conjunction. All lists lie on one stack, and run from a start to its top.
class SizeSurvey {
 public:
  explicit SizeSurvey(Context& context)
      : context_(context), any_number_(of_numbers(context.workspace.numbers.anything())) {}

  std::optional<std::uint64_t> run(std::vector<const Predicate*> terms) {
    terms_ = std::move(terms);
    const std::uint64_t rest = take(0).rest;
    return has_failed_ ? std::nullopt : std::optional(rest);
  }

 private:
  // What the terms say of one key.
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
    steps_ += 1 + terms_.size() - start;
    Sizes sizes = kUnknownSizes;
    if (!has_failed_ && depth_ < kDeepest && steps_ < kMostSteps) {
      ++depth_;
      sizes = terms_.size() == start + 1 ? recall(start) : measure(start);
      --depth_;
    }
    has_failed_ |= sizes.rest >= Sizes::kUnknown;
    terms_.resize(start);
    return sizes;
  }

  // A term that is met again while it is being measured is recursive, and stays unknown.
  Sizes recall(std::size_t start) {
    const auto [number, is_new] = numbers_.number({address_of(terms_[start])});
    if (!is_new) return known_[number];
    known_.push_back(kUnknownSizes);
    const Sizes sizes = measure(start);
    return known_[number] = sizes;
  }

  Sizes measure(std::size_t start) {
    Types types = kAllTypes;
    const Predicate* choice = nullptr;
    bool has_negation = false;
    for (std::size_t i = start; i < terms_.size() && ++steps_ < kMostSteps; ++i) {
      const Predicate& term = *terms_[i];
      if (term.kind == Predicate::Kind::values) return of_values(term.values);
      if (term.kind == Predicate::Kind::all)
        terms_.insert(terms_.end(), term.parts.begin(), term.parts.end());
      if (term.kind == Predicate::Kind::types) types &= term.types;
      if (term.kind == Predicate::Kind::any || term.kind == Predicate::Kind::one) choice = &term;
      has_negation |= term.kind == Predicate::Kind::negation;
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
    const std::size_t end = terms_.size();
    for (const Predicate* option : choice.parts) {
      if (choice.kind == Predicate::Kind::one) {
        // Options of different types need not rule each other out.
        const Sorts sorts = context_.normal.shapes().facts(option).sorts[1];
        if ((taken & sorts) != 0) return kUnknownSizes;
        taken |= sorts;
      }
      for (std::size_t i = start; i < end; ++i) {
        const Predicate* term = terms_[i];
        if (term != &choice && term->kind != Predicate::Kind::all) terms_.push_back(term);
      }
      terms_.push_back(option);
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

  // Null if there is no term of the kind. If there are several, all is unknown.
  const Predicate* only(std::size_t start, Predicate::Kind kind) {
    const Predicate* found = nullptr;
    for (const Predicate* term : std::span(terms_).subspan(start)) {
      if (term->kind != kind) continue;
      has_failed_ |= found != nullptr &&
                     (found->language != term->language || found->numbers != term->numbers);
      found = term;
    }
    return found;
  }

  Sizes of_strings(std::size_t start) {
    const Predicate* term = only(start, Predicate::Kind::string);
    if (term == nullptr) return {2, kRestOfFreeString};
    if (regular::limits_only_length(term->language)) {
      const std::uint64_t least = regular::least_length(term->language);
      return {least + 2, least + kRestOfFreeString, false};
    }
    const std::uint64_t bytes =
        kLongestEscape * context_.workspace.expressions.completion_bound(term->language);
    return {bytes + 2, bytes + kRestOfFreeString, false};
  }

  Sizes of_numbers(std::size_t start) {
    const Predicate* term = only(start, Predicate::Kind::number);
    return term != nullptr ? of_numbers(term->numbers) : any_number_;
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
    return {has_digit ? 1 : rest, rest};
  }

  // For a list with nothing in it.
  Sizes of_anything() const {
    return {1, 1 + kRestOfFreeString + kLongestMark + any_number_.rest, false};
  }

  Sizes take_inner(std::size_t start) {
    return start == terms_.size() ? of_anything() : take(start);
  }

  Sizes of_arrays(std::size_t start) {
    const std::size_t end = terms_.size();
    std::uint64_t least = 0;
    std::uint64_t alike_from = 0;  // All items from this one on meet the same terms.
    bool is_set = false;
    for (const Predicate* term : std::span(terms_).subspan(start)) {
      if (term->kind == Predicate::Kind::contains) return kUnknownSizes;
      if (term->kind == Predicate::Kind::item_count) least = std::max(least, term->min);
      if (term->kind == Predicate::Kind::items) {
        alike_from = std::max(alike_from, term->max == kNoLimit ? term->min : term->max + 1);
      }
      is_set |= term->kind == Predicate::Kind::unique;
    }
    Sizes item;
    for (std::uint64_t index = 0; index <= alike_from && !has_failed_; ++index) {
      has_failed_ = (steps_ += end - start) >= kMostSteps;
      for (std::size_t i = start; i < end; ++i) {
        const Predicate& term = *terms_[i];
        if (term.kind == Predicate::Kind::items && term.min <= index && index <= term.max)
          terms_.push_back(term.value);
      }
      item.widen(take_inner(end));
    }
    if (least >= Sizes::kUnknown || (is_set && (least > 1 || !item.may_be_barred)))
      return kUnknownSizes;
    const std::uint64_t shortest = 2 + least * (kLongestMark + item.shortest);
    return {shortest, shortest + kLongestMark + item.rest, false};
  }

  // False if the terms say more than which keys must come and what each may hold.
  bool list_mentions(std::size_t start, std::vector<Mention>& mentions,
                     std::vector<const Predicate*>& others) {
    for (const Predicate* term : std::span(terms_).subspan(start)) {
      if (term->kind == Predicate::Kind::member_count && term->min > 0) return false;
      if (term->kind == Predicate::Kind::members) {
        if (term->language != context_.workspace.expressions.anything()) return false;
        // Keys that may not come leave nothing to write.
        if (term->value->kind == Predicate::Kind::any && term->value->parts.empty()) continue;
        others.push_back(term);
      }
      mentions.reserve(mentions.size() + 2 * term->properties.size());
      for (const Property& property : term->properties)
        mentions.push_back({property.name, term, property.value});
      for (const std::string_view name : term->names) mentions.push_back({name, term, nullptr});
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
    const std::size_t end = terms_.size();
    for (const Predicate* term : others) terms_.push_back(term->value);
    std::uint64_t dearest = kRestOfFreeString + take_inner(end).rest;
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
      const auto is_demand = [](const Mention& mention) {
        return mention.source->kind == Predicate::Kind::required;
      };
      if (std::ranges::any_of(same, is_demand)) shortest += 2 * kLongestMark + key + value.shortest;
    }
    return {shortest, shortest + 2 * kLongestMark + dearest, false};
  }

  Sizes of_member(std::span<const Mention> mentions, std::span<const Predicate* const> others) {
    const std::size_t start = terms_.size();
    for (const Mention& mention : mentions) {
      if (mention.value != nullptr) terms_.push_back(mention.value);
    }
    for (const Predicate* term : others) {
      if (std::ranges::count(mentions, term, &Mention::source) == 0) terms_.push_back(term->value);
    }
    return take_inner(start);
  }

  Context& context_;
  Sizes any_number_;
  std::vector<const Predicate*> terms_;
  FlatSet<Ids<1>> numbers_;  // Of the terms that have been measured alone.
  std::vector<Sizes> known_;
  std::size_t depth_ = 0;
  std::size_t steps_ = 0;
  bool has_failed_ = false;
};

}  // namespace

std::optional<std::uint64_t> closing_bound(Context& context, const Shape& shape) {
  if (context.punctuation.is_indented()) return std::nullopt;
  std::vector<const Predicate*> terms;
  for (const Assertion claim : shape.claims()) {
    if (!claim.holds) return std::nullopt;
    terms.push_back(claim.term);
  }
  return SizeSurvey(context).run(std::move(terms));
}

}  // namespace guideway::schema
