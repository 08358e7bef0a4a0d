#include <array>
#include <string>
#include <vector>

#include "frontend/schema/normal/object_form.h"
#include "frontend/schema/states/context.h"
#include "json/spelling.h"
#include "json/tail.h"
#include "support/bits.h"
#include "support/hash.h"

namespace guideway::schema {

using grammar::Edge;
using grammar::WordTrie;
using Mark = Punctuation::Mark;

// A place inside an object.
class ObjectState final : public grammar::State {
 public:
  enum class Phase : std::uint8_t {
    between,  // After the brace, or after a member.
    key,
    captured,  // After an unnamed key whose text has yet to be noted.
    colon,
    value,
  };

  struct Place {
    ObjectForm* form;
    ObjectProgress progress;
    const WordTrie* taken_keys = nullptr;  // The names, and the other keys so far.
    bool guessed = false;                  // Some of those other keys are missing.
    Phase phase = Phase::between;
    std::uint32_t depth = 0;
    std::uint32_t slot = 0;     // That of the key just read.
    std::string_view key = {};  // Its text, if it is unnamed: it is added to taken_keys later.

    bool operator==(const Place&) const = default;
  };

  static ObjectState* at(Context& context, Place place) {
    const std::uint64_t hash = hash_of(place.form, place.progress.hash(), place.taken_keys,
                                       place.phase, place.depth, place.slot, place.key);
    return context.objects.intern(
        hash, [&](const ObjectState& state) { return state.place_ == place; },
        [&] {
          place.key = context.arena.copy_text(place.key);
          return context.arena.make<ObjectState>(context, place);
        });
  }

  ObjectState(Context& context, const Place& place)
      : State(place.phase == Phase::captured), context_(context), place_(place) {}

  State* after_word(std::uint32_t word) override {
    Place next = moved_to(Phase::colon);
    next.slot = place_.form->keys().slot_of_word[word];
    return at(context_, next);
  }

  State* after_text(std::string_view output) override {
    Arena scratch;
    const std::string key = json::spell(json::parse(json::last_value(output), scratch, 1).text());
    Place next = moved_to(Phase::colon);
    next.key = key;
    return at(context_, next);
  }

  State* captured_rule() override {
    if (captured_rule_ == nullptr) {
      const regular::Expr* keys = place_.form->table().slots[place_.slot].keys;
      const Edge key = context_.string(keys, place_.taken_keys, context_.end);
      captured_rule_ = context_.arena.make<grammar::FixedState>(context_.body(std::array{key}));
    }
    return captured_rule_;
  }

  std::span<const Edge> closing_edges() override {
    const std::span<const Edge> edges = body().edges;
    if (place_.phase == Phase::between) return edges.first(1);  // The brace, if it may come.
    if (closing_edges_.empty() && place_.phase == Phase::key) {
      ObjectState* narrowed = follower(place_);
      narrowed->offer(place_.form->closing_slots(place_.progress));
      closing_edges_ = narrowed->body().edges;
    }
    return closing_edges_.empty() ? edges : closing_edges_;
  }

 private:
  Place moved_to(Phase phase) const {
    Place next = place_;
    next.phase = phase;
    return next;
  }

  // For a state that only this one leads to, which needs no interning.
  ObjectState* follower(const Place& place) {
    return context_.arena.make<ObjectState>(context_, place);
  }

  Body expand() override {
    if (place_.phase == Phase::between) return between();
    if (place_.phase == Phase::key) return key();
    if (place_.phase == Phase::value) return value();
    Place next = moved_to(Phase::value);
    next.guessed |= place_.phase == Phase::captured;
    return context_.body(std::array{context_.mark(Mark::colon, 0, follower(next))});
  }

