#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "frontend/schema/states/closing_bound.h"
#include "frontend/schema/states/place_state.h"
#include "support/hash.h"

namespace guideway::schema {

struct ValuePlace {
  Shape* shape;
  std::uint32_t depth = 0;
  const Values* barred = nullptr;

  bool operator==(const ValuePlace&) const = default;
  std::uint64_t hash() const { return hash_of(shape, depth, barred); }
};

// The rule for one value. Its edges read the listed words, the other strings, the other numbers,
// and the opening bracket of each form.
class ValueState final : public PlaceState<ValueState, ValuePlace> {
 public:
  ValueState(Context& context, const ValuePlace& place) : PlaceState(context, place) {}

  // The rule less these values too, or null if that leaves none.
  ValueState* without(const Values* values);

  std::optional<std::uint64_t> closing_bound() override {
    return place_.barred == nullptr ? schema::closing_bound(context_, *place_.shape) : std::nullopt;
  }

 private:
  struct Leftovers;

  Body expand() override;
  void add_strings(std::vector<grammar::Edge>& edges);
  void add_numbers(std::vector<grammar::Edge>& edges);

  Body expand_less_barred();
  Leftovers all_of(std::span<const grammar::Edge> edges);
  Leftovers take_out(Leftovers left, const Datum* value);
  bool starts_with(const grammar::Edge& edge, char byte) const;
};

// The rule for one value of a satisfiable shape.
ValueState* value_state(Context& context, Shape* shape, std::uint32_t depth);

}  // namespace guideway::schema
