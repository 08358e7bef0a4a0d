#include "matcher/planner.h"

#include <algorithm>
#include <string>
#include <vector>

#include "support/scratch_map.h"
#include "support/sorted.h"
#include "support/work.h"

namespace guideway::matcher {
namespace {

using grammar::Edge;
using grammar::WordCursor;
using index::Place;

// The working memory for one plan at a time.
class Planner {
 public:
  const Plan* run(const Position& position, Closures& closures, index::Index& index,
                  grammar::Workspace& workspace) {
    reset(closures, index, workspace);
    const Visit root{index.root(), false, position.strips_space};
    for (const Thread& thread : position.threads) read(root, thread);
    for (const Thread& thread : position.closure->threads) read(root, thread);
    if (position.closure->reads_tokens) add_named_tokens(*position.closure);
    if (position.strips_space) add_stripped_tokens(*position.closure);
    while (!exits_.empty()) follow_exits();

    Arena& arena = workspace.arena;
    if (!singles_.empty()) lists_.emplace_back(arena.copy(singles_));
    sort_distinct(bitmaps_);
    sort_distinct(suspects_);
    return arena.make<Plan>(arena.copy(bitmaps_), arena.copy(lists_), arena.copy(suspects_));
  }

 private:
  // The tokens that some threads are to read.
  struct Visit {
    Place place;
    bool unsure = false;  // The way here rests on a guess.
    bool skips_space = false;
  };

  // Tokens that go on past the end of an edge.
  struct Exit {
    Place place;
    bool unsure;
    Point point;

    auto operator<=>(const Exit&) const = default;
  };

  struct WordStep {
    Place place;
    WordCursor at;
  };

  struct BarredStep {
    Place place;
    Thread thread;
    std::size_t depth;
    char byte;
  };

  void reset(Closures& closures, index::Index& index, grammar::Workspace& workspace) {
    closures_ = &closures;
    index_ = &index;
    workspace_ = &workspace;
    bitmaps_.clear();
    lists_.clear();
    singles_.clear();
    suspects_.clear();
    exits_.clear();
    done_.clear();
  }

  // Exits at one place go on together, which merges their stacks.
  void follow_exits() {
    round_.swap(exits_);
    exits_.clear();
    sort_distinct(round_);
    for (std::size_t i = 0; i < round_.size();) {
      const Exit& first = round_[i];
      points_.clear();
      for (;
           i < round_.size() && round_[i].place == first.place && round_[i].unsure == first.unsure;
           ++i) {
        points_.push_back(round_[i].point);
      }
      const Closure* closure = closures_->make(points_);
      const Visit visit{first.place, first.unsure || closure->speculative};
      if (!done_.insert({first.place.id(), address_of(closure) + (visit.unsure ? 1 : 0)})) continue;
      for (const Thread& thread : closure->threads) read(visit, thread);
    }
  }

  void read(const Visit& visit, const Thread& thread) {
    spend();
    if (thread.edge->kind == Edge::Kind::terminal) read_terminal(visit, thread);
    if (thread.edge->kind == Edge::Kind::words) read_words(visit, thread);
  }

  void read_terminal(const Visit& visit, const Thread& thread) {
    const terminal::State* state = thread.terminal;
    if (thread.words.at || visit.skips_space) state = without_barred(visit, thread);
    if (state == nullptr) return;
    const index::Entry& entry = index_->scan(visit.place, state);
    const bool unsure = visit.unsure || (thread.edge->unsure_end && entry.reaches_end());
    add(entry, unsure);
    if (!entry.reaches_end() || (thread.stack->ends_output() && thread.edge->next->is_final())) {
      return;
    }
    if (const Place exit = index_->exit(entry)) {
      exits_.push_back({exit, unsure, {thread.edge->next, thread.stack}});
    }
  }

  // The thread's terminal, less the few token beginnings that lead only to barred words. Those are
  // nearly always the same (a closing quote), so the index knows the result already.
  const terminal::State* without_barred(const Visit& visit, const Thread& thread) {
    dead_ends_.clear();
    if (visit.skips_space) dead_ends_.emplace_back(" ");
    barred_steps_.clear();
    if (thread.words.at) push_barred_steps(visit.place, thread, 0);
    while (!barred_steps_.empty()) {
      const BarredStep step = barred_steps_.back();
      barred_steps_.pop_back();
      path_.resize(step.depth);
      path_ += step.byte;
      if (is_unbarred(workspace_->terminals, step.thread)) {
        push_barred_steps(step.place, step.thread, step.depth + 1);
      } else {
        dead_ends_.push_back(path_);
      }
    }
    if (dead_ends_.empty()) return thread.terminal;
    prefixes_.assign(dead_ends_.begin(), dead_ends_.end());
    return workspace_->terminals.avoiding(thread.terminal, prefixes_);
  }

