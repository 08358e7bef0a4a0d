#include <algorithm>
#include <bit>
#include <functional>
#include <nlohmann/json.hpp>

#include "guideway/error.h"
#include "json/cursor.h"
#include "json/value.h"
#include "support/format.h"
#include "support/metered.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::json {
namespace {

// The cause in one of the parser's messages, which read
// "<position and context> - <cause>[; last read: '<text>'][; expected <token>]".
std::string_view cause_in(std::string_view message) {
  const std::size_t dash = message.find(" - ");
  if (dash != std::string_view::npos) message.remove_prefix(dash + 3);
  return message.substr(0, message.find("; last read: "));
}

struct Fault {
  std::string cause;
  std::size_t offset;
};

// Says what is wrong, and where it starts, when the parser stops for `cause`.
Fault diagnose(std::string_view text, const Cursor& cursor, std::string_view cause) {
  constexpr std::string_view kSpaces = " \t\r\n";
  constexpr std::string_view kDelimiters = " \t\r\n,:[]{}\"";
  if (text.find_first_not_of(kSpaces) == std::string_view::npos) return {"the text is empty", 0};
  if (cause.starts_with("unexpected number")) return {std::string(cause), cursor.number_offset()};
  if (cause.starts_with("unexpected string")) return {std::string(cause), cursor.string_offset()};
  if (cursor.is_exhausted()) return {"the text ends too soon", text.size()};

  const std::size_t at = cursor.offset();
  if (text[at] == '\0') return {"a NUL byte is not allowed", at};
  if (cause.ends_with("UTF-8 byte")) {
    std::size_t offset = cursor.string_offset();
    while (read_utf8(text, offset)) continue;
    return {"the text is not valid UTF-8", offset};
  }
  if (cause.starts_with("unexpected ']'") || cause.starts_with("unexpected '}'")) {
    const std::size_t before = text.substr(0, at).find_last_not_of(kSpaces);
    if (before < at && text[before] == ',') return {"a trailing comma is not allowed", before};
  }
  if (cause.starts_with("invalid literal") || cause.starts_with("invalid BOM")) {
    const std::size_t start = text.substr(0, at).find_last_of(kDelimiters) + 1;
    const std::size_t end = text.find_first_of(kDelimiters, start);
    return {"unexpected " + quote(text.substr(start, end - start)), start};
  }
  return {std::string(cause), at};
}

// Builds Values from the parser's events.
class Reader {
 public:
  Reader(std::string_view text, Arena& arena, std::size_t max_nesting)
      : text_(text), cursor_(text, arena), arena_(arena), max_nesting_(max_nesting) {
    pending_.reserve(128);
    open_.reserve(16);
  }

  const Value& read() {
    nlohmann::json::sax_parse(Cursor::Iterator(cursor_), Cursor::Iterator(cursor_), this);
    // The parser takes a NUL byte for the end of the text.
    if (!cursor_.is_exhausted()) fail("");
    return *arena_.make<Value>(pending_.back().value);
  }

  bool null() { return add({}); }
  bool boolean(bool value) { return add({Kind::boolean, value}); }
  bool number_integer(std::int64_t /*abridged*/) { return add_number(); }
  bool number_unsigned(std::uint64_t /*abridged*/) { return add_number(); }
  bool number_float(double /*abridged*/, const std::string& /*text*/) { return add_number(); }
  bool string(std::string& rest) { return add_text(Kind::string, cursor_.string(rest)); }
  static bool binary(nlohmann::json::binary_t& /*never in text*/) { return false; }
  bool key(std::string& rest) {
    key_ = cursor_.string(rest);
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

  bool parse_error(std::size_t /*abridged position*/, const std::string& /*abridged token*/,
                   const std::exception& error) const {
    fail(cause_in(error.what()));
  }

 private:
  struct Open {
    std::string_view key;
    std::size_t first_child;  // In pending_.
  };

  static constexpr std::size_t kWideObject = 16;
  static constexpr std::size_t kValuesPerCharge = 256;

  [[noreturn]] void fail(std::string_view cause) const {
    refuse_utf16(text_);
    const Fault fault = diagnose(text_, cursor_, cause);
    throw Error(ErrorCode::syntax, "invalid JSON: " + fault.cause, locate(text_, fault.offset));
  }

  bool add(const Value& value) {
    if (++values_ % kValuesPerCharge == 0) spend(kValuesPerCharge);
    pending_.push_back({key_, value});
    return true;
  }
  bool add_text(Kind kind, std::string_view text) {
    return add({kind, false, text.size(), text.data()});
  }
  bool add_number() { return add_text(Kind::number, cursor_.number()); }

  bool open() {
    if (open_.size() >= max_nesting_) {
      throw Error(ErrorCode::limit_exceeded,
                  fmt::format("the JSON is deeper than the nesting limit of {}", max_nesting_),
                  locate(text_, cursor_.offset()));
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

  std::span<Member> without_repeats(std::span<Member> members) {
    const bool is_wide = members.size() > kWideObject;
    if (is_wide) slots_.assign(std::bit_ceil(2 * members.size()), nullptr);
    Member* end = members.data();
    for (const Member& member : members) {
      Member* place = is_wide ? find_or_note(member.key, end)
                              : std::ranges::find(members.data(), end, member.key, &Member::key);
      if (place == end) ++end;
      *place = member;
    }
    return {members.data(), end};
  }

  // The member noted under the key, which is `fresh` if there was none.
  Member* find_or_note(std::string_view key, Member* fresh) {
    for (std::size_t i = std::hash<std::string_view>()(key);; ++i) {
      Member*& slot = slots_[i & (slots_.size() - 1)];
      if (slot == nullptr) return slot = fresh;
      if (slot->key == key) return slot;
      spend();
    }
  }

  std::string_view text_;
  Cursor cursor_;
  Arena& arena_;
  std::size_t max_nesting_;
  std::string_view key_;           // Of the next value, if it is in an object.
  MeteredVector<Member> pending_;  // The children so far of each open container.
  MeteredVector<Open> open_;
  std::size_t values_ = 0;
  MeteredVector<Member*> slots_;
};

}  // namespace

const Value& parse(std::string_view text, Arena& arena, std::size_t max_nesting) {
  return Reader(without_byte_order_mark(text), arena, max_nesting).read();
}

}  // namespace guideway::json
