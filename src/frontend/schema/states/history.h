#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "json/value.h"
#include "support/arena.h"
#include "support/hash.h"
#include "support/intern_table.h"
#include "support/metered.h"
#include "support/work.h"

namespace guideway::schema {

// A JSON value that has been written. Equal values are one pointer, however they were spelled.
struct Datum {
  struct Member {
    const Datum* key;  // In an array, the index.
    const Datum* value;

    bool operator==(const Member&) const = default;
  };

  json::Kind kind;
  std::string_view text = {};            // A scalar's one spelling. Integers are plain digits.
  std::span<const Member> members = {};  // Sorted by the length, then the text, of their keys.

  // The value at a key that it has.
  const Datum* at(const Datum* key) const;
  void append_text(std::string& out) const;
};

// A list of values, interned. Null is the empty one.
struct Values {
  const Values* before;
  const Datum* last;
  std::size_t size;
  std::size_t fewest_members;  // Of any of them.
};

// Lists of values, each under a label. A copy with one more value shares most of its memory.
class Groups {
 public:
  const Values* find(const Datum* label) const;
  const Values* labels() const { return labels_; }

 private:
  friend class History;

  struct Node {
    const Datum* label;
    const Values* values = nullptr;
    std::array<const Node*, 4> below = {};  // By two more bits of the label's hash.
  };

  const Node* root_ = nullptr;
  const Values* labels_ = nullptr;
};

// The items that sets hold, and what has been worked out from them. All that is known of a list
// follows from what is known of the list without its last value, so an item costs the same however
// many came before, and outputs that share a start share the work.
class History {
 public:
  // What a fold works out, and for what.
  struct Question {
    enum class Kind : std::uint8_t {
      readings,
      joined,
      by_key,
      by_value,
      by_sign,
      by_digit,
      leftovers,
      rival_keys,
      dead_keys,
      dead_values,
      rest_of_mark,
    };

    Kind kind;
    const void* first = nullptr;
    const void* second = nullptr;
    std::uint64_t number = 0;

    bool operator==(const Question&) const = default;
  };

  // A number with a fraction or an exponent is `usual`ly the double that it reads as. Where it is
  // an integer that the double is not, it also equals that integer's plain digits.
  struct Readings {
    const Datum* usual;
    const Datum* exact;
  };

  explicit History(Arena& arena) : arena_(arena), data_(arena), lists_(arena), answers_(arena) {}

  Readings read(std::string_view text);
  const Datum* scalar(json::Kind kind, std::string_view text) { return intern({kind, text}); }
  const Datum* index(std::size_t i) { return scalar(json::Kind::number, std::to_string(i)); }

  const Values* add(const Values* values, const Datum* value);
  // It takes time for the shorter one.
  const Values* join(const Values* a, const Values* b);

  // Containers, under each of their keys.
  Groups by_key(const Values* containers);
  // Containers that have the key, under their values there.
  Groups by_value(const Values* containers, const Datum* key);

  // start(), then step(result, list) for each list on the way to `values`. It goes on from the
  // longest for which it was asked before.
  template <typename Start, typename Step>
  auto fold(const Values* values, const Question& question, Start start, Step step) {
    using Result = decltype(start());
    MeteredVector<const Values*> pending;
    const Answer* known = find(values, question);
    for (; known == nullptr && values != nullptr; known = find(values, question)) {
      pending.push_back(values);
      values = values->before;
    }
    Result result = known != nullptr ? *static_cast<const Result*>(known->result)
                                     : remember(nullptr, question, start());
    for (; !pending.empty(); pending.pop_back()) {
      result = remember(pending.back(), question, step(result, *pending.back()));
    }
    return result;
  }

  // make(), the first time that it is asked.
  template <typename Make>
  auto once(const Question& question, Make make) {
    return fold(nullptr, question, make,
                [](auto result, const Values& /*list*/) { return result; });
  }

 private:
  struct Answer {
    const Values* values;
    Question question;
    const void* result;
  };

  static std::uint64_t hash(const Values* values, const Question& question) {
    return hash_of(values, question.kind, question.first, question.second, question.number);
  }

  template <typename Result>
  Result remember(const Values* values, const Question& question, const Result& result) {
    spend(4);
    answers_.insert(
        hash(values, question),
        arena_.make<Answer>(values, question, arena_.copy(std::span(&result, 1)).data()));
    return result;
  }

  const Answer* find(const Values* values, const Question& question) const;
  const Datum* intern(Datum datum);
  const Datum* intern(const json::Value& root, bool exactly, bool& is_ambiguous);
  const Datum* intern_scalar(const json::Value& value, bool exactly, bool& is_ambiguous);
  Groups add(Groups groups, const Datum* label, const Datum* value);

  Arena& arena_;
  InternTable<const Datum> data_;
  InternTable<const Values> lists_;
  InternTable<const Answer> answers_;
};

}  // namespace guideway::schema
