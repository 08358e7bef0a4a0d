#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "frontend/schema/normal/object_form.h"
#include "frontend/schema/states/interned_state.h"
#include "frontend/schema/states/member_syntax.h"
#include "frontend/schema/states/unordered_members.h"

namespace guideway::schema {

// What the states of one form in one syntax share.
struct ObjectRules {
  ObjectRules(Arena& arena, ObjectForm& object_form, MemberSyntax& member_syntax);

  // The literals of some named slots.
  const grammar::BitTree* literals_of(Arena& arena, const grammar::BitTree* slots);

  // The slots that have a value to write, by about how long their shortest members are.
  std::span<const std::uint32_t> slots_by_price(Context& context);

  // The last name that must come and has plenty of values, if no formula bears on it. Until
  // that member's value, an object can still come out different from any number of others.
  std::optional<std::uint32_t> deciding_slot(Context& context);

  ObjectForm& form;
  MemberSyntax& syntax;
  const grammar::LiteralTrie* names = nullptr;  // Null if there are none.
  std::span<std::uint32_t> slot_of_literal;
  std::span<std::uint32_t> literal_of_slot;
  // The last argument and result of literals_of(), which the next is much like.
  const grammar::BitTree* last_slots = nullptr;
  const grammar::BitTree* last_literals = nullptr;
  std::span<std::uint32_t> slot_of_rank;  // Made for the first draft.
  std::span<const std::uint32_t> by_price;
  std::optional<std::optional<std::uint32_t>> known_deciding_slot;
  Memo<std::uint32_t, UnorderedMembers*> unordered_members;  // By depth.
};

// For each class of keys, how many were written whose text is missing, or kUncounted.
struct MissingKeys {
  std::span<const std::uint32_t> counts = {};  // Empty if there are none at all.

  bool operator==(const MissingKeys& other) const {
    return std::ranges::equal(counts, other.counts);
  }
  std::uint32_t in(std::size_t number) const { return counts.empty() ? 0 : counts[number]; }
};

struct ObjectKey {
  enum class Phase : std::uint8_t {
    between,  // At the start, or after a member.
    key,
    captured,  // After an unnamed key whose text has yet to be noted.
    colon,
    deciding,  // Before the value of the deciding slot, when the matches have yet to be found.
    value,
  };

  ObjectRules* rules;
  ObjectProgress progress;
  ExcludedStrings taken_keys = {};  // The names, and the other keys so far.
  MissingKeys missing_keys = {};
  Phase phase = Phase::between;
  std::uint32_t depth = 0;
  std::uint32_t slot = 0;  // That of the key just read.
  // If not zero, it is an item of a set with at most so many before it, and its deciding member is
  // still to come.
  std::uint32_t earlier = 0;
  std::string_view key = {};  // Its literal, if it is unnamed: it is added to taken_keys later.

  bool operator==(const ObjectKey&) const = default;
  std::uint64_t hash() const;
  void keep(Arena& arena) { key = arena.copy_text(key); }
};

// A position among the members of an object. It captures each key that is not a name. Its guess
// there knows the earlier keys, and how many are missing.
class ObjectState final : public InternedState<ObjectState, ObjectKey>, public grammar::Capture {
 public:
  using Phase = ObjectKey::Phase;

  ObjectState(Context& context, const ObjectKey& key)
      : InternedState(
            context, key,
            key.phase == Phase::captured || key.phase == Phase::deciding ? this : nullptr) {}

  const ObjectKey& key() const { return key_; }
  ObjectForm& form() const { return key_.rules->form; }

  // In the key phase: the literal of a name that every way on may as well start with.
  std::optional<std::uint32_t> unavoidable_literal() const;

  RuleState* after_literal(std::uint32_t literal) override;
  RuleState* after_text(const grammar::Written& output) override;
  Odds odds() override;
  std::optional<std::uint32_t> likely_literal(std::uint32_t first, std::uint32_t end) override;
  std::span<const grammar::Edge> closing_edges() override;
  std::optional<AfterAnyLiteral> after_any_literal() override;

 private:
  MemberSyntax& syntax() const { return key_.rules->syntax; }

  Body expand() override;
  Body between();
  Body keys(const ObjectForm::Offer& offer);
  Body value();
  Body guessed_value();
  ObjectState* plain_value();
  // The first offered name from a rank on whose literal is among these.
  std::optional<std::uint32_t> literal_from(std::uint32_t rank, std::uint32_t first,
                                            std::uint32_t end);
  std::uint32_t rank_after_written() const;
  std::span<const grammar::Edge> closing_between();
  std::span<const grammar::Edge> closing_keys();
  std::span<const grammar::Edge> with(std::span<const grammar::Edge> edges,
                                      const grammar::Edge& another);
  // The edges, and a detour to the others.
  std::span<const grammar::Edge> or_else(std::span<const grammar::Edge> edges,
                                         std::span<const grammar::Edge> others);
  const grammar::Guess* guess_for(const Slot& slot, std::uint32_t missing);
  MissingKeys with_key_missing(bool is_needed) const;
  // Null unless that is the quicker way to close the object from here.
  UnorderedMembers* unordered_members();

  ObjectForm::Offer offer_;  // In the key phase.
  // In the value phase, if not zero: only so many edges, which come first, bring the end nearer.
  std::size_t helping_edges_ = 0;
  std::optional<std::span<const grammar::Edge>> closing_edges_;
};

}  // namespace guideway::schema
