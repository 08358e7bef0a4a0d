#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "frontend/schema/normal/array_form.h"
#include "frontend/schema/states/place_state.h"
#include "frontend/schema/states/value_state.h"
#include "json/tail.h"
#include "support/hash.h"

namespace guideway::schema {

using grammar::Edge;
using Mark = Punctuation::Mark;
using Novelty = ItemMove::Novelty;

// An ArrayProgress that is cheap to copy.
struct KeptProgress {
  const Formula* rest;
  std::uint64_t size;
  std::span<const std::uint64_t> used;

  KeptProgress(Arena& arena, const ArrayProgress& progress)
      : rest(progress.rest), size(progress.size), used(arena.copy(progress.used)) {}

  ArrayProgress get() const { return {rest, size, {used.begin(), used.end()}}; }
  bool operator==(const KeptProgress& other) const {
    return rest == other.rest && size == other.size && std::ranges::equal(used, other.used);
  }
};

struct ArrayPlace {
  enum class Phase : std::uint8_t {
    between,   // After the bracket, or after an item.
    captured,  // After a comma, when the item before it has yet to be noted.
    comma,
    item,
  };

  ArrayForm* form;
  KeptProgress progress;
  const Values* seen = nullptr;           // The items so far, if that matters.
  const Predicate* repeatable = nullptr;  // The same, if one may have to come again.
  bool guessed = false;                   // They are missing.
  Phase phase = Phase::between;
  std::uint32_t depth = 0;
  std::string_view item = {};  // The last one's text: it is added to the others later.
  grammar::RuleState* last_rule =
      nullptr;  // The rule that the last one came from, if items matter.

  bool operator==(const ArrayPlace&) const = default;
  std::uint64_t hash() const {
    std::uint64_t hash = hash_of(form, progress.rest, progress.size, seen, depth, last_rule);
    for (const std::uint64_t count : progress.used) hash = hash_mix(hash, count);
    return item.empty() ? hash : hash_mix(hash, item);
  }
  void keep(Arena& arena) { item = arena.copy_text(item); }
};

// A place inside an array.
class ArrayState final : public PlaceState<ArrayState, ArrayPlace> {
 public:
  using Phase = ArrayPlace::Phase;

  ArrayState(Context& context, const ArrayPlace& place)
      : PlaceState(context, place, place.phase == Phase::captured) {}

  RuleState* after_text(std::string_view output) override {
    ArrayPlace next = moved_to(Phase::comma);
    next.item = json::last_value(output.substr(0, output.find_last_not_of(',') + 1));
    ArrayState* state = at(context_, next);
    return state->body().edges.empty() ? nullptr : state;
  }

  RuleState* captured_rule() override { return place_.last_rule; }

  std::span<const Edge> closing_edges() override {
    const std::span<const Edge> edges = body().edges;
    if (place_.phase == Phase::between) return edges.first(1);  // The bracket, if it may come.
    // After a comma, some item must come even if none is needed.
    const bool any_will_do = helping_ == 0 || place_.form->may_end(place_.progress.get());
    return any_will_do ? edges : edges.first(helping_);
  }

 private:
  Body expand() override {
    if (place_.phase == Phase::between) return between();
    if (place_.phase == Phase::item) return item();
    ArrayState* item = place_.phase == Phase::comma ? follower(with_item_noted()) : guessed_item();
    if (item->body().edges.empty()) return {};
    return context_.body(std::array{context_.mark(Mark::after_comma, place_.depth, item)});
  }

  Body between() {
    const bool is_empty = place_.progress.size == 0;
    std::vector<Edge> edges;
    if (place_.form->may_end(place_.progress.get())) {
      edges.push_back(context_.mark(is_empty ? Mark::close_empty_array : Mark::close_array,
                                    place_.depth, context_.end));
    }
    const std::vector<ItemMove> moves = place_.form->moves(place_.progress.get());
    const auto all_are = [&](Novelty novelty) {
      return std::ranges::count(moves, novelty, &ItemMove::novelty) == std::ssize(moves);
    };
    if (moves.empty()) return context_.body(edges);
    if (is_empty || !needs_items()) {
      edges.push_back(context_.mark(is_empty ? Mark::first : Mark::separator, place_.depth,
                                    follower(moved_to(Phase::item))));
    } else {
      edges.push_back(
          context_.mark(Mark::comma, place_.depth, follower(moved_to(Phase::captured))));
      edges.back().unsure_end = all_are(Novelty::fresh_if_left);
    }
    return context_.body(edges);
  }

