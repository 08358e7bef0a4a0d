#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "completion/refiner.h"
#include "grammar/workspace.h"
#include "mask/planner.h"
#include "parser/clip_search.h"
#include "parser/parser.h"
#include "runtime/cache.h"
#include "support/memo.h"
#include "support/memory_account.h"
#include "support/mutex.h"

// The runtime: what ties the parser, the masks and the completions of a constraint to a Matcher.
//
//   Cache    What all the constraints of a Compiler share: terminals, the token index and bans.
//   Program  One constraint in one cache: its grammar, and all that has been worked out about it.
//   Lease    A holder's claim on a Program, which can be taken away between two calls.
//   Decoder  One output. It has a History of steps, and may have a Budget.
//
// Memory: a Program keeps its Cache alive, and leases keep the Program alive. Both only grow, so a
// plain pointer into either is good for as long as a lease is in use. A Decoder owns no part of
// them, and what it needs to survive an eviction is plain data.
// Locks: completion's, then the program's, then the cache's. Work that was done before takes none.
namespace guideway::runtime {

// Builds a constraint's grammar. It is called again for each new Cache, so it owns its source.
using Recipe = std::function<grammar::RuleState*(grammar::Workspace&)>;

// Any number of threads may use it at once.
class Program {
 public:
  // What bans and budgets need, for outputs with one set of stop tokens.
  struct Conditions {
    Conditions(const completion::Completer::Parts& parts, std::span<const TokenId> stop_tokens)
        : completer(parts, stop_tokens), refiner(&parts.gauge) {}

    completion::Completer completer;
    completion::Refiner refiner;
  };

  // Compiles in the caller's WorkScope.
  Program(std::shared_ptr<Cache> cache, const Recipe& recipe);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  Cache& cache() const { return *cache_; }
  // Its part of the cache's essential bytes.
  MemoryAccount& essential() { return essential_; }
  const std::vector<Unenforced>& unenforced() const { return workspace_.unenforced; }

  const parser::ParserState* start() const { return start_; }
  const completion::Recognizer& recognizer() const { return recognizer_; }
  mask::Planner& planner() { return planner_; }

  // Runs calls on grammar states.
  template <typename Call>
  auto with_grammar(Call call) GUIDEWAY_EXCLUDES(mutex_) {
    const MutexLock lock(mutex_);
    return call();
  }

  // The stop tokens are sorted.
  Conditions& conditions(std::span<const TokenId> stop_tokens) GUIDEWAY_EXCLUDES(mutex_);

  // The grammar's, or null if it has none. Under a ban it says nothing, so then it is null too.
  const grammar::StaticBound* static_bound() GUIDEWAY_EXCLUDES(mutex_);

  bool has_clips() const { return workspace_.clips != 0; }
  // The first call runs the program's recipe again, for a grammar that marks its clips.
  parser::ClipSearch start_clip_search(const Recipe& recipe) GUIDEWAY_EXCLUDES(mutex_);

 private:
  completion::Recognizer compile(const Recipe& recipe);
  void start_under_ban();

  std::shared_ptr<Cache> cache_;
  MemoryAccount essential_;  // Given up after the arena, or the cache would seem full in between.
  // The program's lock. It guards the arena, and so the grammar, the parser's and the planner's
  // inserts, and those into the memos here.
  Mutex mutex_;
  Arena arena_;
  grammar::Workspace workspace_;
  parser::Parser parser_;
  mask::Planner planner_;
  const parser::ParserState* start_ = nullptr;
  completion::FilteredTokens* filtered_tokens_ = nullptr;  // Null if there is no ban.
  const completion::Recognizer recognizer_;
  Memo<SpanKey<TokenId>, Conditions*> conditions_{arena_};
  Memo<const parser::ParserState*, std::optional<grammar::StaticBound>> static_bounds_{arena_};
  Memo<const parser::ParserState*, grammar::RuleState*> marked_starts_{arena_};
};

}  // namespace guideway::runtime
