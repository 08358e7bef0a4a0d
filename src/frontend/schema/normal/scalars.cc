#include "frontend/schema/normal/scalars.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "json/spelling.h"
#include "support/metered.h"
#include "support/sorted.h"
#include "support/work.h"

namespace guideway::schema {
namespace {

using Exception = StringSet::Exception;

// Applies a connective to sets of a regular::Store or a number::Store. It halves the list of parts,
// which keeps the work on a long list near linear.
template <typename Store, typename Set>
class Connectives {
 public:
  explicit Connectives(Store& store) : store_(store) {}

  Set apply(Predicate::Kind kind, std::span<const Set> parts) {
    if (parts.empty()) return kind == Predicate::Kind::all ? store_.anything() : store_.nothing();
    if (kind == Predicate::Kind::negation) return store_.complement(parts.front());
    if (parts.size() == 1) return parts.front();
    if (kind == Predicate::Kind::one) {
      const auto [once, twice] = overlap(parts);
      return store_.both(once, store_.complement(twice));
    }
    const Set left = apply(kind, parts.first(parts.size() / 2));
    const Set right = apply(kind, parts.subspan(parts.size() / 2));
    return kind == Predicate::Kind::all ? store_.both(left, right) : store_.either(left, right);
  }

 private:
  // What is in at least one part, and what is in at least two.
  std::pair<Set, Set> overlap(std::span<const Set> parts) {
    if (parts.size() == 1) return {parts.front(), store_.nothing()};
    const auto left = overlap(parts.first(parts.size() / 2));
    const auto right = overlap(parts.subspan(parts.size() / 2));
    return {store_.either(left.first, right.first),
            store_.either(store_.either(left.second, right.second),
                          store_.both(left.first, right.first))};
  }