  bool needs_items() const {
    return place_.form->compares_items() &&
           (place_.form->is_set() || place_.progress.rest->mentions_distinct);
  }

  // All the sets that have come equally far share it.
  ArrayState* guessed_item() {
    return at(context_, {.form = place_.form,
                         .progress = place_.progress,
                         .guessed = true,
                         .phase = Phase::item,
                         .depth = place_.depth});
  }

  ArrayPlace with_item_noted() {
    ArrayPlace next = moved_to(Phase::item);
    next.item = {};
    History& history = context_.history;
    const History::Readings item = history.read(place_.item);
    next.seen = history.add(place_.seen, item.usual);
    if (item.exact != item.usual) next.seen = history.add(next.seen, item.exact);
    if (!place_.form->is_set()) next.repeatable = or_last_item(place_.repeatable);
    return next;
  }

  const Predicate* or_last_item(const Predicate* earlier) {
    Arena& arena = context_.arena;
    std::vector<json::Value> items;
    if (earlier != nullptr) items.assign(earlier->values.begin(), earlier->values.end());
    items.push_back(json::parse(place_.item, arena, std::numeric_limits<std::size_t>::max()));
    return arena.make<Predicate>(
        Predicate{.kind = Predicate::Kind::values, .values = arena.copy(items)});
  }

  // Null if no value is left for the move.
  ValueState* rule_for(const ItemMove& move, std::uint32_t depth) {
    if (move.novelty != Novelty::repeated || place_.guessed) {
      return value_state(context_, move.value, depth)
          ->without(move.novelty == Novelty::any || place_.guessed ? nullptr : place_.seen);
    }
    Shape* earlier = context_.normal.shapes().refine(move.value, {place_.repeatable});
    return context_.normal.is_satisfiable(earlier) ? value_state(context_, earlier, depth)
                                                   : nullptr;
  }

  // As with keys, a guess at the earlier strings can then be wrong only at the next one's end.
  bool reads_only_open_strings(std::span<const ItemMove> moves) {
    Shape* value = moves.size() == 1 ? moves.front().value : nullptr;
    return value != nullptr && value->sorts == type_bit(json::Kind::string) &&
           place_.form->has_plenty_of_strings() &&
           context_.workspace.expressions.is_open_ended(
               context_.normal.scalars().strings(*value).language);
  }

  Body item() {
    ArrayPlace next = moved_to(Phase::between);
    const std::uint32_t depth = context_.punctuation.inside(place_.depth);
    std::vector<Edge> edges;
    helping_ = 0;
    const std::vector<ItemMove> moves = place_.form->moves(place_.progress.get());
    const bool only_end_is_unsure = place_.guessed && reads_only_open_strings(moves);
    for (const ItemMove& move : moves) {
      RuleState* rule = rule_for(move, depth);
      if (rule == nullptr) continue;
      next.progress = {context_.arena, move.after};
      // Where an item may have to come again, a longer one leaves more to write, so none stands in.
      next.last_rule = move.novelty != Novelty::any && place_.form->is_set() ? rule : nullptr;
      edges.push_back(Edge::call(rule, at(context_, next)));
      if (only_end_is_unsure) {
        const regular::Expr* strings = context_.normal.scalars().strings(*move.value).language;
        edges.back() = context_.string(strings, {}, edges.back().next);
        edges.back().unsure_end = true;
      }
      if (place_.form->may_help(place_.progress.get(), move))
        std::swap(edges[helping_++], edges.back());
    }
    return context_.body(edges, place_.guessed && !only_end_is_unsure);
  }

  std::size_t helping_ = 0;  // In the item phase: the first so many edges may bring the end nearer.
};

grammar::RuleState* array_state(Context& context, ArrayForm& form, std::uint32_t depth) {
  return ArrayState::at(context,
                        {.form = &form, .progress = {context.arena, form.start()}, .depth = depth});
}

}  // namespace guideway::schema
