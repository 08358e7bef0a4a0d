#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "frontend/schema/normal/object_form.h"
#include "frontend/schema/states/member_syntax.h"
#include "frontend/schema/states/place_state.h"

namespace guideway::schema {

// What the states of one form in one syntax share.
struct ObjectRules {
  ObjectRules(Arena& arena, ObjectForm& object_form, MemberSyntax& member_syntax);

  // The words of some named slots.
  const grammar::BitTree* words_of(Arena& arena, const grammar::BitTree* slots);

  ObjectForm& form;
  MemberSyntax& syntax;
  const grammar::LiteralTrie* names = nullptr;  // Null if there are none.
  std::span<std::uint32_t> slot_of_word;
  std::span<std::uint32_t> word_of_slot;
  // The last argument and result of words_of(), which the next is much like.
  const grammar::BitTree* last_slots = nullptr;
  const grammar::BitTree* last_words = nullptr;
};

struct ObjectPlace {
  enum class Phase : std::uint8_t {
    between,  // At the start, or after a member.
    key,
    captured,  // After an unnamed key whose text has yet to be noted.
    colon,
    value,
  };

  ObjectRules* rules;
  ObjectProgress progress;
  BarredStrings taken_keys = {};  // The names, and the other keys so far.
  bool guessed = false;           // Some of those other keys are missing.
  Phase phase = Phase::between;
  std::uint32_t depth = 0;
  std::uint32_t slot = 0;     // That of the key just read.
  std::string_view key = {};  // Its word, if it is unnamed: it is added to taken_keys later.

  bool operator==(const ObjectPlace&) const = default;
  std::uint64_t hash() const;
  void keep(Arena& arena) { key = arena.copy_text(key); }
};

// A place among the members of an object.
class ObjectState final : public PlaceState<ObjectState, ObjectPlace> {
 public:
  using Phase = ObjectPlace::Phase;

  ObjectState(Context& context, const ObjectPlace& place)
      : PlaceState(context, place, place.phase == Phase::captured) {}

  const ObjectPlace& place() const { return place_; }
  ObjectForm& form() const { return place_.rules->form; }

  // In the key phase: the word of a name that every way on may as well start with.
  std::optional<std::uint32_t> unavoidable_word() const;

  RuleState* after_literal(std::uint32_t word) override;
  RuleState* after_text(std::string_view output) override;
  RuleState* captured_rule() override;
  std::span<const grammar::Edge> closing_edges() override;

 private:
  MemberSyntax& syntax() const { return place_.rules->syntax; }

  Body expand() override;
  Body between();
  Body key(const ObjectForm::Offer& offer);
  Body value();

  ObjectForm::Offer offer_;  // In the key phase.
  RuleState* captured_rule_ = nullptr;
  std::span<const grammar::Edge> closing_edges_;  // Empty if they are all, or not known yet.
};

}  // namespace guideway::schema
