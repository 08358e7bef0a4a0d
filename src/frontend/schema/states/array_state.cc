#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <optional>
#include <vector>

#include "frontend/schema/normal/array_form.h"
#include "frontend/schema/states/earlier_items.h"
#include "frontend/schema/states/interned_state.h"
#include "frontend/schema/states/static_bound.h"
#include "frontend/schema/states/value_state.h"
#include "json/tail.h"
#include "support/hash.h"

namespace guideway::schema {

using grammar::Edge;
using grammar::Guess;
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

struct ArrayKey {
  enum class Phase : std::uint8_t {
    between,   // After the bracket, or after an item.
    captured,  // After a comma, when the item before it has yet to be noted.
    comma,
    item,
  };

  ArrayForm* form;
  KeptProgress progress;
  const ValueList* seen = nullptr;        // The items so far, if that matters.
  const Predicate* repeatable = nullptr;  // The same, if one may have to come again.
  bool guessed = false;                   // They are missing,
  std::uint32_t earlier = 0;  // and at most so many came before the latest, or kUncounted.
  Phase phase = Phase::between;
  // Its captures find the earlier items in the output's notes. Then a set has `seen` only from a
  // comma to the start of the next item, and `size` may be pinned.
  bool uses_notes = false;
  std::uint32_t depth = 0;
  std::string_view item = {};  // The last one's text: it is added to the others later.

  bool operator==(const ArrayKey&) const = default;
  std::uint64_t hash() const {
    std::uint64_t hash = hash_of(form, progress.rest, progress.size, seen, depth, earlier);
    for (const std::uint64_t count : progress.used) hash = hash_mix(hash, count);
    return item.empty() ? hash : hash_mix(hash, item);
  }
  void keep(Arena& arena) { item = arena.copy_text(item); }
};

// A position inside an array. Where it matters which items are equal, it captures each at the comma
// after it. Its guess there knows how many items there are, but not which.
//
// It captures there too if `maxItems` is far off, and then *pins* the size: the state has room only
// for more items than a token can hold, and the capture counts the real ones.
class ArrayState final : public InternedState<ArrayState, ArrayKey>, public grammar::Capture {
 public:
  using Phase = ArrayKey::Phase;

  ArrayState(Context& context, const ArrayKey& key)
      : InternedState(context, key, key.phase == Phase::captured ? this : nullptr) {}

  RuleState* after_text(const grammar::Written& output) override {
    ArrayKey next = moved_to(Phase::comma);
    if (key_.uses_notes) {
      take_from_notes(output, next);
    } else {
      next.item = json::last_value(output.text.substr(0, output.text.find_last_not_of(',') + 1));
    }
    ArrayState* state = at(context_, next);
    return state->body().edges.empty() ? nullptr : state;
  }

  // Most arrays have a second item, and fewer have a third.
  Odds odds() override { return key_.phase == Phase::between ? Odds{} : Odds{1.8F, 1.1F}; }

  RuleState* without_notes() {
    ArrayKey next = key_;
    next.uses_notes = false;
    return at(context_, next);
  }

  std::span<const Edge> closing_edges() override {
    const std::span<const Edge> edges = body().edges;
    if (context_.ban_spans_values()) return edges;
    if (key_.phase == Phase::between) return edges.first(1);  // The bracket, if it may come.
    // After a comma, some item must come even if none is needed.
    const bool any_will_do = helping_ == 0 || key_.form->may_end(key_.progress.get());
    return any_will_do ? edges : edges.first(helping_);
  }

 private:
  Body expand() override {
    if (key_.phase == Phase::between) return between();
    if (key_.phase == Phase::item) return item();
    ArrayState* item = key_.phase == Phase::comma ? follower(with_last_item()) : guessed_item();
    if (item->body().edges.empty()) return {};
    return context_.body(std::array{context_.mark(Mark::after_comma, key_.depth, item)});
  }

  Body between() {
    const bool is_empty = key_.progress.size == 0;
    std::vector<Edge> edges;
    const bool may_end = key_.form->may_end(key_.progress.get());
    if (may_end) {
      edges.push_back(context_.mark(is_empty ? Mark::close_empty_array : Mark::close_array,
                                    key_.depth, context_.end));
    }
    const std::vector<ItemMove> moves = key_.form->moves(key_.progress.get());
    const auto all_are = [&](Novelty novelty) {
      return std::ranges::count(moves, novelty, &ItemMove::novelty) == std::ssize(moves);
    };
    if (moves.empty()) return context_.body(edges);
    if (is_empty || (!needs_items() && pinned_size() == 0)) {
      edges.push_back(context_.mark(is_empty ? Mark::first : Mark::separator, key_.depth,
                                    follower(moved_to(Phase::item))));
    } else {
      edges.push_back(context_.mark(Mark::comma, key_.depth, follower(moved_to(Phase::captured))));
      // Whether a value is left shows only once the last item is known.
      if (all_are(Novelty::fresh_if_left)) edges.back().guess = &kDeferredEnd;
    }
    edges.back().repeats = may_end && !is_empty;
    return context_.body(edges);
  }

