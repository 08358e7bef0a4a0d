#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "frontend/schema/normal/array_form.h"
#include "frontend/schema/states/context.h"
#include "json/tail.h"
#include "support/hash.h"

namespace guideway::schema {

using grammar::Edge;
using grammar::WordTrie;
using Mark = Punctuation::Mark;
using Novelty = ItemMove::Novelty;

// A place inside an array.
class ArrayState final : public grammar::State {
 public:
  enum class Phase : std::uint8_t {
    between,   // After the bracket, or after an item.
    captured,  // After a comma, when the item before it has yet to be noted.
    comma,
    item,
  };

  struct Place {
    ArrayForm* form;
    ArrayProgress progress;
    // The items so far, if that matters. Strings go in the trie when there are plenty to choose
    // from, which costs the same however many came before.
    const Term* seen = nullptr;
    const WordTrie* seen_strings = nullptr;
    bool guessed = false;  // Some are missing.
    Phase phase = Phase::between;
    std::uint32_t depth = 0;
    std::string_view item = {};  // The last one's text: it is added to the others later.
    State* last_rule = nullptr;  // The rule that the last one came from, if items matter.

    bool operator==(const Place&) const = default;
  };

  static ArrayState* at(Context& context, Place place) {
    const std::uint64_t hash = hash_of(place.form, place.progress.rest, place.progress.size,
                                       place.seen, place.seen_strings, place.depth, place.item);
    return context.arrays.intern(
        hash, [&](const ArrayState& state) { return state.place_ == place; },
        [&] {
          place.item = context.arena.copy_text(place.item);
          return context.arena.make<ArrayState>(context, place);
        });
  }

  ArrayState(Context& context, const Place& place)
      : State(place.phase == Phase::captured), context_(context), place_(place) {}

  State* after_text(std::string_view output) override {
    Place next = moved_to(Phase::comma);
    next.item = json::last_value(output.substr(0, output.find_last_not_of(',') + 1));
    ArrayState* state = at(context_, next);
    return state->body().edges.empty() ? nullptr : state;
  }

  State* captured_rule() override { return place_.last_rule; }

  std::span<const Edge> closing_edges() override {
    const std::span<const Edge> edges = body().edges;
    if (place_.phase == Phase::between) return edges.first(1);  // The bracket, if it may come.
    // After a comma, some item must come even if none is needed.
    const bool any_will_do = helping_ == 0 || place_.form->may_end(place_.progress);
    return any_will_do ? edges : edges.first(helping_);
  }

 private:
  Place moved_to(Phase phase) const {
    Place next = place_;
    next.phase = phase;
    return next;
  }

  // For a state that only this one leads to, which needs no interning.
  ArrayState* follower(const Place& place) {
    return context_.arena.make<ArrayState>(context_, place);
  }

  Body expand() override {
    if (place_.phase == Phase::between) return between();
    if (place_.phase == Phase::item) return item();
    Place next = moved_to(Phase::item);
    next.guessed |= place_.phase == Phase::captured;
    if (place_.phase == Phase::comma) note_item(next);
    ArrayState* item = follower(next);
    if (item->body().edges.empty()) return {};
    return context_.body(std::array{context_.mark(Mark::after_comma, place_.depth, item)});
  }

  Body between() {
    const bool is_empty = place_.progress.size == 0;
    std::vector<Edge> edges;
    if (place_.form->may_end(place_.progress)) {
      edges.push_back(context_.mark(is_empty ? Mark::close_empty_array : Mark::close_array,
                                    place_.depth, context_.end));
    }
    const std::vector<ItemMove> moves = place_.form->moves(place_.progress);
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

  void note_item(Place& next) {
    Arena& arena = context_.arena;
    const json::Value& item =
        json::parse(place_.item, arena, std::numeric_limits<std::size_t>::max());
    next.item = {};
    if (item.kind == json::Kind::string && place_.form->has_plenty_of_strings()) {
      next.seen_strings = WordTrie::insert(arena, place_.seen_strings, spell(arena, item.text()));
      return;
    }
    std::vector<const Term*> items;
    if (place_.seen != nullptr) items.assign(place_.seen->parts.begin(), place_.seen->parts.end());
    items.push_back(arena.make<Term>(Term{.kind = Term::Kind::values, .values = {&item, 1}}));
    next.seen = arena.make<Term>(Term{.kind = Term::Kind::any, .parts = arena.copy(items)});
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
    Place next = moved_to(Phase::between);
    const std::uint32_t depth = context_.punctuation.inside(place_.depth);
    std::vector<Edge> edges;
    helping_ = 0;
    const std::vector<ItemMove> moves = place_.form->moves(place_.progress);
    const bool only_end_is_unsure = place_.guessed && reads_only_open_strings(moves);
    for (const ItemMove& move : moves) {
      Shape* value = move.value;
      if (move.novelty != Novelty::any && place_.seen != nullptr && !place_.guessed) {
        value = context_.normal.shapes().refine(value,
                                                {place_.seen, move.novelty == Novelty::repeated});
        if (!context_.normal.is_satisfiable(value)) continue;
      }
      next.progress = move.after;
      State* rule = value_state(context_, value, depth, place_.seen_strings);
      next.last_rule = move.novelty != Novelty::any ? rule : nullptr;
      edges.push_back(Edge::call(rule, at(context_, next)));
      if (only_end_is_unsure) {
        const regular::Expr* strings = context_.normal.scalars().strings(*value).language;
        edges.back() = context_.string(strings, place_.seen_strings, edges.back().next);
        edges.back().unsure_end = true;
      }
      if (place_.form->may_help(place_.progress, move)) std::swap(edges[helping_++], edges.back());
    }
    return context_.body(edges, place_.guessed && !only_end_is_unsure);
  }

  Context& context_;
  Place place_;
  std::size_t helping_ = 0;  // In the item phase: the first so many edges may bring the end nearer.
};

grammar::State* array_state(Context& context, ArrayForm& form, std::uint32_t depth) {
  return ArrayState::at(context, {.form = &form, .progress = form.start(), .depth = depth});
}

}  // namespace guideway::schema
