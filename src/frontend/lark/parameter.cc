#include "frontend/lark/parameter.h"

#include <bit>
#include <charconv>
#include <string_view>

#include "support/text.h"
#include "support/work.h"

namespace guideway::lark {
namespace {

constexpr std::uint64_t kParameterBits = 64;

// Each read skips the blanks before it.
class ParameterReader {
 public:
  ParameterReader(frontend::Scanner& in, Arena& arena) : in_(in), arena_(arena) {}

  Argument argument() {
    in_.skip_blanks();
    if (frontend::is_digit(in_.peek())) return {.kept = 0, .added = number()};
    const std::size_t start = in_.offset();
    const std::string_view name = word();
    Argument result;
    if (name == "_") return result;
    expect("(");
    if (name == "set_bit") {
      result.added = std::uint64_t{1} << bit().shift;
    } else if (name == "clear_bit") {
      result.kept = ~(std::uint64_t{1} << bit().shift);
    } else if (name == "bit_or") {
      result.added = number();
    } else if (name == "bit_and") {
      result.kept = number();
    } else if (name == "incr" || name == "decr") {
      result.step = name == "incr" ? Argument::Step::up : Argument::Step::down;
      result.field = field();
    } else {
      in_.fail(start, "there is no function " + quote(name) + " of a parameter");
    }
    expect(")");
    return result;
  }

  const Condition* condition() {
    const Nested nested;
    spend();
    in_.skip_blanks();
    const std::size_t start = in_.offset();
    const std::string_view name = word();
    Condition* result = arena_.make<Condition>();
    if (name == "true" && in_.peek() != '(') return result;
    expect("(");
    if (name == "and" || name == "or" || name == "not") {
      result->kind = name == "not"   ? Condition::Kind::negation
                     : name == "and" ? Condition::Kind::both
                                     : Condition::Kind::either;
      result->left = condition();
      if (name != "not") {
        expect(",");
        result->right = condition();
      }
    } else if (name != "true" && !read_comparison(name, *result)) {
      in_.fail(start, "there is no condition " + quote(name));
    }
    expect(")");
    return result;
  }

 private:
  bool read_comparison(std::string_view name, Condition& result) {
    result.kind = Condition::Kind::value;
    if (name == "bit_set" || name == "bit_clear" || name == "is_ones" || name == "is_zeros") {
      result.field = name.starts_with("bit") ? bit() : field();
      result.operand = name == "bit_set" || name == "is_ones" ? result.field.ones : 0;
      result.if_equal = true;
      return true;
    }
    if (constexpr std::string_view kCount = "bit_count_"; name.starts_with(kCount)) {
      result.kind = Condition::Kind::bit_count;
      name.remove_prefix(kCount.size());
    }
    result.if_less = name == "lt" || name == "le" || name == "ne";
    result.if_equal = name == "eq" || name == "le" || name == "ge";
    result.if_greater = name == "gt" || name == "ge" || name == "ne";
    if (!result.if_less && !result.if_equal && !result.if_greater) return false;
    result.field = field();
    expect(",");
    result.operand = number();
    return true;
  }

  void expect(std::string_view text) {
    in_.skip_blanks();
    in_.expect(text);
  }

  std::string_view word() {
    const std::size_t start = in_.offset();
    while (frontend::is_letter(in_.peek()) || in_.peek() == '_') in_.advance();
    if (in_.offset() == start) in_.fail_expecting("a number, \"_\" or a function");
    return in_.since(start);
  }

  std::uint64_t number(std::uint64_t most = ~std::uint64_t{0}) {
    in_.skip_blanks();
    const std::size_t start = in_.offset();
    const int base = in_.take("0x") || in_.take("0X") ? 16 : 10;
    const std::string_view rest = in_.rest();
    std::uint64_t value = 0;
    const auto [end, fault] = std::from_chars(rest.data(), rest.data() + rest.size(), value, base);
    if (end == rest.data()) in_.fail_expecting("a number");
    in_.advance(static_cast<std::size_t>(end - rest.data()));
    if (fault != std::errc() || value > most) {
      in_.fail(start, quote(in_.since(start)) + " is too large for a parameter of 64 bits");
    }
    return value;
  }

  BitField bit() { return {static_cast<int>(number(kParameterBits - 1)), 1}; }

  BitField field() {
    in_.skip_blanks();
    const std::size_t start = in_.offset();
    if (in_.take("_")) return {};
    expect("[");
    const std::uint64_t low = number(kParameterBits - 1);
    expect(":");
    const std::uint64_t high = number(kParameterBits);
    expect("]");
    if (high <= low) in_.fail(start, "the range " + quote(in_.since(start)) + " has no bits");
    return {static_cast<int>(low), ~std::uint64_t{0} >> (kParameterBits - (high - low))};
  }

  frontend::Scanner& in_;
  Arena& arena_;
};

}  // namespace

std::uint64_t Argument::value(std::uint64_t parameter) const {
  const std::uint64_t unit = std::uint64_t{1} << field.shift;
  if (step == Step::up) return field.of(parameter) == field.ones ? parameter : parameter + unit;
  if (step == Step::down) return field.of(parameter) == 0 ? parameter : parameter - unit;
  return (parameter & kept) | added;
}

// It recurses no deeper than the reader did.
bool Condition::holds(std::uint64_t parameter) const {
  spend();
  if (kind == Kind::always) return true;
  if (kind == Kind::both) return left->holds(parameter) && right->holds(parameter);
  if (kind == Kind::either) return left->holds(parameter) || right->holds(parameter);
  if (kind == Kind::negation) return !left->holds(parameter);
  std::uint64_t value = field.of(parameter);
  if (kind == Kind::bit_count) value = static_cast<std::uint64_t>(std::popcount(value));
  return value == operand ? if_equal : value < operand ? if_less : if_greater;
}

const Argument* read_argument(frontend::Scanner& in, Arena& arena) {
  return arena.make<Argument>(ParameterReader(in, arena).argument());
}

const Condition* read_condition(frontend::Scanner& in, Arena& arena) {
  return ParameterReader(in, arena).condition();
}

}  // namespace guideway::lark
