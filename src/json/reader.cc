// json::parse(), over the SAX interface of nlohmann_json. It uses only what that library documents:
// the events and their arguments, and the position of an error.

#include <algorithm>
#include <array>
#include <charconv>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "guideway/error.h"
#include "json/lexemes.h"
#include "json/skeleton.h"
#include "json/value.h"
#include "support/flat_set.h"
#include "support/format.h"
#include "support/metered.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::json {
namespace {

// A copy of the text in which each number is a 0, padded with spaces. It is valid exactly when the
// text is, and every other byte keeps its offset.
MeteredVector<char> with_numbers_blanked(std::string_view text) {
  MeteredVector<char> copy(text.begin(), text.end());
  for (Lexemes lexemes(text); !lexemes.next_number().empty();) {
    std::fill(copy.data() + lexemes.start(), copy.data() + lexemes.end(), ' ');
    copy[lexemes.start()] = '0';
  }
  return copy;
}

// Builds Values from the parser's events.
class Reader {
 public:
  Reader(std::string_view text, Arena& arena, std::size_t max_nesting)
      : text_(text), arena_(arena), max_nesting_(max_nesting) {
    pending_.reserve(128);
    open_.reserve(16);
  }

  // Nearly every text is read from its skeleton. If the parser refuses that, it is given the whole
  // text, so that the position of its error is the text's own. It also refuses a number that
  // overflows a double, such as 1e999, which a schema may have. So in that second parse the numbers
  // are blanked, and each that it reports is taken from the original.
  const Value& read() {
    skeleton_.emplace(arena_.copy_text(text_));
    if (!run_parser(skeleton_->text)) {
      skeleton_.reset();
      pending_.clear();
      open_.clear();
      run_parser(with_numbers_blanked(text_));
    }
    // The parser takes a NUL byte for the end of the text.
    if (const std::size_t nul = text_.find('\0'); nul != std::string_view::npos) fail_at(nul);
    return *arena_.make<Value>(pending_.back().value);
  }

  // The parser's events. Each returns whether it should go on.

  bool null() { return add({}); }
  bool boolean(bool value) { return add({Kind::boolean, value}); }

  // JSON has one way to write each integer, but for -0. Those without a minus sign are unsigned.
  bool number_unsigned(std::uint64_t value) { return add_integer(value); }
  bool number_integer(std::int64_t value) {
    return value == 0 ? add_number("-0") : add_integer(value);
  }
  bool number_float(double /*rounded*/, const std::string& text) {
    // The text has the decimal point of the C locale in force, which may be a comma.
    std::string number = text;
    const std::size_t point = number.find_first_not_of("+-0123456789Ee");
    if (point != std::string::npos) number[point] = '.';
    return add_number(number);
  }

  bool string(std::string& text) { return add_text(Kind::string, keep_string(text)); }
  static bool binary(nlohmann::json::binary_t& /*never in text*/) { return false; }
  bool key(std::string& text) {
    key_ = keep_string(text);
    return true;
  }
  bool start_array(std::size_t /*unknown size*/) { return open(); }
  bool start_object(std::size_t /*unknown size*/) { return open(); }

  bool end_array() {
    const std::span<Member> children = innermost_children();
    const std::span<Value> items = arena_.array<Value>(children.size());
    std::ranges::transform(children, items.begin(), &Member::value);
    return close({Kind::array, false, items.size(), items.data()});
  }

  bool end_object() {
    const std::span<Member> members = arena_.copy(without_repeats(innermost_children()));
    return close({Kind::object, false, members.size(), members.data()});
  }

  // `position` is that of the last byte read, counted from 1.
  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) const {
    if (skeleton_) return false;
    fail_at(std::max<std::size_t>(position, 1) - 1);
  }

 private:
  // An array or object whose end has not come yet.
  struct OpenContainer {
    std::string_view key;
    std::size_t first_child;  // In pending_.
  };

  static constexpr std::size_t kValuesPerCharge = 256;

  // False if the skeleton is refused. It throws if the whole text is.
  bool run_parser(const MeteredVector<char>& input) {
    return nlohmann::json::sax_parse(input.data(), input.data() + input.size(), this);
  }

  [[noreturn]] void fail_at(std::size_t offset) const {
    refuse_utf16(text_);
    const Fault fault = diagnose(text_, offset);
    throw Error(ErrorCode::syntax, "invalid JSON: " + fault.cause, locate(text_, fault.offset));
  }

  // The string that the parser has just reported as `parsed`, in the arena.
  std::string_view keep_string(std::string_view parsed) {
    const std::string_view plain =
        skeleton_ ? skeleton_->strings[strings_read_++] : std::string_view();
    return plain.data() != nullptr ? plain : arena_.copy_text(parsed);
  }

  bool add(const Value& value) {
    if (++values_ % kValuesPerCharge == 0) spend(kValuesPerCharge);
    pending_.push_back({key_, value});
    return true;
  }
  bool add_text(Kind kind, std::string_view text) {
    return add({kind, false, text.size(), text.data()});
  }
  bool add_number(std::string_view text) {
    return add_text(Kind::number,
                    arena_.copy_text(skeleton_ ? text : original_numbers_.next_number()));
  }
  template <typename Integer>
  bool add_integer(Integer value) {
    std::array<char, sizeof "-9223372036854775808"> text;
    return add_number(
        {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr});
  }

  bool open() {
    if (open_.size() >= max_nesting_) {
      throw Error(ErrorCode::limit_exceeded,
                  fmt::format("the JSON is deeper than the nesting limit of {}", max_nesting_),
                  locate(text_, find_bracket_at_depth(text_, max_nesting_)));
    }
    open_.push_back({key_, pending_.size()});
    return true;
  }

  std::span<Member> innermost_children() {
    return std::span(pending_).subspan(open_.back().first_child);
  }

  bool close(const Value& container) {
    key_ = open_.back().key;
    pending_.resize(open_.back().first_child);
    open_.pop_back();
    return add(container);
  }

  // Moves each member to where its key first appeared.
  std::span<Member> without_repeats(std::span<Member> members) {
    keys_.clear();
    keys_.reserve(members.size());
    for (const Member& member : members) members[keys_.number(member.key).first] = member;
    return members.first(keys_.size());
  }

  std::string_view text_;
  Arena& arena_;
  std::size_t max_nesting_;
  std::optional<Skeleton> skeleton_;  // Unset in the second parse.
  std::size_t strings_read_ = 0;
  Lexemes original_numbers_{text_};
  std::string_view key_;           // Of the next value, if it is in an object.
  MeteredVector<Member> pending_;  // The children so far of each open container.
  MeteredVector<OpenContainer> open_;
  std::size_t values_ = 0;
  FlatSet<std::string_view> keys_;  // Kept between objects for its memory.
};

}  // namespace

const Value& parse(std::string_view text, Arena& arena, std::size_t max_nesting) {
  return Reader(without_byte_order_mark(text), arena, max_nesting).read();
}

const Value* try_parse(std::string_view text, Arena& arena) {
  spend(text.size() / 16);
  if (without_byte_order_mark(text).size() != text.size()) return nullptr;
  try {
    return &parse(text, arena, text.size());
  } catch (const Error& error) {
    if (error.code() != ErrorCode::syntax) throw;
    return nullptr;
  }
}

}  // namespace guideway::json
