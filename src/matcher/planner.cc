#include "matcher/planner.h"

#include <algorithm>
#include <vector>

#include "matcher/barred_walk.h"
#include "support/scratch_map.h"
#include "support/sorted.h"
#include "support/work.h"

namespace guideway::matcher {
namespace {

using grammar::Edge;
using grammar::WordCursor;
using index::Place;

// With so few tokens left, a limited edge may be unable to finish a character that it starts.
constexpr std::uint32_t kLongestCharacter = 3;

// The working memory for one plan at a time.
class Planner {
 public:
  void run(const Position& position, const PlanningTools& tools, bool surveying) {
    reset(tools, surveying);
    const Visit root{index_->root(), false, position.strips_space};
    for (const Thread& thread : position.threads) read(root, thread);
    for (const Thread& thread : position.closure->threads) read(root, thread);
    if (position.closure->reads_tokens) add_named_tokens(*position.closure);
    if (position.strips_space) add_stripped_tokens(*position.closure);
    while (!exits_.empty()) follow_exits();
  }

  const Survey* survey() {
    Arena& arena = workspace_->arena;
    sort_distinct(singles_);
    return arena.make<Survey>(arena.copy(scans_), arena.copy(named_), arena.copy(singles_),
                              arena.copy(word_threads_));
  }

  const Plan* plan() {
    Arena& arena = workspace_->arena;
    // An enum's first tokens may be so many that a bitmap is quicker.
    if (singles_.size() > workspace_->vocabulary.mask_words() / 8) {
      own_.push_back(index_->keep(singles_));
    } else if (!singles_.empty()) {
      own_.push_back({nullptr, arena.copy(singles_)});
    }
    sort_distinct(suspects_);
    return arena.make<Plan>(&index_->blends().of(shared_), arena.copy(own_), arena.copy(suspects_));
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

  void reset(const PlanningTools& tools, bool surveying) {
    closures_ = &tools.closures;
    index_ = &tools.index;
    workspace_ = &tools.workspace;
    surveying_ = surveying;
    scans_.clear();
    named_.clear();
    word_threads_.clear();
    shared_.clear();
    own_.clear();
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
      if (!done_.insert({first.place.id(), address_of(closure) + (first.unsure ? 1 : 0)})) continue;
      for (const Thread& thread : closure->threads) {
        read({first.place, first.unsure || thread.speculative}, thread);
      }
    }
  }

  void read(const Visit& visit, const Thread& thread) {
    spend();
    if (thread.edge->kind == Edge::Kind::terminal) read_terminal(visit, thread);
    if (thread.edge->kind == Edge::Kind::words) read_words(visit, thread);
  }

  void read_terminal(const Visit& visit, const Thread& thread) {
    const terminal::State* state = thread.terminal;
    // Far into tokens, few bytes follow, and most terminals take none of them.
    const auto may_take = [&](std::uint8_t byte) { return state->may_take(byte); };
    if (visit.place != index_->root() &&
        std::ranges::none_of(index_->child_bytes(visit.place), may_take))
      return;
    if (thread.words.at || visit.skips_space) {
      state =
          barred_.narrow(*index_, workspace_->terminals, visit.place, thread, visit.skips_space);
    }
    if (state == nullptr) return;
    const index::Entry& entry = index_->scan(visit.place, state);
    const Edge& edge = *thread.edge;
    const bool unsure = visit.unsure || (edge.unsure_end && entry.reaches_end());
    const bool is_running_out =
        edge.max_tokens != 0 && edge.max_tokens - thread.tokens <= kLongestCharacter;
    if (unsure == visit.unsure && !is_running_out) {
      add(entry.tokens(), unsure, {visit.place, state, {}, thread});
    } else {
      for (const index::Outcome& outcome : index_->outcomes(visit.place, state)) {
        const bool in_doubt = outcome.state->accepting() ? unsure : visit.unsure || is_running_out;
        add(outcome.tokens, in_doubt, {visit.place, state, {}, thread});
      }
    }
    if (!entry.reaches_end() || (thread.stack->ends_output() && thread.edge->next->is_final())) {
      return;
    }
    if (const Place exit = index_->exit(entry)) {
      exits_.push_back({exit, unsure, {thread.edge->next, thread.stack}});
    }
  }

  void read_words(const Visit& visit, const Thread& thread) {
    const Edge& edge = *thread.edge;
    std::vector<TokenId>& tokens = visit.unsure ? suspects_ : singles_;
    const std::size_t singles_before = singles_.size();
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
    if (surveying_ && singles_.size() != singles_before) word_threads_.push_back(thread);
  }

  void add(const index::TokenSet& tokens, bool unsure, Survey::Scan source) {
    if (tokens.bitmap == nullptr && tokens.list.empty()) return;
    if (unsure) {
      for_each_token(tokens, workspace_->vocabulary.mask_words(),
                     [&](TokenId token) { suspects_.push_back(token); });
    } else if (surveying_) {
      source.tokens = tokens;
      scans_.push_back(source);
    } else if (done_.insert({address_of(tokens.bitmap) | address_of(tokens.list.data()), 0})) {
      shared_.push_back(tokens);
    }
  }

  void add_named_tokens(const Closure& closure) {
    for (const Thread& thread : closure.threads) {
      if (thread.edge->kind != Edge::Kind::tokens) continue;
      const index::TokenSet tokens = members_of(*thread.edge->tokens);
      own_.push_back(tokens);
      named_.push_back({tokens, {thread.edge->next, thread.stack}});
    }
  }

  index::TokenSet members_of(const grammar::TokenSet& tokens) {
    if (!tokens.negated) return {nullptr, tokens.ids};
    if (tokens.members == nullptr) {
      const Vocabulary& vocabulary = workspace_->vocabulary;
      std::uint32_t* bitmap =
          workspace_->arena.array<std::uint32_t>(vocabulary.mask_words()).data();
      for (TokenId token = 0; static_cast<std::size_t>(token) < vocabulary.size(); ++token) {
        if (!vocabulary.token_bytes(token).empty()) allow(bitmap, token);
      }
      for (const TokenId token : tokens.ids) forbid(bitmap, token);
      tokens.members = bitmap;
    }
    return {tokens.members, {}};
  }

  void add_stripped_tokens(const Closure& closure) {
    const Place place = index_->child(index_->root(), ' ');
    if (!place) return;
    for (const TokenId token : index_->tokens_at(place)) suspects_.push_back(token);
    for (const Thread& thread : closure.threads) read({place}, thread);
  }

  Closures* closures_ = nullptr;
  index::Index* index_ = nullptr;
  grammar::Workspace* workspace_ = nullptr;

  std::vector<index::TokenSet> shared_;
  std::vector<index::TokenSet> own_;
  std::vector<TokenId> singles_;
  std::vector<TokenId> suspects_;

  std::vector<Exit> exits_;
  std::vector<Exit> round_;
  std::vector<Point> points_;
  ScratchMap<2> done_;  // Sets added, and closures read at a place.
  std::vector<WordStep> word_steps_;
  BarredWalk barred_;

  bool surveying_ = false;
  std::vector<Survey::Scan> scans_;
  std::vector<Survey::Named> named_;
  std::vector<Thread> word_threads_;
};

thread_local Planner thread_planner;

}  // namespace

const Plan* make_plan(const Position& position, const PlanningTools& tools) {
  Planner& planner = thread_planner;
  planner.run(position, tools, false);
  return planner.plan();
}

const Survey* make_survey(const Position& position, const PlanningTools& tools) {
  Planner& planner = thread_planner;
  planner.run(position, tools, true);
  return planner.survey();
}

}  // namespace guideway::matcher
