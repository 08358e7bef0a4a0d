#include "frontend/schema/reader/validation_keywords.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "frontend/regex/regex.h"
#include "frontend/schema/formats.h"
#include "frontend/schema/reader/loose_spellings.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::schema::reader {
namespace {

using K = Keyword;
using Kind = Predicate::Kind;

constexpr Types kNumberBit = type_bit(json::Kind::number);
constexpr Types kIntegerBit = kAllTypes + 1;

// Zero if there is no such type.
Types find_type(std::string_view name) {
  static constexpr std::pair<std::string_view, Types> kTypes[] = {
      {"string", type_bit(json::Kind::string)},
      {"object", type_bit(json::Kind::object)},
      {"integer", kIntegerBit},
      {"array", type_bit(json::Kind::array)},
      {"number", kNumberBit},
      {"boolean", type_bit(json::Kind::boolean)},
      {"null", type_bit(json::Kind::null)}};
  for (const auto& [known, types] : kTypes) {
    if (known == name) return types;
  }
  return 0;
}

// A whole number that is not negative, however it is spelled. All counts that no output could reach
// are read as the same one.
std::optional<std::uint64_t> parse_count(const json::Value& value) {
  constexpr double kUnreachable = 0x1p53;
  if (value.kind != json::Kind::number) return std::nullopt;
  std::string_view text = value.text();
  double count = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), count).ec != std::errc()) {
    if (text.find('-') != std::string_view::npos) return std::nullopt;
    count = kUnreachable;
  }
  if (count < 0 || count != std::floor(count)) return std::nullopt;
  return static_cast<std::uint64_t>(std::min(count, kUnreachable));
}

const regular::Expr* lengths(regular::Store& expressions, std::uint64_t min, std::uint64_t max) {
  if (min > max) return expressions.nothing();
  constexpr std::uint64_t kUnbounded = regular::kUnbounded;
  return expressions.repeat(expressions.any_char(),
                            static_cast<std::uint32_t>(std::min(min, kUnbounded - 1)),
                            static_cast<std::uint32_t>(std::min(max, kUnbounded)));
}

const json::Value* first_of(const Keywords& keywords, KeywordSet group) {
  for (Keyword keyword : keywords.in_order()) {
    if (keywords.has(set_of(keyword) & group)) return keywords[keyword];
  }
  return nullptr;
}

}  // namespace

void ValidationKeywords::read_scalars(const Keywords& keywords) {
  bool integer = keywords[K::type] != nullptr && read_type(*keywords[K::type]);
  if (integer || keywords.has(range_of(K::minimum, K::multiple_of))) read_number(keywords, integer);
  if (keywords.has(range_of(K::min_length, K::format))) read_string(keywords);
}

void ValidationKeywords::read_sizes(const Keywords& keywords) {
  read_counts(keywords, K::min_properties, K::max_properties, Kind::member_count);
  read_counts(keywords, K::min_items, K::max_items, Kind::item_count);
}

const Predicate* ValidationKeywords::shared_conjunction(PredicateList parts) {
  if (parts.size() != 2 || parts[1] != integers_ || parts[0]->types != kNumberBit) return nullptr;
  if (bare_integer_ == nullptr) bare_integer_ = factory_.all(parts, nullptr);
  return bare_integer_;
}

// Returns whether numbers must be integers.
bool ValidationKeywords::read_type(const json::Value& value) {
  Types types = 0;
  for (const json::Value& name :
       value.kind == json::Kind::array ? value.items() : std::span(&value, 1)) {
    spend();
    context_.require(name.kind == json::Kind::string, K::type, name,
                     "a type's name or an array of them");
    Types named = find_type(name.text());
    if (named == 0) {
      std::string message = quote(name.text()) + " is no type";
      if (!context_.options.lenient) context_.diagnostics.fail(ErrorCode::syntax, name, message);
      context_.add(context_.unenforceable(name, std::move(message)));
      return false;
    }
    types |= named;
  }
  bool integer = (types & (kIntegerBit | kNumberBit)) == kIntegerBit;
  context_.add(factory_.types((types & kAllTypes) | (integer ? kNumberBit : 0)));
  return integer;
}

