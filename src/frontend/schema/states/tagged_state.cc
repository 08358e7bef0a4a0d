#include "frontend/schema/states/tagged_state.h"

#include <optional>
#include <vector>

#include "frontend/schema/states/tagged_syntax.h"
#include "support/bits.h"
#include "support/hash.h"

namespace guideway::schema {
namespace {

class TaggedState;

// What the states of one form share.
struct TaggedForm {
  Context& context;
  TaggedSyntax& syntax;
  ObjectForm& form;
  InternTable<TaggedState> states{context.arena};
  std::optional<ObjectForm::Keys> keys = {};

  const ObjectForm::Keys& names() { return keys ? *keys : keys.emplace(syntax.names(form)); }
};

// A place among tagged members. As in a JSON object, undeclared keys are captured and barred.
class TaggedState final : public grammar::State {
 public:
  enum class Phase : std::uint8_t { between, key, captured, value };

  struct Place {
    ObjectProgress progress;
    const grammar::WordTrie* taken_keys = nullptr;  // Null while they are only the names.
    bool guessed = false;                           // Some undeclared keys are missing from them.
    Phase phase = Phase::between;
    std::uint32_t slot = 0;
    std::string_view key = {};  // The undeclared key just read, with its tag.

    bool operator==(const Place&) const = default;
  };

  static TaggedState* at(TaggedForm& shared, Place place) {
    const std::uint64_t hash =
        hash_of(place.progress.hash(), place.taken_keys, place.phase, place.slot, place.key);
    return shared.states.intern(
        hash, [&](const TaggedState& state) { return state.place_ == place; },
        [&] {
          place.key = shared.context.arena.copy_text(place.key);
          return shared.context.arena.make<TaggedState>(shared, place);
        });
  }

  TaggedState(TaggedForm& shared, const Place& place)
      : State(place.phase == Phase::captured), shared_(shared), place_(place) {}

  State* after_word(std::uint32_t word) override {
    // A tag is a word too, and leads to the state itself.
    if (place_.phase != Phase::key) return this;
    return moved_to(Phase::value, shared_.names().slot_of_word[word]);
  }

  State* after_text(std::string_view output) override {
    return moved_to(Phase::value, place_.slot, shared_.syntax.last_key(output));
  }

  std::span<const grammar::Edge> closing_edges() override {
    if (place_.phase == Phase::key) return key(shared_.form.closing_slots(place_.progress)).edges;
    return body().accepting ? std::span<const grammar::Edge>() : body().edges;
  }

 private:
  TaggedState* moved_to(Phase phase, std::uint32_t slot, std::string_view key = {}) {
    return at(shared_, {place_.progress, place_.taken_keys, place_.guessed, phase, slot, key});
  }

  const grammar::WordTrie* taken_keys() {
    return place_.taken_keys != nullptr ? place_.taken_keys : shared_.names().trie;
  }

  Body expand() override {
    if (place_.phase == Phase::between) return between();
    return place_.phase == Phase::key ? key(shared_.form.next_slots(place_.progress)) : value();
  }

  Body between() {
    Body body{.edges = {}, .accepting = shared_.form.may_end(place_.progress)};
    if (shared_.form.next_slots(place_.progress).empty()) return body;
    State* key = shared_.context.workspace.state({grammar::Edge::skip(moved_to(Phase::key, 0))});
    body.edges = shared_.context.arena.copy(std::array{shared_.syntax.before_key(key)});
    return body;
  }

  Body key(const std::vector<std::uint32_t>& slots) {
    Arena& arena = shared_.context.arena;
    const ObjectTable& table = shared_.form.table();
    std::vector<grammar::Edge> edges;
    std::uint64_t* offered = nullptr;
    for (const std::uint32_t slot : slots) {
      if (slot >= table.named) {
        edges.push_back(shared_.syntax.other_key(table.slots[slot], taken_keys(),
                                                 moved_to(Phase::captured, slot)));
        continue;
      }
      if (offered == nullptr) {
        offered = arena.array<std::uint64_t>(words_for_bits(table.named)).data();
        edges.push_back(grammar::Edge::read(shared_.names().trie, this));
        edges.back().enabled = offered;
      }
      set_bit(offered, shared_.names().word_of_slot[slot]);
    }
    return {.edges = arena.copy(edges),
            .speculative = place_.guessed && slots.back() >= table.named};
  }

  Body value() {
    Place next{{}, place_.taken_keys, place_.guessed || place_.phase == Phase::captured};
    if (!place_.key.empty()) {
      next.taken_keys = grammar::WordTrie::insert(shared_.context.arena, taken_keys(), place_.key);
    }
    std::vector<grammar::Edge> edges;
    for (const Move& move : shared_.form.moves(place_.progress, place_.slot)) {
      next.progress = shared_.form.after(place_.progress, place_.slot, move);
      shared_.syntax.add_value(*move.value, at(shared_, next), edges);
    }
    return {shared_.context.arena.copy(edges)};
  }

  TaggedForm& shared_;
  Place place_;
};

}  // namespace

grammar::State* tagged_state(Context& context, Shape& shape, const MemberTags& tags,
                             const regular::Expr* strings) {
  TaggedSyntax& syntax = *context.arena.make<TaggedSyntax>(context, tags, strings);
  std::vector<grammar::Edge> edges;
  for (ObjectForm* form : context.normal.objects(shape)) {
    if (!form->is_satisfiable()) continue;
    syntax.check(*form);
    TaggedForm& shared = *context.arena.make<TaggedForm>(context, syntax, *form);
    edges.push_back(grammar::Edge::skip(TaggedState::at(shared, {form->start()})));
  }
  return context.arena.make<grammar::FixedState>(grammar::State::Body{context.arena.copy(edges)});
}

}  // namespace guideway::schema
