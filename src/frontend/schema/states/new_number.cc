#include "frontend/schema/states/new_number.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "frontend/schema/states/place_state.h"
#include "number/decimal.h"

namespace guideway::schema {
namespace {

using grammar::Edge;

constexpr std::string_view kDigits = "0123456789";

// From the first that is not zero up to any exponent.
std::string significant_digits(std::string_view text) {
  std::string digits;
  for (const char byte : text.substr(0, text.find_first_of("eE"))) {
    if (byte > '0' || (byte == '0' && !digits.empty())) digits += byte;
  }
  return digits;
}

// Numbers that may start with some significant digits, by how they go on.
struct ByDigit {
  std::array<const Values*, kDigits.size()> next = {};
  const Values* ending = nullptr;
};

constexpr ByDigit kNoNumbers;

// With `reads_doubles`, a number also goes wherever another could read as the same double.
ByDigit add_by_digit(History& history, ByDigit groups, const Datum* value, std::string_view digits,
                     bool reads_doubles) {
  Arena scratch;
  const number::Decimal exact = number::parse_decimal(value->text, scratch);
  // Few digits tell such doubles apart, so spellings of one may differ from the start.
  const bool is_subnormal =
      reads_doubles && exact.magnitude <= std::numeric_limits<double>::min_exponent10;
  std::array<bool, kDigits.size()> goes_on = {};
  goes_on.fill(is_subnormal);
  const auto matches = [&](std::string_view own) {
    const auto digit = [&](std::size_t i) { return i < own.size() ? own[i] : '0'; };
    for (std::size_t i = 0; i < digits.size(); ++i) {
      if (digit(i) != digits[i]) return false;
    }
    return goes_on[digit(digits.size()) - '0'] = true;
  };
  if ((matches(exact.digits) && exact.digits.size() <= digits.size()) || is_subnormal) {
    groups.ending = history.add(groups.ending, value);
  }
  if (reads_doubles && !exact.is_zero()) {
    const double near = std::abs(number::to_double(exact));
    for (const double towards : {0.0, near, std::numeric_limits<double>::max()}) {
      matches(number::from_double(std::nextafter(near, towards), scratch).digits);
    }
  }
  for (std::size_t i = 0; i < goes_on.size(); ++i) {
    if (goes_on[i]) groups.next[i] = history.add(groups.next[i], value);
  }
  return groups;
}

}  // namespace

struct NumberPlace {
  const terminal::DfaState* terminal;  // For the rest of the number, if nothing were barred.
  const Values* rivals = nullptr;      // The barred numbers that it could still be.
  // These matter only while there are rivals.
  const number::Set* set = nullptr;
  bool only_plain = false;
  std::string_view text = {};

  bool operator==(const NumberPlace&) const = default;
  std::uint64_t hash() const { return hash_of(terminal, rivals, text); }
  void keep(Arena& arena) { text = arena.copy_text(text); }
};

// Reads a number a byte at a time for as long as it could be a barred one, and the rest as a
// terminal. Barring one more changes only the states along its digits.
class NewNumber final : public PlaceState<NewNumber, NumberPlace> {
 public:
  NewNumber(Context& context, const NumberPlace& place) : PlaceState(context, place) {}

  // Null if every number that goes on from there is barred.
  static NewNumber* live_at(Context& context, NumberPlace place) {
    if (place.rivals == nullptr) return at(context, {place.terminal});
    NewNumber* state = at(context, place);
    if (!state->successor_) state->successor_ = state->find_successor();
    return *state->successor_;
  }

  // The rest is a rule of its own, so that what is planned for it is kept.
  RuleState* after_literal(std::uint32_t word) override {
    NewNumber* next = after(number::kAlphabet[word]);
    if (next->caller_ == nullptr) {
      next->caller_ = context_.workspace.state({Edge::call(next, context_.end)});
    }
    return next->caller_;
  }

 private:
  Body expand() override {
    if (place_.rivals == nullptr) {
      return context_.body(std::array{Context::read(place_.terminal, context_.end)});
    }
    grammar::BitTree* open = grammar::BitTree::empty(context_.arena, number::kAlphabet.size());
    for (std::uint32_t i = 0; i < number::kAlphabet.size(); ++i) {
      open->assign(context_.arena, i, after(number::kAlphabet[i]) != nullptr);
    }
    Edge edge = Context::read(alphabet(), this);
    edge.enabled = open;
    Body result = context_.body(std::span(&edge, open->size() > 0 ? 1 : 0));
    result.accepting = may_end();
    return result;
  }

  const grammar::LiteralTrie* alphabet() {
    if (context_.number_bytes == nullptr) {
      std::vector<std::string_view> bytes(number::kAlphabet.size());
      for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = number::kAlphabet.substr(i, 1);
      context_.number_bytes = context_.trie(bytes);
    }
    return context_.number_bytes;
  }

