#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "index/char_class.h"
#include "index/vocabulary_tables.h"
#include "regular/store.h"
#include "support/arena.h"
#include "support/memo.h"
#include "support/mutex.h"
#include "terminal/decoder.h"

namespace guideway::index {

// What a terminal does with whole classes of characters, from one point between characters on.
//
// Call a string plain if it has only `plain` classes and at most `length` characters. Inside a JSON
// string with a maxLength of 20, say, `plain` is every class that needs no escape, `length` is 20,
// `live` is the quote and the backslash, and `onward` is empty.
//
// A summary may understate `plain` and `length`, and overstate the other three. That only leaves
// more tokens to be walked byte by byte.
struct ClassSummary {
  // The terminal takes every plain string, written in UTF-8.
  Classes plain = 0;
  // The classes outside `plain` of which it may take a character after some plain string.
  Classes live = 0;
  // The classes inside `plain` of which it may take a character after one of full length.
  Classes onward = 0;
  std::uint8_t length = 0;
  // Whether it may accept after a plain string.
  bool accepts = false;
};

// Works out summaries, by a short search of an expression's derivatives, and keeps them. Any number
// of threads may use it at once.
class ClassSummaries {
 public:
  ClassSummaries(const VocabularyTables& tables, regular::Store& expressions, MemoryGauge* gauge)
      : tables_(tables), expressions_(expressions), arena_(gauge) {}

  // Null if it has not been worked out.
  const ClassSummary* find(const regular::Expr* expr, terminal::Encoding encoding) const;
  const ClassSummary& get(const regular::Expr* expr, terminal::Encoding encoding);

 private:
  class Search;

  // A set of characters, a transition and an expression, each seen through the classes.
  struct CharSetClasses {
    ClassCounts counts;
    ClassCoverage coverage;
  };
  struct ClassTransition {
    Classes touched;
    const regular::Expr* target;
  };
  struct ExprClasses {
    ClassCoverage coverage;  // Of all its transitions together.
    std::span<const ClassTransition> moves;
  };

  const CharSetClasses& describe(const regular::CharSet* chars);
  const ExprClasses& describe(const regular::Expr* expr);
  // Gives the summary that was kept first.
  const ClassSummary& keep(const regular::Expr* expr, terminal::Encoding encoding,
                           const ClassSummary& summary);

  const VocabularyTables& tables_;
  regular::Store& expressions_;
  Mutex mutex_;  // Nothing else is locked under it.
  Arena arena_ GUIDEWAY_GUARDED_BY(mutex_);
  Memo<std::pair<const regular::Expr*, terminal::Encoding>, ClassSummary> summaries_{arena_};
  Memo<const regular::CharSet*, CharSetClasses> sets_{arena_};
  Memo<const regular::Expr*, ExprClasses> exprs_{arena_};
};

}  // namespace guideway::index
