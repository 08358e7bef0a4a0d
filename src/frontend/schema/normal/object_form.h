#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "frontend/schema/normal/object_table.h"
#include "grammar/word_trie.h"

namespace guideway::schema {

// How far an object has been written, but for the text of its unnamed keys.
struct ObjectProgress {
  const Formula* rest = nullptr;
  std::uint32_t next = 0;                    // The first ordered slot that has not been passed.
  std::uint32_t required = 0;                // How many required keys are still to come.
  std::uint64_t size = 0;                    // It stops growing once it cannot matter.
  std::span<const std::uint64_t> used = {};  // A bit for each unordered name; empty if none is set.
  std::span<const std::uint64_t> taken = {};  // How many keys of each class; empty if all plenty.

  bool operator==(const ObjectProgress& other) const;
  std::uint64_t hash() const;
};

// The objects of one branch, as an automaton over members that never enters a dead end.
class ObjectForm {
 public:
  // The names as JSON text.
  struct Keys {
    const grammar::WordTrie* trie = nullptr;  // Null if there are none.
    std::span<std::uint32_t> slot_of_word;
    std::span<std::uint32_t> word_of_slot;
  };

  ObjectForm(NormalForm& normal, const Branch& branch);

  const ObjectTable& table() const { return table_; }
  const Keys& keys();
  // The names in another spelling, which must keep them distinct and live in the arena.
  Keys spell_keys(const std::function<std::string_view(std::string_view)>& spelling) const;

  bool is_satisfiable();
  Count count();
  bool is_closed_by_option() const { return table_.closed_by_option; }

  // The rest is for satisfiable forms, and progress that they gave.
  const ObjectProgress& start() const { return start_; }
  bool may_end(const ObjectProgress& progress);

  // The slots from which the next key may come, in order.
  std::vector<std::uint32_t> next_slots(const ObjectProgress& progress);

  // Enough of those slots for a shortest way to the end.
  std::vector<std::uint32_t> closing_slots(const ObjectProgress& progress);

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
  std::uint64_t keys_left(std::span<const std::uint64_t> taken, std::uint64_t slot) const;
  bool is_free(const ObjectProgress& progress, std::uint32_t slot) const;
  std::uint64_t spare_keys(std::span<const std::uint64_t> taken, std::uint64_t slot);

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
  Keys keys_;
  bool sizes_matter_;
  std::uint64_t size_ceiling_ = 1;
  bool known_satisfiable_ = false;
};

}  // namespace guideway::schema
