#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include "guideway/token.h"
#include "matcher/closures.h"
#include "matcher/thread.h"
#include "support/arena.h"
#include "support/intern_table.h"

namespace guideway::matcher {

struct Plan;
struct Survey;

// The parser's whole state between two tokens, interned. It always has a way to finish.
struct Position {
  std::span<const Thread> threads;  // Edges under way, sorted.
  const Closure* closure;           // What may start here. Never null, but it may be empty.
  bool strips_space = false;        // The next token's leading space is not part of the output.
  mutable std::atomic<const Plan*> plan = nullptr;
  mutable std::atomic<const Survey*> survey = nullptr;
  // One more than the most bytes that any token can leave to be written. Zero until it is known.
  mutable std::atomic<std::uint64_t> ceiling = 0;
};

// One step of an output.
struct Symbol {
  std::string_view output;  // All the text so far, the step's included.
  std::size_t length;       // How much of it is the step's.
  TokenId token = -1;       // Absent for text that came without a token.
  bool has_text = true;     // A token with no text, or a stop token, matches only by its id.
};

// Moves between the positions of one constraint. Any number of threads may use it at once, and a
// move that has been made before takes no lock.
class Parser {
 public:
  // `mutex` guards the arena, the closures and the grammar's states.
  Parser(Arena& arena, std::mutex& mutex, Closures& closures, terminal::Store& terminals);

  const Position* start(grammar::RuleState* state, bool strips_space);

  // Null if no output continues that way.
  const Position* advance(const Position& from, const Symbol& symbol);

 private:
  struct Scratch;

  bool read_text(const Position& from, const Symbol& symbol, Scratch& scratch);
  bool read_byte(Thread& thread, std::string_view output, Scratch& scratch);
  void start_threads(const Closure& closure, std::string_view output, Scratch& scratch);
  bool settle_in_terminal(Thread& thread, std::string_view output, Scratch& scratch);
  bool split(const Thread& thread, std::vector<Thread>& threads);
  const Closure* close(std::vector<Point>& points, const Closure* last);
  const Position* intern(std::span<const Thread> threads, const Closure* closure);

  Arena& arena_;
  std::mutex& mutex_;
  Closures& closures_;
  terminal::Store& terminals_;
  InternTable<const Position> positions_;
  Closure nothing_;
};

}  // namespace guideway::matcher