  // Queues each byte that tokens, the terminal and the barred words all have next.
  void push_barred_steps(Place place, const Thread& thread, std::size_t depth) {
    if (thread.edge->open_ended && !index_->may_hold(place, '"')) return;
    const auto push = [&](char byte) {
      spend();
      const Place child = index_->child(place, static_cast<std::uint8_t>(byte));
      if (!child) return;
      Thread next = thread;
      next.terminal = workspace_->terminals.next(thread.terminal, static_cast<std::uint8_t>(byte));
      if (next.terminal == nullptr) return;
      next.words = thread.words.next(byte);
      if (next.words.at) barred_steps_.push_back({child, next, depth, byte});
    };
    if (thread.words.escape != 0) {
      for (const std::uint8_t byte : index_->child_bytes(place)) push(static_cast<char>(byte));
      return;
    }
    push('\\');
    thread.words.at.for_each_next([&](char byte, WordCursor /*next*/) {
      if (byte != '\\') push(byte);
    });
  }

  void read_words(const Visit& visit, const Thread& thread) {
    const Edge& edge = *thread.edge;
    std::vector<TokenId>& tokens = visit.unsure ? suspects_ : singles_;
    bool skips_space = visit.skips_space;
    word_steps_.assign(1, {visit.place, thread.words.at});
    while (!word_steps_.empty()) {
      const WordStep step = word_steps_.back();
      word_steps_.pop_back();
      spend();
      step.at.for_each_next([&](char byte, WordCursor at) {
        if ((skips_space && byte == ' ') || !offers_below(edge, at)) return;
        const Place place = index_->child(step.place, static_cast<std::uint8_t>(byte));
        if (!place) return;
        for (const TokenId token : index_->tokens_at(place)) tokens.push_back(token);
        if (at.continues()) word_steps_.push_back({place, at});
        if (offers(edge, at) && !index_->child_bytes(place).empty()) {
          exits_.push_back({place, visit.unsure, {edge.next, thread.stack, at.node->first_word}});
        }
      });
      skips_space = false;
    }
  }

  void add(const index::Entry& entry, bool unsure) {
    const std::uint32_t* bitmap = entry.bitmap();
    if (bitmap == nullptr && entry.list().empty()) return;
    if (!done_.insert({address_of(&entry), unsure ? 1U : 0U})) return;
    if (!unsure && bitmap != nullptr) {
      bitmaps_.push_back(bitmap);
    } else if (!unsure) {
      lists_.push_back(entry.list());
    } else if (bitmap == nullptr) {
      suspects_.insert(suspects_.end(), entry.list().begin(), entry.list().end());
    } else {
      for (TokenId token = 0; token < token_count(); ++token) {
        if (is_allowed(bitmap, token)) suspects_.push_back(token);
      }
    }
  }

  void add_named_tokens(const Closure& closure) {
    for (const Thread& thread : closure.threads) {
      if (thread.edge->kind != Edge::Kind::tokens) continue;
      const grammar::TokenSet& tokens = *thread.edge->tokens;
      if (!tokens.negated) {
        lists_.push_back(tokens.ids);
        continue;
      }
      const std::span<std::uint32_t> bitmap =
          workspace_->arena.array<std::uint32_t>(workspace_->vocabulary.mask_words());
      for (TokenId token = 0; token < token_count(); ++token) {
        if (!workspace_->vocabulary.token_bytes(token).empty()) allow(bitmap.data(), token);
      }
      for (const TokenId token : tokens.ids) forbid(bitmap.data(), token);
      bitmaps_.push_back(bitmap.data());
    }
  }

  void add_stripped_tokens(const Closure& closure) {
    const Place place = index_->child(index_->root(), ' ');
    if (!place) return;
    lists_.push_back(index_->tokens_at(place));
    for (const Thread& thread : closure.threads) read({place}, thread);
  }

  TokenId token_count() const { return static_cast<TokenId>(workspace_->vocabulary.size()); }

  Closures* closures_ = nullptr;
  index::Index* index_ = nullptr;
  grammar::Workspace* workspace_ = nullptr;

  std::vector<const std::uint32_t*> bitmaps_;
  std::vector<std::span<const TokenId>> lists_;
  std::vector<TokenId> singles_;
  std::vector<TokenId> suspects_;

  std::vector<Exit> exits_;
  std::vector<Exit> round_;
  std::vector<Point> points_;
  ScratchMap<2> done_;  // Entries added, and closures read at a place.
  std::vector<WordStep> word_steps_;
  std::vector<BarredStep> barred_steps_;
  std::string path_;
  std::vector<std::string> dead_ends_;
  std::vector<std::string_view> prefixes_;
};

}  // namespace

const Plan* make_plan(const Position& position, Closures& closures, index::Index& index,
                      grammar::Workspace& workspace) {
  thread_local Planner planner;
  return planner.run(position, closures, index, workspace);
}

}  // namespace guideway::matcher