  NewNumber* find_successor() {
    if (needs_exact_set()) return as_exact_set();
    const Nested nested;
    const auto leads_on = [&](char byte) { return after(byte) != nullptr; };
    const bool is_live = may_end() || std::ranges::any_of(kDigits, leads_on) ||
                         std::ranges::any_of(number::kAlphabet, leads_on);
    return is_live ? this : nullptr;
  }

  // Where many spellings are one value, to try them all would take too long.
  bool needs_exact_set() const {
    constexpr std::size_t kFew = 8;
    constexpr std::size_t kMostPlainDigits = 48;
    const std::string_view text = place_.text;
    const std::size_t digits = significant_digits(text).size();
    if (place_.only_plain) return digits > kMostPlainDigits;
    if (digits > std::numeric_limits<double>::digits10 || (digits == 0 && in_exponent()))
      return true;
    const auto takes = [&](char byte) { return next_terminal(byte) != nullptr; };
    return place_.rivals->size <= kFew && text != "0" && text != "-0" &&
           !std::ranges::all_of(kDigits, takes);
  }

  NewNumber* as_exact_set() {
    std::vector<std::string_view> texts;
    for (const Values* list = place_.rivals; list != nullptr; list = list->before) {
      texts.push_back(list->last->text);
    }
    number::Store& numbers = context_.workspace.numbers;
    terminal::Store& terminals = context_.workspace.terminals;
    const number::Set* set = numbers.both(place_.set, numbers.complement(numbers.values(texts)));
    const terminal::DfaState* rest = terminals.after(terminals.number(set), place_.text);
    return rest != nullptr ? at(context_, {rest}) : nullptr;
  }

  NewNumber* after(char byte) {
    spend();
    NumberPlace next = place_;
    next.terminal = next_terminal(byte);
    if (next.terminal == nullptr) return nullptr;
    const std::string text = std::string(place_.text) + byte;
    next.text = text;
    if (place_.text.empty()) next.rivals = by_sign(byte == '-');
    if (byte == 'e' || byte == 'E') {
      next.rivals = by_digit().ending;
    } else if (byte >= '0' && !in_exponent() && text.find_first_of("123456789") != text.npos) {
      next.rivals = by_digit().next[byte - '0'];
    }
    return live_at(context_, next);
  }

  bool may_end() {
    if (!place_.terminal->accepting()) return false;
    const Values* list = in_exponent() ? place_.rivals : by_digit().ending;
    const Datum* value = list != nullptr ? context_.history.read(place_.text).usual : nullptr;
    for (; list != nullptr && list->last != value; list = list->before) spend();
    return list == nullptr;
  }

  // Zero has both.
  const Values* by_sign(bool negative) {
    const auto step = [&](const Values* kept, const Values& list) {
      const bool has_sign = list.last->text == "0" || list.last->text.starts_with('-') == negative;
      return has_sign ? context_.history.add(kept, list.last) : kept;
    };
    return context_.history.fold(
        place_.rivals, {History::Question::Kind::by_sign, nullptr, nullptr, negative},
        []() -> const Values* { return nullptr; }, step);
  }

  const ByDigit& by_digit() {
    if (by_digit_ != nullptr) return *by_digit_;
    History& history = context_.history;
    const Datum* digits = history.scalar(json::Kind::number, significant_digits(place_.text));
    by_digit_ = history.fold(
        place_.text.empty() ? by_sign(false) : place_.rivals,
        {History::Question::Kind::by_digit, digits, nullptr, place_.only_plain},
        [] { return &kNoNumbers; },
        [&](const ByDigit* before, const Values& list) -> const ByDigit* {
          return context_.arena.make<ByDigit>(
              add_by_digit(history, *before, list.last, digits->text, !place_.only_plain));
        });
    return *by_digit_;
  }

  bool in_exponent() const { return place_.text.find_first_of("eE") != std::string_view::npos; }
  const terminal::DfaState* next_terminal(char byte) const {
    return context_.workspace.terminals.next(place_.terminal, byte);
  }

  std::optional<NewNumber*> successor_;  // This, a state that reads the same, or null if dead.
  const ByDigit* by_digit_ = nullptr;
  RuleState* caller_ = nullptr;
};

grammar::RuleState* new_number(Context& context, const number::Set* set, const Values* barred) {
  number::Store& numbers = context.workspace.numbers;
  const bool only_plain = numbers.both(set, numbers.integers()) == set;
  return NewNumber::live_at(context,
                            {context.workspace.terminals.number(set), barred, set, only_plain});
}

}  // namespace guideway::schema
