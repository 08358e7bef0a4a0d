#include "matcher/parser.h"

#include <algorithm>

#include "support/sorted.h"
#include "support/thread_scratch.h"
#include "support/work.h"

namespace guideway::matcher {
namespace {

using grammar::Edge;

bool names(const grammar::TokenSet& tokens, const Symbol& symbol) {
  const bool listed = std::ranges::binary_search(tokens.ids, symbol.token);
  return tokens.negated ? symbol.has_text && !listed : listed;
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
    const std::uint32_t needed = std::max<std::uint32_t>(1, thread.terminal->position().digits);
    return thread.edge->max_tokens - thread.tokens < needed;
  });
}

}  // namespace

struct Parser::Scratch {
  std::vector<Thread> before;
  std::vector<Thread> threads;  // Those that may read on after the latest byte.
  std::vector<Point> points;    // Where the edges that may end with it lead.
};

Parser::Parser(Arena& arena, std::mutex& mutex, Closures& closures, terminal::Store& terminals)
    : arena_(arena), mutex_(mutex), closures_(closures), terminals_(terminals), positions_(arena) {}

const Position* Parser::start(grammar::State* state, bool strips_space) {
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
  const Closure* closure = close(scratch.points);
  if (closure == from.closure && !from.strips_space &&
      std::ranges::equal(scratch.threads, from.threads)) {
    return &from;
  }
  return intern(scratch.threads, closure);
}

bool Parser::read_text(const Position& from, const Symbol& symbol, Scratch& scratch) {
  std::span<const Thread> threads = from.threads;
  const Closure* closure = from.closure;
  for (std::size_t end = symbol.output.size() - symbol.length + 1;; ++end) {
    const std::string_view output(symbol.output.data(), end);
    scratch.threads.clear();
    scratch.points.clear();
    for (const Thread& thread : threads) read_byte(thread, output, scratch);
    for (const Thread& thread : closure->threads) read_byte(thread, output, scratch);
    if (const std::size_t read = threads.size() + closure->threads.size(); read >= 8)
      spend(read / 2);
    sort_distinct(scratch.threads);
    if (scratch.threads.empty() && scratch.points.empty()) return false;
    if (end == symbol.output.size()) return true;
    closure = close(scratch.points);
    scratch.before.swap(scratch.threads);
    threads = scratch.before;
  }
}

void Parser::read_byte(Thread thread, std::string_view output, Scratch& scratch) {
  const Edge& edge = *thread.edge;
  const char byte = output.back();
  if (edge.kind == Edge::Kind::words) {
    const grammar::WordCursor at = thread.words.at = thread.words.at.next(byte);
    if (!at || !offers_below(edge, at)) return;
    if (offers_longer(edge, at)) scratch.threads.push_back(thread);
    if (offers(edge, at)) scratch.points.push_back({edge.next, thread.stack, at.node->first_word});
    return;
  }
  if (edge.kind != Edge::Kind::terminal) return;
  thread.terminal = terminals_.next(thread.terminal, static_cast<std::uint8_t>(byte));
  if (thread.terminal == nullptr) return;
  if (thread.words.at) {
    thread.words = thread.words.next(byte);
    if (!is_unbarred(terminals_, thread)) return;
  }
  if (thread.terminal->may_have_strands()) {
    add_strands(thread, scratch);
  } else if (thread.terminal->continues()) {
    scratch.threads.push_back(thread);
  }
  if (!thread.terminal->accepting()) return;
  grammar::State* next = edge.next;
  if (next->captures()) {
    const std::lock_guard lock(mutex_);
    next = next->after_text(output);
  }
  if (next != nullptr) scratch.points.push_back({next, thread.stack});
}

// Barred words and limits on tokens rest on facts about the whole terminal, so they keep it whole.
void Parser::add_strands(Thread thread, Scratch& scratch) {
  std::span<const terminal::State* const> strands;
  if (!thread.words.at && thread.edge->max_tokens == 0)
    strands = terminals_.strands(thread.terminal);
  if (strands.empty()) return scratch.threads.push_back(thread);
  for (const terminal::State* strand : strands) {
    thread.terminal = strand;
    if (strand->continues()) scratch.threads.push_back(thread);
  }
}

const Closure* Parser::close(std::vector<Point>& points) {
  if (points.empty()) return &nothing_;
  if (points.size() > 1) spend(points.size());
  sort_distinct(points);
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