  bool needs_items() const {
    return key_.form->compares_items() &&
           (key_.form->is_set() || key_.progress.rest->mentions_distinct);
  }

  // Zero if the size is not to be pinned. A ban that spans items may need any number of them.
  std::uint64_t pinned_size() {
    if (!key_.uses_notes) return 0;
    const std::uint64_t room = context_.workspace.max_token_bytes / 2 + 2;
    const std::uint64_t size = key_.form->size_with_room(key_.progress.get(), room);
    return size != 0 && context_.ban_spans_values() ? 0 : size;
  }

  // Once the array may end, the count serves only to find one more item, so it is rounded up and
  // many more states are shared.
  std::uint32_t bound_on(std::uint64_t count, const ArrayProgress& progress) const {
    if (key_.form->may_end(progress)) return rounded_up(count);
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(count, kUncounted));
  }

  // What a capture needs to know of the items that may come next.
  struct NextItems {
    std::uint64_t pinned_size;
    bool are_deferred = true;  // See ValueState::deferred().
    // After any start of one, if some value is left, then one is left that takes only so many more
    // bytes and the closing brackets.
    std::uint64_t rest = 0;
  };

  const NextItems& next_items() {
    if (next_items_) return *next_items_;
    const ArrayProgress progress = key_.progress.get();
    NextItems next{pinned_size(), key_.uses_notes && needs_items() && !context_.workspace.ban &&
                                      key_.form->may_end(progress)};
    for (const ItemMove& move :
         needs_items() ? key_.form->moves(progress) : std::vector<ItemMove>()) {
      next.are_deferred = next.are_deferred && move.novelty == Novelty::fresh &&
                          value_state(context_, move.value, item_depth())->can_defer();
      if (is_open_string(context_, *move.value)) continue;
      next.rest = std::max(next.rest, distinct_value_bound(context_, *move.value));
    }
    return *(next_items_ = next);
  }

  void take_from_notes(const grammar::Written& output, ArrayKey& next) {
    const NextItems& facts = next_items();
    const EarlierItems items = earlier_items(output);
    if (facts.pinned_size != 0) next.progress.size = std::max(items.count, facts.pinned_size);
    next.earlier = facts.are_deferred ? rounded_up(items.values->size) : 0;
    if (!facts.are_deferred) next.seen = items.values;
  }

  // An item that is too long to have any bearing on the rest of a trial is left unread.
  EarlierItems earlier_items(const grammar::Written& output) {
    if (output.rest_of_trial && needs_items() && !next_items().are_deferred) {
      const Part last = part_before(output, output.text.size() - 1);
      if (std::cmp_greater(last.fewest_bytes, 2 * *output.rest_of_trial + next_items().rest)) {
        EarlierItems items = items_before(context_, output, last.start, true);
        ++items.count;
        note_items(context_, output, items);
        return items;
      }
    }
    return items_before(context_, output, output.text.size(), needs_items());
  }

  std::uint32_t item_depth() const { return context_.punctuation.inside(key_.depth); }

  // All the sets that have come equally far share it.
  ArrayState* guessed_item() {
    if (!needs_items()) return follower(moved_to(Phase::item));
    const std::uint64_t before = key_.seen != nullptr ? key_.seen->size : key_.earlier;
    const std::uint32_t earlier = bound_on(before + 1, key_.progress.get());
    const bool is_deferred = key_.uses_notes && next_items().are_deferred;
    return at(context_, {.form = key_.form,
                         .progress = key_.progress,
                         .guessed = !is_deferred,
                         .earlier = earlier,
                         .phase = Phase::item,
                         .uses_notes = is_deferred,
                         .depth = key_.depth});
  }

  ArrayKey with_last_item() {
    ArrayKey next = moved_to(Phase::item);
    if (key_.uses_notes) return next;
    next.item = {};
    WrittenValues& written = context_.written;
    next.seen = written.add(key_.seen, written.read(key_.item));
    if (!key_.form->is_set()) next.repeatable = or_last_item(key_.repeatable);
    return next;
  }

  const Predicate* or_last_item(const Predicate* earlier) {
    Arena& arena = context_.arena;
    std::vector<json::Value> items;
    if (earlier != nullptr) items.assign(earlier->values.begin(), earlier->values.end());
    items.push_back(json::parse(key_.item, arena, std::numeric_limits<std::size_t>::max()));
    return arena.make<Predicate>(
        Predicate{.kind = Predicate::Kind::values, .values = arena.copy(items)});
  }

