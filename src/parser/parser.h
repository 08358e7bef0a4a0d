#pragma once

#include <atomic>
#include <bitset>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "grammar/token_symbols.h"
#include "guideway/token.h"
#include "parser/closures.h"
#include "parser/counters.h"
#include "parser/items.h"
#include "support/arena.h"
#include "support/intern_table.h"
#include "support/mutex.h"

// The parser: a DFA that is built lazily over a grammar, as in ANTLR's ALL(*), on the
// graph-structured stack of GLL. It takes any context-free grammar, however ambiguous. It keeps no
// chart, and no state refers to an offset in the output, so states recur and are worth interning.
//
// It reads bytes with no lexer. A terminal may end wherever it accepts, and each such end starts
// the edges that may follow, beside the terminal itself if that can go on.
//
// Invariant: every ParserState has a completion, because every grammar state does. A ban or a
// budget may still rule that completion out, which is the business of completion/.
// Memory: states live in the program's arena, and are freed with it.
// Lock: the program's guards that arena, the closures and the grammar. The parser takes it only to
// make something new or to call a capture, so any other move that was made before takes none.

namespace guideway::mask {
struct MaskPlan;
}

namespace guideway::parser {

// The bytes that some item can read. They may include a few that the parser then refuses, such as
// the end of an excluded literal.
std::bitset<256> next_bytes(std::span<const ScanItem> items);

// All the ways in which the output so far can be read.
struct ParserState {
  std::span<const ScanItem> items;  // Edges under way, sorted.
  const Closure* closure;           // What may start here. Never null, but it may be empty.
  bool strips_space = false;        // The next token's leading space is not part of the output.
  // The closure's, copied since the rows of a batch mostly wait for memory.
  bool complete = closure->complete;
  bool reads_tokens = closure->reads_tokens;
  // If not negative, a token whose text leads to first_successor from any output with no bank.
  mutable std::atomic<TokenId> first_token = -1;
  // Written once, under the program's lock. It is kept here so that a mask costs no lookup.
  mutable std::atomic<const mask::MaskPlan*> plan = nullptr;
  // The first other state that a step from here reached. Most have no second, so it saves a lookup.
  mutable std::atomic<const ParserState*> first_successor = nullptr;

  std::bitset<256> next_bytes() const {
    return parser::next_bytes(items) | parser::next_bytes(closure->items);
  }
};

// One step of an output.
struct Symbol {
  std::string_view output;         // All the text so far, the step's included.
  std::size_t length;              // How much of it is the step's.
  TokenId token = -1;              // Absent for text that came without a token.
  bool has_text = true;            // A token with no text, or a stop token, matches only by its id.
  bool may_spell_markers = false;  // It is a caller's text, and no model's or search's.

  bool is_trial = false;            // Nothing will follow it. See grammar::Written.
  grammar::Notes* notes = nullptr;  // The output's, if it keeps any.

  std::string_view text() const { return output.substr(output.size() - length); }
};

// Whether an edge with these tokens reads the step, which must be a token.
inline bool names(const grammar::NamedTokens& tokens, const Symbol& symbol) {
  const bool listed = std::ranges::binary_search(tokens.ids, symbol.token);
  return tokens.negated ? symbol.has_text && !listed : listed;
}

// Moves between the states of one constraint. Any number of threads may use it at once.
class Parser {
 public:
  // A step as the mask planner sees it, which has no captured text and splits no terminal.
  struct BlindStep {
    const ParserState* state = nullptr;  // Only the ways that rest on no guess. Null if none.
    bool met_capture = false;
    bool met_guess = false;  // A way was left out.
    bool is_real = true;     // advance() gives the same state.
  };

  // What one byte makes of one item. It lasts until this thread next uses any parser.
  struct Moves {
    std::span<const ScanItem> items;  // Those that may read on.
    std::span<const Config> ends;
  };

  // `mutex` is the program's lock. The symbols must outlive the parser.
  Parser(Arena& arena, Mutex& mutex, terminal::Store& terminals,
         const grammar::TokenSymbols& symbols);

  Closures& closures() { return closures_; }
  const grammar::TokenSymbols& symbols() const { return symbols_; }

  // Whether a token that has text can be read only by its id here.
  bool is_only_symbol(const ParserState& state, TokenId token) const {
    return symbols_.has(token) && (symbols_.is_reserved(token) || state.closure->lists(token));
  }
  bool reads_as_text(const ParserState& from, const Symbol& symbol) const {
    return symbol.has_text && (symbols_.empty() || !is_only_symbol(from, symbol.token));
  }

  const ParserState* start(grammar::RuleState* state, bool strips_space) GUIDEWAY_EXCLUDES(mutex_);

  // Null if no output continues that way.
  const ParserState* advance(const ParserState& from, const Symbol& symbol)
      GUIDEWAY_EXCLUDES(mutex_);
  // The same with counts outside the states. The bank is that of `from`, and then of the result.
  // Without its bank, a state is right for one token and a shortest completion.
  const ParserState* advance(const ParserState& from, const Symbol& symbol,
                             const Counters& counters, Bank& bank) GUIDEWAY_EXCLUDES(mutex_) {
    const bool is_known = symbol.token >= 0 && symbol.has_text && bank.empty() &&
                          from.first_token.load(std::memory_order_acquire) == symbol.token;
    return is_known ? from.first_successor.load(std::memory_order_relaxed)
                    : step(from, symbol, nullptr, &counters, &bank);
  }

  // The result holds for every output that reaches `from`.
  BlindStep advance_blindly(const ParserState& from, const Symbol& symbol)
      GUIDEWAY_EXCLUDES(mutex_);

  // Reads the last byte of the output with an item that is part of no state.
  Moves move_alone(ScanItem item, std::string_view output, grammar::Notes& notes)
      GUIDEWAY_EXCLUDES(mutex_);

 private:
  struct Scratch;

  const ParserState* step(const ParserState& from, const Symbol& symbol, BlindStep* blind,
                          const Counters* counters = nullptr, Bank* bank = nullptr);
  bool read_text(const ParserState& from, const Symbol& symbol, const Counters* counters,
                 Scratch& scratch);
  bool skip_in_quote(const Closure& closure, const Symbol& symbol, Scratch& scratch);
  bool read_byte(ScanItem& item, std::string_view output, Scratch& scratch);
  void start_items(std::span<const ScanItem> items, std::string_view output, Scratch& scratch);
  bool settle_in_terminal(ScanItem& item, std::string_view output, Scratch& scratch);
  grammar::RuleState* after_terminal(const grammar::Edge& edge, std::string_view output,
                                     Scratch& scratch);
  bool split(const ScanItem& item, Scratch& scratch);
  const Closure* close(std::vector<Config>& configs, const Closure* last);
  const ParserState* intern(std::span<const ScanItem> items, const Closure* closure);

  Mutex& mutex_;
  Arena& arena_ GUIDEWAY_GUARDED_BY(mutex_);
  terminal::Store& terminals_;
  const grammar::TokenSymbols& symbols_;
  Closures closures_;
  InternTable<const ParserState> states_;
  Closure nothing_;
};

}  // namespace guideway::parser