void ValidationKeywords::read_values(Keyword keyword, const json::Value& value) {
  bool is_list = keyword == K::enumeration;
  context_.require(!is_list || value.kind == json::Kind::array, keyword, value, "an array");
  context_.add({.kind = Kind::values,
                .values = is_list ? value.items() : std::span(&value, 1),
                .source = &value});
}

void ValidationKeywords::read_number(const Keywords& keywords, bool integer) {
  const number::Set* set = integer ? numbers_.integers() : nullptr;
  const json::Value* source = first_of(keywords, range_of(K::minimum, K::multiple_of));
  if (source == nullptr) {
    if (integers_ == nullptr) integers_ = factory_.make({.kind = Kind::number, .numbers = set});
    return context_.add(integers_);
  }
  for (Keyword keyword : {K::minimum, K::maximum, K::exclusive_minimum, K::exclusive_maximum}) {
    if (const number::Set* more = number_set(keywords, keyword)) {
      set = set != nullptr ? numbers_.both(set, more) : more;
    }
  }
  if (const number::Set* multiples = number_set(keywords, K::multiple_of)) {
    const number::Set* bounds = set != nullptr ? set : numbers_.anything();
    Predicate* predicate = factory_.make(
        {.kind = Kind::number, .numbers = numbers_.both(bounds, multiples), .source = source});
    steps_.push_back({predicate, keywords[K::multiple_of], bounds});
    context_.add(predicate);
  } else if (set != nullptr) {
    context_.add({.kind = Kind::number, .numbers = set, .source = source});
  }
}

void ValidationKeywords::leave_out_excess_steps(const Predicate& root) {
  for (const StepPredicate& excess : find_excess_steps(root, steps_)) {
    const std::array<const Predicate*, 2> parts = {
        factory_.make(
            {.kind = Kind::number, .numbers = excess.bounds, .source = excess.predicate->source}),
        context_.unenforceable(
            *excess.step,
            "the least common multiple of the multipleOf values that may apply to one "
            "number has more than 19 significant digits")};
    *excess.predicate = {.parts = context_.arena.copy(parts), .source = excess.predicate->source};
  }
}

// Null if the keyword is absent, or a lenient read leaves it out.
const number::Set* ValidationKeywords::number_set(const Keywords& keywords, Keyword keyword) {
  const json::Value* value = keywords[keyword];
  if (value == nullptr) return nullptr;
  bool exclusive = keyword == K::exclusive_minimum || keyword == K::exclusive_maximum;
  context_.require(value->kind == json::Kind::number, keyword, *value, "a number");
  bool lower = keyword == K::minimum || keyword == K::exclusive_minimum;
  try {
    if (keyword == K::multiple_of) return numbers_.multiples_of(value->text());
    return lower ? numbers_.at_least(value->text(), exclusive)
                 : numbers_.at_most(value->text(), exclusive);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::unsupported) {
      context_.diagnostics.fail(error.code(), *value, error.message());
    }
    context_.add(context_.unenforceable(*value, error.message()));
    return nullptr;
  }
}

void ValidationKeywords::read_string(const Keywords& keywords) {
  const regular::Expr* anything = expressions_.anything();
  const regular::Expr* exact = anything;
  if (keywords.has(set_of(K::min_length, K::max_length))) {
    std::uint64_t min = count(keywords, K::min_length, 0);
    exact = lengths(expressions_, min, count(keywords, K::max_length, kNoLimit));
  }
  if (const json::Value* text = keywords[K::pattern]) {
    context_.require(text->kind == json::Kind::string, K::pattern, *text, "a string");
    if (const regular::Expr* matches = pattern(text->text(), *text)) {
      exact = expressions_.both(exact, matches);
    } else {
      // A lenient read knows only that the pattern has nothing against other types.
      context_.add(factory_.either(factory_.types(kAllTypes & ~type_bit(json::Kind::string)),
                                   context_.approximations.unknown(), text));
    }
  }
  const json::Value* name = context_.options.assert_formats ? keywords[K::format] : nullptr;
  const regular::Expr* formatted = name != nullptr ? format(*name) : nullptr;
  if (formatted == nullptr && exact == anything) return;
  const Predicate* predicate =
      factory_.make({.kind = Kind::string,
                     .language = formatted != nullptr ? expressions_.both(exact, formatted) : exact,
                     .source = first_of(keywords, range_of(K::min_length, K::format))});
  if (formatted != nullptr) context_.approximations.add_format(predicate, exact, name->text());
  context_.add(predicate);
}

