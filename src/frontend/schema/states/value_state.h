#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "frontend/schema/states/interned_state.h"
#include "support/hash.h"

namespace guideway::schema {

struct ValueKey {
  Shape* shape;
  std::uint32_t depth = 0;
  const ValueList* excluded = nullptr;
  std::uint32_t earlier = 0;  // See ValueState::deferred().

  bool operator==(const ValueKey&) const = default;
  std::uint64_t hash() const { return hash_of(shape, depth, excluded, earlier); }
};

// The rule for one value. Its edges read the listed literals, the other strings, the other numbers,
// and the opening bracket of each form.
class ValueState final : public InternedState<ValueState, ValueKey>, public grammar::ValueSet {
 public:
  ValueState(Context& context, const ValueKey& key) : InternedState(context, key) {}

  // The rule less these values too, or null if that leaves none.
  ValueState* without(const ValueList* values);

  // Whether it has only objects, each with a deciding member (ObjectRules::deciding_slot).
  bool can_defer();
  // For such an item of a set: the rule less the earlier items, which are at most so many. It does
  // not look at those before the deciding member, and by then there are seldom any matches.
  ValueState* deferred(std::uint32_t earlier) {
    return at(context_, {key_.shape, key_.depth, nullptr, earlier});
  }

  RuleState* rule() override { return this; }
  ValueSet* excluding(std::string_view text) override;

  std::optional<grammar::StaticBound> static_bound(terminal::Store& terminals) override;

 private:
  // What the excluded values leave of each edge of the rule that has none excluded.
  struct Leftovers {
    const grammar::LiteralTrie* literals = nullptr;
    const grammar::BitTree* open_literals = nullptr;
    const terminal::DfaState* strings = nullptr;
    ExcludedStrings excluded_strings;
    std::uint64_t open_strings = 0;  // How many, up to kPlenty.
    const ValueList* excluded_numbers = nullptr;
    const ValueList* excluded_arrays = nullptr;
    const ValueList* excluded_objects = nullptr;
  };
  using LeftoversMemo = WrittenValues::FoldMemo<std::tuple<>, Leftovers>;

  Body expand() override;
  void add_unlisted(std::vector<grammar::Edge>& edges);
  void add_strings(std::vector<grammar::Edge>& edges);
  void add_numbers(std::vector<grammar::Edge>& edges);

  Body expand_less_excluded();
  Body expand_deferred();
  Leftovers all_of(std::span<const grammar::Edge> edges);
  Leftovers take_out(Leftovers left, const Datum* value);
  bool starts_with(const grammar::Edge& edge, char byte) const;

  LeftoversMemo* leftovers_ = nullptr;  // In a rule with nothing excluded, once a set needs it.
};

// The rule for one value of a satisfiable shape.
ValueState* value_state(Context& context, Shape* shape, std::uint32_t depth);

}  // namespace guideway::schema