  // Null if no value is left for the move.
  ValueState* rule_for(const ItemMove& move, std::uint32_t depth) {
    if (key_.uses_notes && key_.earlier != 0) {
      return value_state(context_, move.value, depth)->deferred(key_.earlier);
    }
    if (move.novelty != Novelty::repeated || key_.guessed) {
      return value_state(context_, move.value, depth)
          ->without(move.novelty == Novelty::any || key_.guessed ? nullptr : key_.seen);
    }
    // A copy need not keep its original's order of keys. But if close_objects leaves no other way,
    // the original's keys count as declared.
    for (const bool silent : {true, false}) {
      Shape* earlier = context_.normal.shapes().refine(move.value, {key_.repeatable, true, silent});
      if (context_.normal.is_satisfiable(earlier)) return value_state(context_, earlier, depth);
    }
    return nullptr;
  }

  // As with keys, a guess at the earlier strings can then be wrong only at the next one's end.
  bool reads_only_open_strings(std::span<const ItemMove> moves) {
    return moves.size() == 1 && key_.form->has_plenty_of_strings() &&
           is_open_string(context_, *moves.front().value);
  }

  // The guess on the edge for a move that must be new or repeated, where the items are missing.
  const Guess* guess_for(const ItemMove& move, ValueState* rule, Guess::Extent extent) {
    const bool isolated = !context_.ban_spans_values();
    if (move.novelty == Novelty::repeated) {
      return isolated ? context_.arena.make<Guess>(extent, Guess::Promise::copy, true)
                      : &kBlindGuess;
    }
    // The form counts the items of a class unless a set has plenty of them.
    const ArrayProgress progress = key_.progress.get();
    const bool is_counted = move.after.used != progress.used;
    const std::uint64_t taken = is_counted ? move.used : key_.earlier;
    if (key_.earlier == kUncounted || taken >= kUncounted) {
      return context_.arena.make<Guess>(extent);
    }
    // close_objects may have let an earlier item be written that this rule cannot write.
    const bool may_be_closed =
        context_.normal.close_objects() &&
        (move.value->may_be(json::Kind::object) || move.value->may_be(json::Kind::array));
    const bool is_exact = isolated && !may_be_closed &&
                          (is_counted || (progress.used.size() == 1 && progress.size == taken));
    const bool is_call = extent == Guess::Extent::whole;
    return context_.arena.make<Guess>(extent, Guess::Promise::fresh, isolated && is_call, is_exact,
                                      static_cast<std::uint32_t>(taken), is_call ? rule : nullptr);
  }

  Body item() {
    const ArrayProgress progress = key_.progress.get();
    const std::uint32_t depth = item_depth();
    const std::vector<ItemMove> moves = key_.form->moves(progress);
    const bool guesses_only_end = key_.guessed && reads_only_open_strings(moves);
    std::vector<Edge> edges;
    helping_ = 0;
    for (const ItemMove& move : moves) {
      ValueState* rule = rule_for(move, depth);
      if (rule == nullptr) continue;
      const bool helps = key_.form->may_help(progress, move);
      ArrayKey next = moved_to(Phase::between);
      next.progress = {context_.arena, move.after};
      if (key_.guessed && !helps) {
        next.earlier = kUncounted;
        next.progress.used = key_.progress.used;  // With fewer values used, no less is allowed.
      }
      if (key_.uses_notes && key_.seen != nullptr) {
        next.seen = nullptr;
        next.earlier = bound_on(key_.seen->size + 1, move.after) - 1;
      }
      Edge edge = Edge::call(rule, at(context_, next));
      if (guesses_only_end) {
        edge =
            context_.string(context_.normal.scalars().strings(*move.value).language, {}, edge.next);
      }
      edge.escapes = true;
      if (guesses_only_end) edge.room = rule->body().edges.front().room;
      if (key_.guessed && move.novelty != Novelty::any) {
        edge.guess =
            guess_for(move, rule, guesses_only_end ? Guess::Extent::end : Guess::Extent::whole);
      }
      edges.push_back(edge);
      if (helps) std::swap(edges[helping_++], edges.back());
    }
    return context_.body(edges);
  }

  std::optional<NextItems> next_items_;  // In the captured phase.
  std::size_t helping_ = 0;  // In the item phase: the first so many edges may bring the end nearer.
};

grammar::RuleState* array_state(Context& context, ArrayForm& form, std::uint32_t depth) {
  // Where items may have to repeat, the states need them all.
  return ArrayState::at(context, {.form = &form,
                                  .progress = {context.arena, form.start()},
                                  .uses_notes = form.is_set() || !form.compares_items(),
                                  .depth = depth});
}

grammar::RuleState* without_notes(grammar::RuleState* array) {
  return ArrayState::cast(array).without_notes();
}

}  // namespace guideway::schema