const regular::Expr* ValidationKeywords::pattern(std::string_view text, const json::Value& where) {
  try {
    return regex::search(expressions_, text);
  } catch (const Error& error) {
    std::string message = "in the pattern " + quote(text) + ": " + error.message();
    if (error.code() != ErrorCode::unsupported)
      context_.diagnostics.fail(error.code(), where, message);
    context_.diagnostics.refuse(where, message);
    return nullptr;
  }
}

// Null if the format is unknown, and so only an annotation.
const regular::Expr* ValidationKeywords::format(const json::Value& value) {
  if (value.kind != json::Kind::string) {
    context_.diagnostics.note(value, "a format that is not a string is only an annotation");
    return nullptr;
  }
  const regular::Expr* language = format_language(expressions_, value.text());
  if (language == nullptr) {
    context_.diagnostics.note(value,
                              "the format " + quote(value.text()) + " is only an annotation");
  }
  return language;
}

std::uint64_t ValidationKeywords::count(const Keywords& keywords, Keyword keyword,
                                        std::uint64_t if_absent) {
  const json::Value* value = keywords[keyword];
  if (value == nullptr) return if_absent;
  std::optional<std::uint64_t> parsed = parse_count(*value);
  context_.require(parsed.has_value(), keyword, *value, "a whole number, 0 or more");
  return parsed.value_or(if_absent);
}

void ValidationKeywords::read_counts(const Keywords& keywords, Keyword min, Keyword max,
                                     Kind kind) {
  if (!keywords.has(set_of(min, max))) return;
  Predicate predicate{.kind = kind,
                      .min = count(keywords, min, 0),
                      .max = count(keywords, max, kNoLimit),
                      .source = first_of(keywords, set_of(min, max))};
  context_.sets.needs_items |= kind == Kind::item_count && predicate.min > 1;
  if (predicate.min > 0 || predicate.max != kNoLimit) context_.add(predicate);
}

void ValidationKeywords::read_required(const json::Value& value) {
  if (value.kind == json::Kind::boolean) return;  // Draft 3's, which read_properties() enforces.
  std::span<const std::string_view> keys = names(K::required, value);
  if (!keys.empty())
    context_.add({.kind = Kind::required, .written = true, .names = keys, .source = &value});
}

std::span<const std::string_view> ValidationKeywords::names(Keyword keyword,
                                                            const json::Value& value) {
  std::span<const json::Value> items = loose_list(value);
  spend(items.size());
  std::span<std::string_view> keys = context_.arena.array<std::string_view>(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (items[i].kind != json::Kind::string) {
      context_.diagnostics.fail(ErrorCode::syntax, items[i],
                                std::string(name_of(keyword)) + " must list names as strings");
    }
    keys[i] = items[i].text();
  }
  return keys;
}

void ValidationKeywords::read_unique(const json::Value& value) {
  context_.require(value.kind == json::Kind::boolean, K::unique_items, value, "a boolean");
  if (!value.boolean) return;
  context_.sets.has_sets = true;
  const std::uint64_t number = unique_count_++;
  if (std::ranges::count(context_.sets.uncountable, number) == 0) {
    return context_.add({.kind = Kind::unique, .min = number, .source = &value});
  }
  context_.add(context_.unenforceable(
      value, "cannot tell whether there are enough distinct items for uniqueItems"));
}

}  // namespace guideway::schema::reader
