#include "matcher/parser.h"

#include <algorithm>

#include "support/sorted.h"
#include "support/thread_scratch.h"
#include "support/work.h"

namespace guideway::matcher {
namespace {

using grammar::Edge;

bool names(const grammar::NamedTokens& tokens, const Symbol& symbol) {
  const bool listed = std::ranges::binary_search(tokens.ids, symbol.token);
  return tokens.negated ? symbol.has_text && !listed : listed;
}

bool read_in_word(Thread& thread, char byte, std::vector<Point>& points) {
  const Edge& edge = *thread.edge;
  const grammar::LiteralCursor at = thread.words.at = thread.words.at.next(byte);
  if (!at || !still_offers(edge, at)) return false;
  if (offers(edge, at)) points.push_back({edge.next, thread.stack, at.node->first_literal});
  return offers_longer(edge, at);
}

// Charges a token to the threads that limit theirs, and ends those that have too few left. To
// finish a character may take a token for each byte.
void count_token(std::vector<Thread>& threads) {
  bool counted = false;
  for (Thread& thread : threads) {
    if (thread.edge->max_tokens == 0) continue;
    ++thread.tokens;
    counted = true;
  }
  if (!counted) return;
  std::erase_if(threads, [](const Thread& thread) {
    if (thread.edge->max_tokens == 0) return false;
    const std::uint32_t needed = std::max<std::uint32_t>(1, thread.terminal->decoder().digits);
    return thread.edge->max_tokens - thread.tokens < needed;
  });
}

}  // namespace

struct Parser::Scratch {
  std::vector<Thread> threads;  // Those that may read on after the latest byte.
  std::vector<Thread> strands;  // More of them, split off others.
  std::vector<Point> points;    // Where the edges that may end with it lead.
};

Parser::Parser(Arena& arena, std::mutex& mutex, Closures& closures, terminal::Store& terminals)
    : arena_(arena), mutex_(mutex), closures_(closures), terminals_(terminals), positions_(arena) {}

const Position* Parser::start(grammar::RuleState* state, bool strips_space) {
  const std::lock_guard lock(mutex_);
  const Point point{state, closures_.outermost()};
  return arena_.make<Position>(std::span<const Thread>(), closures_.make({&point, 1}),
                               strips_space);
}

const Position* Parser::advance(const Position& from, const Symbol& symbol) {
  if (symbol.has_text && symbol.length == 0) {
    // A token comes to nothing only if it was the stripped space.
    return symbol.token < 0 ? &from : intern(from.threads, from.closure);
  }
  Scratch& scratch = ThreadScratch::of<Scratch>();
  if (!symbol.has_text || !read_text(from, symbol, scratch)) {
    scratch.threads.clear();
    scratch.points.clear();
  }
  count_token(scratch.threads);
  if (from.closure->reads_tokens && symbol.token >= 0) {
    for (const Thread& thread : from.closure->threads) {
      if (thread.edge->kind == Edge::Kind::tokens && names(*thread.edge->tokens, symbol)) {
        scratch.points.push_back({thread.edge->next, thread.stack});
      }
    }
  }
  if (scratch.threads.empty() && scratch.points.empty()) return nullptr;
  const Closure* closure = close(scratch.points, from.closure);
  if (closure == from.closure && !from.strips_space &&
      std::ranges::equal(scratch.threads, from.threads)) {
    return &from;
  }
  return intern(scratch.threads, closure);
}

// Moves the thread, notes where it may end, and returns whether it may read on.
inline bool Parser::read_byte(Thread& thread, std::string_view output, Scratch& scratch) {
  if (thread.terminal == nullptr) return read_in_word(thread, output.back(), scratch.points);
  thread.terminal = terminals_.next(thread.terminal, static_cast<std::uint8_t>(output.back()));
  if (thread.terminal == nullptr) return false;
  const bool is_uneventful =
      !thread.words.at && !thread.terminal->accepting() && !thread.terminal->may_split();
  return is_uneventful || settle_in_terminal(thread, output, scratch);
}

bool Parser::read_text(const Position& from, const Symbol& symbol, Scratch& scratch) {
  std::vector<Thread>& threads = scratch.threads;
  threads.clear();
  for (const Thread& thread : from.threads) threads.push_back(thread);
  scratch.strands.clear();
  std::size_t distinct = threads.size();
  const Closure* closure = from.closure;
  for (std::size_t end = symbol.output.size() - symbol.length + 1;; ++end) {
    const std::string_view output(symbol.output.data(), end);
    if (const std::size_t count = threads.size() + closure->threads.size(); count >= 8) {
      spend(count / 2);
    }
    scratch.points.clear();
    auto kept = threads.begin();
    for (Thread& thread : threads) {
      if (!read_byte(thread, output, scratch)) continue;
      if (&*kept != &thread) *kept = thread;
      ++kept;
    }
    threads.erase(kept, threads.end());
    start_threads(*closure, output, scratch);
    // Inside a token, equal threads only waste time, so they wait until they may be many.
    const bool is_last = end == symbol.output.size();
    if (threads.size() > 1 && (is_last || threads.size() > 2 * distinct)) {
      sort_distinct(threads);
      distinct = threads.size();
    }
    if (threads.empty() && scratch.points.empty()) return false;
    if (is_last) return true;
    closure = close(scratch.points, closure);
  }
}

// Adds the closure's threads that read the last byte, and any strands.
inline void Parser::start_threads(const Closure& closure, std::string_view output,
                                  Scratch& scratch) {
  const auto byte = static_cast<std::uint8_t>(output.back());
  for (const Thread& thread : closure.threads) {
    if (thread.terminal != nullptr ? !thread.terminal->may_take(byte)
                                   : !thread.words.at || !thread.words.at.next(output.back())) {
      continue;
    }
    if (!read_byte(scratch.threads.emplace_back(thread), output, scratch)) {
      scratch.threads.pop_back();
    }
  }
  for (; !scratch.strands.empty(); scratch.strands.pop_back()) {
    scratch.threads.push_back(scratch.strands.back());
  }
}

bool Parser::settle_in_terminal(Thread& thread, std::string_view output, Scratch& scratch) {
  if (thread.words.at) {
    thread.words = thread.words.next(output.back());
    if (!is_unbarred(terminals_, thread)) return false;
  }
  if (thread.terminal->accepting()) {
    grammar::RuleState* next = thread.edge->next;
    if (next->captures()) {
      const std::lock_guard lock(mutex_);
      next = next->after_text(output);
    }
    if (next != nullptr) scratch.points.push_back({next, thread.stack});
  }
  return thread.terminal->continues() && !split(thread, scratch.strands);
}

// Barred words and limits on tokens rest on facts about the whole terminal, so they keep it whole.
bool Parser::split(const Thread& thread, std::vector<Thread>& threads) {
  if (!thread.terminal->may_split() || thread.words.at || thread.edge->max_tokens != 0) {
    return false;
  }
  const std::span<const terminal::DfaState* const> strands =
      terminals_.partial_derivatives(thread.terminal);
  for (const terminal::DfaState* strand : strands) {
    if (strand->continues()) threads.emplace_back(thread).terminal = strand;
  }
  return !strands.empty();
}

// Inside a name or a number, each byte ends the same edges as the one before.
inline const Closure* Parser::close(std::vector<Point>& points, const Closure* last) {
  if (points.empty()) return &nothing_;
  if (points.size() > 1) {
    spend(points.size());
    sort_distinct(points);
  }
  if (std::ranges::equal(points, last->points)) return last;
  if (const Closure* known = closures_.find(points)) return known;
  const std::lock_guard lock(mutex_);
  return closures_.make(points);
}

const Position* Parser::intern(std::span<const Thread> threads, const Closure* closure) {
  std::uint64_t hash = hash_of(closure);
  for (const Thread& thread : threads) hash = hash_mix(hash, thread.hash());
  const auto matches = [&](const Position& position) {
    return position.closure == closure && std::ranges::equal(position.threads, threads);
  };
  if (const Position* known = positions_.find(hash, matches)) return known;
  const std::lock_guard lock(mutex_);
  return positions_.intern(hash, matches,
                           [&] { return arena_.make<Position>(arena_.copy(threads), closure); });
}

}  // namespace guideway::matcher
