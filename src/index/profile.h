#pragma once

#include <cstdint>
#include <mutex>
#include <span>

#include "index/char_class.h"
#include "index/vocabulary_tables.h"
#include "regular/store.h"
#include "support/arena.h"
#include "support/intern_table.h"
#include "terminal/decoder.h"

namespace guideway::index {

// What a terminal does with whole classes of characters, from one point between characters on.
// Call a string plain if it has only `plain` classes and at most `length` characters.
struct Profile {
  // The terminal takes every plain string, spelled in UTF-8.
  Classes plain = 0;
  // After a plain string, it takes no character outside `plain` but those of these classes.
  Classes live = 0;
  // After one of full length, it takes none inside `plain` but those of these.
  Classes onward = 0;
  std::uint8_t length = 0;
  // Whether it may accept after a plain string.
  bool accepts = false;
};

// Works out profiles and keeps them. Any number of threads may use it at once.
class Profiles {
 public:
  Profiles(const VocabularyTables& tables, regular::Store& expressions, MemoryGauge* gauge)
      : tables_(tables), expressions_(expressions), arena_(gauge) {}

  // Null if it has not been worked out.
  const Profile* find(const regular::Expr* expr, terminal::Encoding spelling) const;
  const Profile& get(const regular::Expr* expr, terminal::Encoding spelling);

 private:
  class Search;

  struct KnownProfile {
    const regular::Expr* expr;
    terminal::Encoding spelling;
    Profile profile;
  };
  struct KnownSet {
    const regular::CharSet* chars;
    CharTally tally;
    Coverage coverage;
  };

  // A transition, seen through the classes.
  struct Step {
    Classes touched;
    const regular::Expr* target;
  };
  struct KnownExpr {
    const regular::Expr* expr;
    Coverage coverage;  // Of all its transitions together.
    std::span<const Step> steps;
  };

  const KnownSet& describe(const regular::CharSet* chars);
  const KnownExpr& describe(const regular::Expr* expr);
  // Gives the profile that was kept first.
  const Profile& keep(const regular::Expr* expr, terminal::Encoding spelling,
                      const Profile& profile);

  const VocabularyTables& tables_;
  regular::Store& expressions_;
  std::mutex mutex_;  // Guards the arena and inserts. Nothing else is locked under it.
  Arena arena_;
  InternTable<const KnownProfile> profiles_{arena_};
  InternTable<const KnownSet> sets_{arena_};
  InternTable<const KnownExpr> exprs_{arena_};
};

}  // namespace guideway::index
