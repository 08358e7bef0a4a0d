#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "json/value.h"
#include "support/arena.h"
#include "support/hash.h"
#include "support/intern_table.h"
#include "support/memo.h"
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
struct ValueList {
  const ValueList* before;
  const Datum* last;
  std::size_t size;
  std::size_t fewest_members;  // Of any of them.
};

// Lists of values, each under a label. A copy with one more value shares most of its memory.
class Groups {
 public:
  const ValueList* find(const Datum* label) const;
  const ValueList* labels() const { return labels_; }

 private:
  friend class WrittenValues;

  struct Node {
    const Datum* label;
    const ValueList* values = nullptr;
    std::array<const Node*, 4> below = {};  // By two more bits of the label's hash.
  };

  const Node* root_ = nullptr;
  const ValueList* labels_ = nullptr;
};

// The items that sets hold, and what has been worked out from them. All that is known of a list
// follows from what is known of the list without its last value, so an item costs the same however
// many came before, and outputs that share a start share the work.
class WrittenValues {
 public:
  // A number with a fraction or an exponent is `usual`ly the double that it reads as. Where it is
  // an integer that the double is not, it also equals that integer's plain digits.
  struct Readings {
    const Datum* usual;
    const Datum* exact;
  };

  // What has been worked out from each list, and from something else.
  template <typename Argument, typename Result>
  using FoldMemo = Memo<std::pair<const ValueList*, Argument>, Result>;

  explicit WrittenValues(Arena& arena) : arena_(arena) {}

  Readings read(std::string_view text);
  const Datum* scalar(json::Kind kind, std::string_view text) { return intern({kind, text}); }
  const Datum* index(std::size_t i) { return scalar(json::Kind::number, std::to_string(i)); }

  const ValueList* add(const ValueList* values, const Datum* value);
  // With both readings, if they differ.
  const ValueList* add(const ValueList* values, Readings value) {
    values = add(values, value.usual);
    return value.exact != value.usual ? add(values, value.exact) : values;
  }
  // It takes time for the shorter one.
  const ValueList* join(const ValueList* a, const ValueList* b);

  // Containers, under each of their keys.
  Groups by_key(const ValueList* containers);
  // Containers that have the key, under their values there.
  Groups by_value(const ValueList* containers, const Datum* key);

  // start(), then step(result, list) for each list on the way to `values`. It goes on from the
  // longest for which it was asked before.
  template <typename Argument, typename Result, typename Start, typename Step>
  static Result fold(FoldMemo<Argument, Result>& memo, const ValueList* values,
                     const std::type_identity_t<Argument>& argument, Start start, Step step) {
    MeteredVector<const ValueList*> pending;
    for (; values != nullptr && memo.find({values, argument}) == nullptr; values = values->before) {
      pending.push_back(values);
    }
    Result result = memo.get({values, argument}, start);
    for (; !pending.empty(); pending.pop_back()) {
      spend(4);
      result = memo.insert({pending.back(), argument}, step(result, *pending.back()));
    }
    return result;
  }

 private:
  const Datum* intern(Datum datum);
  const Datum* intern(const json::Value& root, bool exactly, bool& is_ambiguous);
  const Datum* intern_scalar(const json::Value& value, bool exactly, bool& is_ambiguous);
  Groups add(Groups groups, const Datum* label, const Datum* value);

  Arena& arena_;
  InternTable<const Datum> data_{arena_};
  InternTable<const ValueList> lists_{arena_};
  FoldMemo<const ValueList*, const ValueList*> joined_{arena_};
  FoldMemo<std::tuple<>, Groups> by_key_{arena_};
  FoldMemo<const Datum*, Groups> by_value_{arena_};
};

}  // namespace guideway::schema
