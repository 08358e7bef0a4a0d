#include "frontend/schema/states/distinct_number.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "frontend/schema/states/interned_state.h"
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
  std::array<const ValueList*, kDigits.size()> next = {};
  const ValueList* ending = nullptr;
};

constexpr ByDigit kNoNumbers;

// With `reads_doubles`, a number also goes wherever another could read as the same double.
ByDigit add_by_digit(WrittenValues& written, ByDigit groups, const Datum* value,
                     std::string_view digits, bool reads_doubles) {
  Arena scratch;
  const number::Decimal exact = number::parse_decimal(value->text, scratch);
  // Few digits tell such doubles apart, so spellings of one may differ from the start.
  const bool is_subnormal =
      reads_doubles && exact.magnitude <= std::numeric_limits<double>::min_exponent10;
  std::array<bool, kDigits.size()> goes_on = {};
  goes_on.fill(is_subnormal);
  const auto agrees = [&](std::string_view own) {
    const auto digit = [&](std::size_t i) { return i < own.size() ? own[i] : '0'; };
    for (std::size_t i = 0; i < digits.size(); ++i) {
      if (digit(i) != digits[i]) return false;
    }
    return goes_on[digit(digits.size()) - '0'] = true;
  };
  if ((agrees(exact.digits) && exact.digits.size() <= digits.size()) || is_subnormal) {
    groups.ending = written.add(groups.ending, value);
  }
  if (reads_doubles && !exact.is_zero()) {
    const double near = std::abs(number::to_double(exact));
    for (const double towards : {0.0, near, std::numeric_limits<double>::max()}) {
      agrees(number::from_double(std::nextafter(near, towards), scratch).digits);
    }
  }
  for (std::size_t i = 0; i < goes_on.size(); ++i) {
    if (goes_on[i]) groups.next[i] = written.add(groups.next[i], value);
  }
  return groups;
}

}  // namespace

struct NumberMemos {
  explicit NumberMemos(Arena& arena) : by_sign(arena), by_digit(arena) {}

  const grammar::LiteralTrie* alphabet = nullptr;  // Each byte of a number as a literal.
  WrittenValues::FoldMemo<bool, const ValueList*> by_sign;
  // By the significant digits so far, and whether only plain integers are allowed.
  WrittenValues::FoldMemo<std::pair<const Datum*, bool>, const ByDigit*> by_digit;
};

struct NumberKey {
  const terminal::DfaState* terminal;  // For the rest of the number, if nothing were excluded.
  const ValueList* matches = nullptr;  // The excluded numbers that it could still be.
  // These matter only while there are matches.
  const number::Set* set = nullptr;
  bool only_plain = false;
  std::string_view text = {};

  bool operator==(const NumberKey&) const = default;
  std::uint64_t hash() const { return hash_of(terminal, matches, text); }
  void keep(Arena& arena) { text = arena.copy_text(text); }
};

// Reads a number a byte at a time for as long as it could be an excluded one, and the rest as a
// terminal. Excluding one more changes only the states along its digits.
class DistinctNumber final : public InternedState<DistinctNumber, NumberKey> {
 public:
  DistinctNumber(Context& context, const NumberKey& key) : InternedState(context, key) {}

  // Null if every number that goes on from there is excluded.
  static DistinctNumber* live_at(Context& context, NumberKey key) {
    if (key.matches == nullptr) return at(context, {key.terminal});
    DistinctNumber* state = at(context, key);
    if (!state->successor_) state->successor_ = state->find_successor();
    return *state->successor_;
  }

  // The rest is a rule of its own, so that what is planned for it is kept.
  RuleState* after_literal(std::uint32_t literal) override {
    DistinctNumber* next = after(number::kAlphabet[literal]);
    if (next->caller_ == nullptr) {
      next->caller_ = context_.workspace.state({Edge::call(next, context_.end)});
    }
    return next->caller_;
  }

 private:
  Body expand() override {
    if (key_.matches == nullptr) {
      return context_.body(std::array{read(key_.terminal, context_.end)});
    }
    grammar::BitTree* open = grammar::BitTree::empty(context_.arena, number::kAlphabet.size());
    for (std::uint32_t i = 0; i < number::kAlphabet.size(); ++i) {
      open->assign(context_.arena, i, after(number::kAlphabet[i]) != nullptr);
    }
    Edge edge = read(alphabet(), this);
    edge.enabled = open;
    Body result = context_.body(std::span(&edge, open->size() > 0 ? 1 : 0));
    result.accepting = may_end();
    return result;
  }

  template <typename Language>
  static Edge read(const Language* language, RuleState* next) {
    Edge edge = Context::read(language, next);
    edge.exact = true;
    return edge;
  }