  Body between() {
    const bool is_empty = place_.progress.size == 0;
    std::array<Edge, 2> edges;
    std::size_t count = 0;
    if (place_.form->may_end(place_.progress)) {
      edges[count++] = context_.mark(is_empty ? Mark::close_empty_object : Mark::close_object,
                                     place_.depth, context_.end);
    }
    const std::vector<std::uint32_t> slots = place_.form->next_slots(place_.progress);
    if (!slots.empty()) {
      ObjectState* key = follower(moved_to(Phase::key));
      key->offer(slots);
      edges[count++] = context_.mark(is_empty ? Mark::first : Mark::separator, place_.depth, key);
    }
    return context_.body(std::span(edges).first(count));
  }

  void offer(std::span<const std::uint32_t> slots) {
    const std::uint32_t named = place_.form->table().named;
    const auto first_class = std::ranges::lower_bound(slots, named);
    offered_classes_ = context_.arena.copy(std::span(first_class, slots.end()));
    if (first_class != slots.begin()) offered_names_ = words_of({slots.begin(), first_class});
  }

  const std::uint64_t* words_of(std::span<const std::uint32_t> named_slots) {
    const std::span<const std::uint32_t> word_of_slot = place_.form->keys().word_of_slot;
    const auto words = context_.arena.array<std::uint64_t>(words_for_bits(word_of_slot.size()));
    for (const std::uint32_t slot : named_slots) set_bit(words.data(), word_of_slot[slot]);
    return words.data();
  }

  Body key() {
    const std::size_t name_edges = offered_names_ != nullptr ? 1 : 0;
    const std::span<Edge> edges = context_.arena.array<Edge>(name_edges + offered_classes_.size());
    if (offered_names_ != nullptr) {
      edges.front() = Context::read(place_.form->keys().trie, this);
      edges.front().enabled = offered_names_;
    }
    bool speculative = false;
    for (std::size_t i = 0; i < offered_classes_.size(); ++i) {
      Place next = moved_to(Phase::captured);
      next.slot = offered_classes_[i];
      const regular::Expr* keys = place_.form->table().slots[next.slot].keys;
      Edge& edge = edges[name_edges + i] = context_.string(keys, place_.taken_keys, follower(next));
      edge.unsure_end = place_.guessed;
      speculative |= place_.guessed && !context_.workspace.expressions.is_open_ended(keys);
    }
    return {.edges = edges, .speculative = speculative, .json = true};
  }

  Body value() {
    Place next{place_.form, {}, place_.taken_keys, place_.guessed, Phase::between, place_.depth};
    if (!place_.key.empty()) {
      next.taken_keys = WordTrie::insert(context_.arena, place_.taken_keys, place_.key);
    }
    const std::vector<Move> moves = place_.form->moves(place_.progress, place_.slot);
    const std::span<Edge> edges = context_.arena.array<Edge>(moves.size());
    const std::uint32_t depth = context_.punctuation.inside(place_.depth);
    for (std::size_t i = 0; i < moves.size(); ++i) {
      next.progress = place_.form->after(place_.progress, place_.slot, moves[i]);
      edges[i] = Edge::call(value_state(context_, moves[i].value, depth), at(context_, next));
    }
    if (moves.size() > 1 && place_.slot >= place_.form->table().named &&
        !place_.form->may_need_more_keys(place_.progress)) {
      std::vector<Edge> helping;
      for (std::size_t i = 0; i < moves.size(); ++i) {
        if (moves[i].rest != place_.progress.rest) helping.push_back(edges[i]);
      }
      closing_edges_ = context_.arena.copy(helping);
    }
    return {.edges = edges, .json = true};
  }

  Context& context_;
  Place place_;
  // In the key phase: a bit for each name that may come, and the slots of the classes that may.
  const std::uint64_t* offered_names_ = nullptr;
  std::span<const std::uint32_t> offered_classes_;
  State* captured_rule_ = nullptr;
  std::span<const Edge> closing_edges_;  // Empty if they are all the edges, or not known yet.
};

grammar::State* object_state(Context& context, ObjectForm& form, std::uint32_t depth) {
  return ObjectState::at(
      context,
      {.form = &form, .progress = form.start(), .taken_keys = form.keys().trie, .depth = depth});
}

}  // namespace guideway::schema