  Store& store_;
};

using Languages = Connectives<regular::Store, const regular::Expr*>;
using NumberSets = Connectives<number::Store, const number::Set*>;

// The truth of a connective, `holding` of whose parts hold.
bool connect(Predicate::Kind kind, std::ptrdiff_t holding, std::ptrdiff_t parts) {
  if (kind == Predicate::Kind::all) return holding == parts;
  if (kind == Predicate::Kind::any) return holding > 0;
  return holding == (kind == Predicate::Kind::one ? 1 : 0);
}

// Sorts exceptions that are in sorted runs. The first of `ends` is zero.
void merge_runs(std::span<Exception> exceptions, std::span<const std::size_t> ends) {
  const auto at = [&](std::size_t run) {
    return exceptions.data() + ends[std::min(run, ends.size() - 1)];
  };
  for (std::size_t width = 1; width + 1 < ends.size(); width *= 2) {
    for (std::size_t run = 0; run + width + 1 < ends.size(); run += 2 * width) {
      std::inplace_merge(at(run), at(run + width), at(run + 2 * width),
                         [](const Exception& a, const Exception& b) { return a.text < b.text; });
    }
  }
}

std::vector<std::string_view> texts_of(std::span<const json::Value> values, json::Kind kind) {
  std::vector<std::string_view> texts;
  texts.reserve(values.size());
  for (const json::Value& value : values) {
    if (value.kind == kind) texts.push_back(value.text());
  }
  return texts;
}

}  // namespace

std::string_view spell(Arena& arena, std::string_view text) {
  const auto is_escaped = [](char c) { return json::needs_escape(static_cast<unsigned char>(c)); };
  if (std::ranges::any_of(text, is_escaped)) return arena.copy_text(json::spell(text));
  const std::span<char> spelled = arena.array<char>(text.size() + 2);
  spelled.front() = spelled.back() = '"';
  std::ranges::copy(text, spelled.begin() + 1);
  return {spelled.data(), spelled.size()};
}

Location Scalars::locate(const Predicate& predicate) const {
  return {predicate.source != nullptr ? json::pointer_to(document_, *predicate.source) : ""};
}

const StringSet& Scalars::strings(Shape& shape) {
  if (shape.strings == nullptr) {
    std::vector<const StringSet*> parts;
    if (shape.may_be(json::Kind::string)) {
      for (const Shape* part = &shape; part->before != nullptr; part = part->before) {
        // The cached result for a prefix of the shape is used only if it is a plain list. A
        // language would be combined in another order, and so would depend on what was asked
        // before.
        if (part->strings != nullptr &&
            part->strings->language == workspace_.expressions.nothing()) {
          parts.push_back(part->strings);
          break;
        }
        if (shapes_.may_hold(!part->last, json::Kind::string)) parts.push_back(strings(part->last));
      }
    }
    shape.strings = combine(
        shape.may_be(json::Kind::string) ? Predicate::Kind::all : Predicate::Kind::any, parts);
  }
  return *shape.strings;
}

const StringSet* Scalars::strings(Assertion assertion) {
  const StringSet*& known = shapes_.facts(assertion.predicate).strings;
  if (known == nullptr) known = strings_of(*assertion.predicate);
  return assertion.holds ? known : combine(Predicate::Kind::negation, {&known, 1});
}

const StringSet* Scalars::strings_of(const Predicate& predicate) {
  Arena& arena = workspace_.arena;
  if (!shapes_.may_hold({&predicate, true}, json::Kind::string))
    return combine(Predicate::Kind::any, {});
  if (!shapes_.may_hold({&predicate, false}, json::Kind::string))
    return combine(Predicate::Kind::all, {});
  if (predicate.kind == Predicate::Kind::string) return arena.make<StringSet>(predicate.language);
  if (predicate.kind == Predicate::Kind::values) {
    std::vector<std::string_view> texts = texts_of(predicate.values, json::Kind::string);
    sort_distinct(texts);
    const std::span<Exception> members = arena.array<Exception>(texts.size());
    for (std::size_t i = 0; i < texts.size(); ++i) members[i] = {texts[i], true};
    return arena.make<StringSet>(workspace_.expressions.nothing(), members);
  }
  const Nested nested;
  std::vector<const StringSet*> parts;
  for (const Predicate* part : predicate.parts) {
    const bool matters =
        shapes_.may_hold({part, predicate.kind != Predicate::Kind::all}, json::Kind::string);
    if (matters) parts.push_back(strings({part}));
  }
  return combine(predicate.kind, parts);
}

// The connective applies to the languages. Then each string that is an exception in any part is
// judged singly, and stays an exception if the new language is wrong about it.
const StringSet* Scalars::combine(Predicate::Kind kind, std::span<const StringSet* const> parts) {
  if (parts.size() == 1 && kind != Predicate::Kind::negation) return parts.front();
  regular::Store& store = workspace_.expressions;
  std::vector<const regular::Expr*> languages;
  MeteredVector<Exception> exceptions;
  std::vector<std::size_t> ends = {0};
  for (const StringSet* part : parts) {
    languages.push_back(part->language);
    spend(part->exceptions.size() / 2);
    exceptions.insert(exceptions.end(), part->exceptions.begin(), part->exceptions.end());
    if (!part->exceptions.empty()) ends.push_back(exceptions.size());
  }
  const regular::Expr* language = Languages(store).apply(kind, languages);
  std::erase(languages, store.nothing());
  merge_runs(exceptions, ends);

  std::vector<Exception> kept;
  for (std::size_t i = 0; i < exceptions.size();) {
    spend(1 + languages.size());
    const std::string_view text = exceptions[i].text;
    std::ptrdiff_t holding = std::ranges::count_if(languages, [&](const regular::Expr* part) {
      return part == store.anything() || store.matches(part, text);
    });
    const bool in_language = connect(kind, holding, std::ssize(parts));
    for (; i < exceptions.size() && exceptions[i].text == text; ++i) {
      holding += exceptions[i].is_member ? 1 : -1;
    }
    if (connect(kind, holding, std::ssize(parts)) != in_language) {
      kept.push_back({text, !in_language});
    }
  }
  return workspace_.arena.make<StringSet>(language, workspace_.arena.copy(kept));
}

const number::Set* Scalars::numbers(Shape& shape) {
  if (shape.numbers == nullptr) {
    number::Store& store = workspace_.numbers;
    if (!shape.may_be(json::Kind::number)) return store.nothing();
    const number::Set* set = store.anything();
    for (const Shape* part = &shape; part->before != nullptr; part = part->before) {
      set = store.both(set, numbers(part->last));
    }
    shape.numbers = set;
  }
  return shape.numbers;
}

const number::Set* Scalars::numbers(Assertion assertion) {
  const number::Set*& known = shapes_.facts(assertion.predicate).numbers;
  if (known == nullptr) known = numbers_of(*assertion.predicate);
  return assertion.holds ? known : workspace_.numbers.complement(known);
}

const number::Set* Scalars::numbers_of(const Predicate& predicate) {
  number::Store& store = workspace_.numbers;
  if (!shapes_.may_hold({&predicate, true}, json::Kind::number)) return store.nothing();
  if (!shapes_.may_hold({&predicate, false}, json::Kind::number)) return store.anything();
  if (predicate.kind == Predicate::Kind::number) return predicate.numbers;
  if (predicate.kind == Predicate::Kind::values)
    return store.values(texts_of(predicate.values, json::Kind::number));
  const Nested nested;
  std::vector<const number::Set*> parts;
  for (const Predicate* part : predicate.parts) {
    const bool matters =
        shapes_.may_hold({part, predicate.kind != Predicate::Kind::all}, json::Kind::number);
    if (matters) parts.push_back(numbers({part}));
  }
  return NumberSets(store).apply(predicate.kind, parts);
}

std::uint64_t Scalars::count_unlisted(const StringSet& strings, std::uint64_t cap) {
  regular::Store& store = workspace_.expressions;
  if (strings.language == store.nothing()) return 0;
  if (strings.language == store.anything()) return cap;
  const auto excluded = static_cast<std::uint64_t>(
      std::ranges::count(strings.exceptions, false, &Exception::is_member));
  if (cap + excluded == 1) return store.is_empty(strings.language) ? 0 : 1;
  return std::max(store.count(strings.language, cap + excluded), excluded) - excluded;
}

std::uint64_t Scalars::count(Shape& shape, std::uint64_t cap) {
  auto total = static_cast<std::uint64_t>(std::popcount<Sorts>(shape.sorts & kConstantSorts));
  if (total < cap && shape.may_be(json::Kind::string)) {
    const StringSet& set = strings(shape);
    total +=
        static_cast<std::uint64_t>(std::ranges::count(set.exceptions, true, &Exception::is_member));
    if (total < cap) total += count_unlisted(set, cap);
  }
  if (total < cap && shape.may_be(json::Kind::number)) {
    number::Store& store = workspace_.numbers;
    const number::Set* set = numbers(shape);
    if (store.start(set) != nullptr) total += cap == 1 ? 1 : store.count(set, cap);
  }
  return std::min(total, cap);
}

bool Scalars::list(Shape& shape, std::vector<std::string_view>& literals) {
  if (shape.may_be(json::Kind::null)) literals.emplace_back("null");
  if (shape.may_be(json::Kind::boolean)) literals.emplace_back("false");
  if ((shape.sorts & kTrueSort) != 0) literals.emplace_back("true");
  bool complete = !shape.may_be(json::Kind::array) && !shape.may_be(json::Kind::object);
  if (shape.may_be(json::Kind::string)) {
    const StringSet& set = strings(shape);
    for (const Exception& exception : set.exceptions) {
      if (exception.is_member) literals.push_back(spell(workspace_.arena, exception.text));
    }
    complete &= set.language == workspace_.expressions.nothing();
  }
  if (shape.may_be(json::Kind::number)) {
    const auto listed = workspace_.numbers.listed_spellings(numbers(shape));
    if (listed) literals.insert(literals.end(), listed->begin(), listed->end());
    complete &= listed.has_value();
  }
  return complete;
}

}  // namespace guideway::schema