  const grammar::LiteralTrie* alphabet() {
    if (context_.number_memos->alphabet == nullptr) {
      std::vector<std::string_view> bytes(number::kAlphabet.size());
      for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = number::kAlphabet.substr(i, 1);
      context_.number_memos->alphabet = context_.trie(bytes);
    }
    return context_.number_memos->alphabet;
  }

  DistinctNumber* find_successor() {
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
    const std::string_view text = key_.text;
    const std::size_t digits = significant_digits(text).size();
    if (key_.only_plain) return digits > kMostPlainDigits;
    if (digits > std::numeric_limits<double>::digits10 || (digits == 0 && in_exponent()))
      return true;
    const auto takes = [&](char byte) { return next_terminal(byte) != nullptr; };
    return key_.matches->size <= kFew && text != "0" && text != "-0" &&
           !std::ranges::all_of(kDigits, takes);
  }

  DistinctNumber* as_exact_set() {
    std::vector<std::string_view> texts;
    for (const ValueList* list = key_.matches; list != nullptr; list = list->before) {
      texts.push_back(list->last->text);
    }
    number::Store& numbers = context_.workspace.numbers;
    terminal::Store& terminals = context_.workspace.terminals;
    const number::Set* set = numbers.both(key_.set, numbers.complement(numbers.values(texts)));
    const terminal::DfaState* rest = terminals.after(terminals.number(set), key_.text);
    return rest != nullptr ? at(context_, {rest}) : nullptr;
  }

  DistinctNumber* after(char byte) {
    spend();
    NumberKey next = key_;
    next.terminal = next_terminal(byte);
    if (next.terminal == nullptr) return nullptr;
    const std::string text = std::string(key_.text) + byte;
    next.text = text;
    if (key_.text.empty()) next.matches = by_sign(byte == '-');
    if (byte == 'e' || byte == 'E') {
      next.matches = by_digit().ending;
    } else if (byte >= '0' && !in_exponent() && text.find_first_of("123456789") != text.npos) {
      next.matches = by_digit().next[byte - '0'];
    }
    return live_at(context_, next);
  }

  bool may_end() {
    if (!key_.terminal->accepting()) return false;
    const ValueList* list = in_exponent() ? key_.matches : by_digit().ending;
    const Datum* value = list != nullptr ? context_.written.read(key_.text).usual : nullptr;
    for (; list != nullptr && list->last != value; list = list->before) spend();
    return list == nullptr;
  }

  // Zero has both.
  const ValueList* by_sign(bool negative) {
    const auto step = [&](const ValueList* kept, const ValueList& list) {
      const bool has_sign = list.last->text == "0" || list.last->text.starts_with('-') == negative;
      return has_sign ? context_.written.add(kept, list.last) : kept;
    };
    return WrittenValues::fold(
        context_.number_memos->by_sign, key_.matches, negative,
        []() -> const ValueList* { return nullptr; }, step);
  }

  const ByDigit& by_digit() {
    if (by_digit_ != nullptr) return *by_digit_;
    WrittenValues& written = context_.written;
    const Datum* digits = written.scalar(json::Kind::number, significant_digits(key_.text));
    by_digit_ = WrittenValues::fold(
        context_.number_memos->by_digit, key_.text.empty() ? by_sign(false) : key_.matches,
        {digits, key_.only_plain}, [] { return &kNoNumbers; },
        [&](const ByDigit* before, const ValueList& list) -> const ByDigit* {
          return context_.arena.make<ByDigit>(
              add_by_digit(written, *before, list.last, digits->text, !key_.only_plain));
        });
    return *by_digit_;
  }

  bool in_exponent() const { return key_.text.find_first_of("eE") != std::string_view::npos; }
  const terminal::DfaState* next_terminal(char byte) const {
    return context_.workspace.terminals.next(key_.terminal, byte);
  }

  std::optional<DistinctNumber*> successor_;  // This, a state that reads the same, or null if dead.
  const ByDigit* by_digit_ = nullptr;
  RuleState* caller_ = nullptr;
};

grammar::RuleState* distinct_number(Context& context, const number::Set* set,
                                    const ValueList* excluded) {
  if (context.number_memos == nullptr) {
    context.number_memos = context.arena.make<NumberMemos>(context.arena);
  }
  number::Store& numbers = context.workspace.numbers;
  const bool only_plain = numbers.both(set, numbers.integers()) == set;
  return DistinctNumber::live_at(
      context, {context.workspace.terminals.number(set), excluded, set, only_plain});
}

}  // namespace guideway::schema
