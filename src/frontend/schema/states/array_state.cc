#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <vector>

#include "frontend/schema/normal/array_form.h"
#include "frontend/schema/states/interned_state.h"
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
class ArrayState final : public InternedState<ArrayState, ArrayKey>, public grammar::Capture {
 public:
  using Phase = ArrayKey::Phase;

  ArrayState(Context& context, const ArrayKey& key)
      : InternedState(context, key, key.phase == Phase::captured ? this : nullptr) {}

  RuleState* after_text(std::string_view output) override {
    ArrayKey next = moved_to(Phase::comma);
    next.item = json::last_value(output.substr(0, output.find_last_not_of(',') + 1));
    ArrayState* state = at(context_, next);
    return state->body().edges.empty() ? nullptr : state;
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
    ArrayState* item = key_.phase == Phase::comma ? follower(with_item_noted()) : guessed_item();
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
    if (is_empty || !needs_items()) {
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

  // All the sets that have come equally far share it. Once the array may end, the count serves only
  // to find one more item, so it is rounded up and many more share it.
  ArrayState* guessed_item() {
    constexpr std::uint64_t kStride = 64;
    std::uint64_t earlier = std::uint64_t{1} + (key_.guessed           ? key_.earlier
                                                : key_.seen != nullptr ? key_.seen->size
                                                                       : 0);
    if (key_.form->may_end(key_.progress.get())) {
      earlier =
          earlier < kStride ? std::bit_ceil(earlier) : (earlier + kStride - 1) / kStride * kStride;
    }
    return at(context_,
              {.form = key_.form,
               .progress = key_.progress,
               .guessed = true,
               .earlier = static_cast<std::uint32_t>(std::min<std::uint64_t>(earlier, kUncounted)),
               .phase = Phase::item,
               .depth = key_.depth});
  }

  ArrayKey with_item_noted() {
    ArrayKey next = moved_to(Phase::item);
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
    Shape* value = moves.size() == 1 ? moves.front().value : nullptr;
    return value != nullptr && value->sorts == type_bit(json::Kind::string) &&
           key_.form->has_plenty_of_strings() &&
           context_.workspace.expressions.is_open_ended(
               context_.normal.scalars().strings(*value).language);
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
    if (key_.earlier == kUncounted || taken >= kUncounted)
      return context_.arena.make<Guess>(extent);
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
    const std::uint32_t depth = context_.punctuation.inside(key_.depth);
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

  std::size_t helping_ = 0;  // In the item phase: the first so many edges may bring the end nearer.
};

grammar::RuleState* array_state(Context& context, ArrayForm& form, std::uint32_t depth) {
  return ArrayState::at(context,
                        {.form = &form, .progress = {context.arena, form.start()}, .depth = depth});
}

}  // namespace guideway::schema
