#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "frontend/schema/normal/object_table.h"
#include "grammar/bit_tree.h"

namespace guideway::schema {

struct ObjectRules;
class Witness;

// How far an object has been written, but for the text of its unnamed keys.
struct ObjectProgress {
  const Formula* rest = nullptr;
  std::uint32_t next = 0;                  // The first ordered slot that has not been passed.
  std::uint32_t required = 0;              // How many required keys are still to come.
  std::uint64_t size = 0;                  // It stops growing once it cannot matter.
  const grammar::BitTree* used = nullptr;  // The slots of the unordered names so far, if any.
  std::uint64_t used_hash = 0;
  std::uint32_t used_optional = 0;            // How many of them are not required.
  std::span<const std::uint64_t> taken = {};  // How many keys of each class; empty if all plenty.

  bool operator==(const ObjectProgress& other) const;
  std::uint64_t hash() const;
};

// The objects of one branch, as an automaton over members that never enters a dead end.
class ObjectForm {
 public:
  // The slots from which the next key may come.
  struct Offer {
    const grammar::BitTree* names = nullptr;  // Null if there are none.
    std::span<const std::uint32_t> classes = {};

    bool is_empty() const { return names == nullptr && classes.empty(); }
  };

  ObjectForm(NormalForm& normal, const Branch& branch);

  const ObjectTable& table() const { return table_; }
  // For whoever writes the objects as JSON.
  ObjectRules*& json_rules() { return json_rules_; }

  bool is_satisfiable();
  Count count();
  bool is_closed_by_option() const { return table_.closed_by_option; }

  // The rest is for satisfiable forms, and progress that they gave.
  const ObjectProgress& start() const { return start_; }
  bool may_end(const ObjectProgress& progress);

  // It takes time only for the slots that the formula mentions, and for those in which the result
  // differs from the one before.
  Offer offer(const ObjectProgress& progress);

  // Enough of an offer for a shortest way to the end.
  Offer closing_offer(const ObjectProgress& progress, const Offer& offer);

  // Where keys may come in any order, a required name of the offer: it may as well come first.
  std::optional<std::uint32_t> unavoidable_name(const ObjectProgress& progress,
                                                const Offer& offer) const;

  // Whether there will always be plenty of members to add.
  bool is_endless(const ObjectProgress& progress);

  std::uint64_t keys_left(std::span<const std::uint64_t> taken, std::uint64_t slot) const;

  // False if a member that leaves the formula as it is can only put the end off.
  bool may_need_more_keys(const ObjectProgress& progress) const {
    return progress.rest->mentions_size ||
           (sizes_matter_ && progress.size + progress.required < table_.min_size);
  }

  // The classes of values for a key from one of those slots.
  std::vector<Move> moves(const ObjectProgress& progress, std::uint32_t slot);

  ObjectProgress after(const ObjectProgress& progress, std::uint32_t slot, const Move& move);

 private:
  class Search;
  class Offering;

  // The names of a range of slots that can be written, less those used.
  struct Window {
    std::uint32_t first = 0;
    std::uint32_t end = 0;
    const grammar::BitTree* used = nullptr;
    const grammar::BitTree* names = nullptr;
  };

  // What a search knows of the keys to come, leaving their order aside.
  struct Outlook {
    const Formula* rest;
    std::uint64_t size;
    std::uint64_t required;
    std::uint64_t spare;  // Optional keys that can still be added. Zero unless sizes matter.
    std::vector<std::uint64_t> taken;
  };

  bool is_class(std::uint64_t slot) const { return slot >= table_.named; }
  bool is_plain(const Formula* rest) const { return rest->is_true() && !sizes_matter_; }
  bool is_free(const ObjectProgress& progress, std::uint32_t slot) const;
  std::uint64_t spare_keys(std::span<const std::uint64_t> taken, std::uint64_t slot);
  // For each named slot, and their end: how many spare keys come before it. Empty unless sizes
  // matter.
  std::span<const std::uint32_t> spare_sums();
  const grammar::BitTree* open_names(Window window);

  Outlook outlook(const ObjectProgress& progress);
  void skip(Outlook& outlook, std::uint64_t slot);
  Outlook take(Outlook outlook, std::uint64_t slot, const Move& move);
  std::vector<Move> divide(const Outlook& outlook, std::uint64_t slot);
  bool can_finish(Outlook outlook);
  Count count_by_walking();

  NormalForm& normal_;
  Formulas formulas_;
  ObjectTable table_;
  ObjectProgress start_;
  Witness* witness_ = nullptr;
  Window last_window_;
  std::span<const std::uint32_t> spare_sums_;
  ObjectRules* json_rules_ = nullptr;
  bool sizes_matter_;
  std::uint64_t size_ceiling_ = 1;
  bool known_satisfiable_ = false;
};

}  // namespace guideway::schema
