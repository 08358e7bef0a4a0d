#include "parser/parser.h"

#include <algorithm>

#include "support/check.h"
#include "support/sorted.h"
#include "support/thread_scratch.h"
#include "support/work.h"
#include "terminal/completion_bound.h"

namespace guideway::parser {
namespace {

using grammar::Edge;

bool read_in_literal(ScanItem& item, char byte, std::vector<Config>& configs) {
  const Edge& edge = *item.edge;
  const grammar::LiteralCursor at = item.cursor.at = item.cursor.at.next(byte);
  if (!at || !still_offers(edge, at)) return false;
  if (offers(edge, at)) configs.push_back({edge.next, item.stack, at.node->first_literal});
  return offers_longer(edge, at);
}

// Charges a token to the items that limit theirs, and ends those that have too few left.
void count_token(std::vector<ScanItem>& items) {
  bool counted = false;
  for (ScanItem& item : items) {
    if (item.edge->max_tokens == 0) continue;
    item.count_token();
    counted = true;
  }
  if (counted) std::erase_if(items, [](const ScanItem& item) { return item.is_out_of_tokens(); });
}

// Pins the items, and moves what they have banked out of them.
void settle_bank(std::vector<ScanItem>& items, const Counters& counters, Bank& bank) {
  bank.clear();
  const auto may_pin = [&](const ScanItem& item) { return counters.may_pin(item); };
  if (std::ranges::none_of(items, may_pin)) return;
  counters.pin(items);
  for (ScanItem& item : items) bank.push_back(std::exchange(item.banked, 0));
  while (!bank.empty() && bank.back() == 0) bank.pop_back();
}

bool is_state(const ParserState& state, std::span<const ScanItem> items, const Closure* closure) {
  return state.closure == closure && std::ranges::equal(state.items, items);
}

}  // namespace

struct Parser::Scratch {
  std::vector<ScanItem> items;  // Those that may read on after the latest byte.
  std::vector<ScanItem> parts;  // More of them: the partial derivatives of others.
  BlindStep* blind = nullptr;   // Null in a real step.
  const Symbol* symbol = nullptr;
  bool is_particular = false;   // The result may not hold for other outputs.
  std::vector<Config> configs;  // After the edges that may end with that byte.
};

std::bitset<256> next_bytes(std::span<const ScanItem> items) {
  std::bitset<256> bytes;
  for (const ScanItem& item : items) {
    spend();
    if (item.edge->kind == Edge::Kind::literals) {
      item.cursor.at.for_each_next([&](char byte, grammar::LiteralCursor at) {
        if (offers_below(*item.edge, at)) bytes.set(static_cast<std::uint8_t>(byte));
      });
    }
    for (std::size_t byte = 0; item.terminal != nullptr && byte < bytes.size(); ++byte) {
      if (item.terminal->may_take(byte)) bytes.set(byte);
    }
  }
  return bytes;
}

Parser::Parser(Arena& arena, Mutex& mutex, terminal::Store& terminals,
               const grammar::TokenSymbols& symbols)
    : mutex_(mutex),
      arena_(arena),
      terminals_(terminals),
      symbols_(symbols),
      closures_(arena),
      states_(arena) {}

const ParserState* Parser::start(grammar::RuleState* state, bool strips_space) {
  const MutexLock lock(mutex_);
  const Config config{state, closures_.outermost()};
  return arena_.make<ParserState>(std::span<const ScanItem>(), closures_.make({&config, 1}),
                                  strips_space);
}

const ParserState* Parser::advance(const ParserState& from, const Symbol& symbol) {
  return step(from, symbol, nullptr);
}

Parser::BlindStep Parser::advance_blindly(const ParserState& from, const Symbol& symbol) {
  BlindStep blind;
  blind.state = step(from, symbol, &blind);
  blind.is_real &= !blind.met_capture && !blind.met_guess;
  return blind;
}

const ParserState* Parser::step(const ParserState& from, const Symbol& symbol, BlindStep* blind,
                                const Counters* counters, Bank* bank) {
  if (symbol.has_text && symbol.length == 0) {
    // A token comes to nothing only if it was the stripped space.
    return symbol.token < 0 ? &from : intern(from.items, from.closure);
  }
  Scratch& scratch = ThreadScratch::of<Scratch>();
  scratch.blind = blind;
  scratch.symbol = &symbol;
  scratch.is_particular = bank == nullptr || !bank->empty() || symbol.token < 0 || !symbol.has_text;
  scratch.items.clear();
  for (const ScanItem& item : from.items) scratch.items.push_back(item);
  for (std::size_t i = 0; bank != nullptr && i < bank->size(); ++i) {
    scratch.items[i].banked = (*bank)[i];
  }
  if (!reads_as_text(from, symbol) || !read_text(from, symbol, counters, scratch)) {
    scratch.items.clear();
    scratch.configs.clear();
  }
  count_token(scratch.items);
  if (from.reads_tokens && symbol.token >= 0) {
    for (const ScanItem& item : from.closure->items) {
      if (item.edge->kind == Edge::Kind::tokens && names(*item.edge->tokens, symbol)) {
        scratch.configs.push_back({item.edge->next, item.stack});
      }
    }
  }
  if (scratch.items.empty() && scratch.configs.empty()) return nullptr;
  if (bank != nullptr) settle_bank(scratch.items, *counters, *bank);
  const Closure* closure = close(scratch.configs, from.closure);
  if (!from.strips_space && is_state(from, scratch.items, closure)) return &from;
  const ParserState* first = from.first_successor.load(std::memory_order_acquire);
  const bool is_first = first != nullptr && is_state(*first, scratch.items, closure);
  const ParserState* next = is_first ? first : intern(scratch.items, closure);
  if (first == nullptr && from.first_successor.compare_exchange_strong(first, next)) first = next;
  if (next == first && !scratch.is_particular && bank->empty() &&
      from.first_token.load(std::memory_order_relaxed) < 0) {
    from.first_token.store(symbol.token, std::memory_order_release);
  }
  return next;
}

// Moves the item, notes where it may end, and returns whether it may read on.
inline bool Parser::read_byte(ScanItem& item, std::string_view output, Scratch& scratch) {
  if (item.terminal == nullptr) return read_in_literal(item, output.back(), scratch.configs);
  item.terminal = terminals_.next(item.terminal, static_cast<std::uint8_t>(output.back()));
  if (item.terminal == nullptr) return false;
  const bool is_uneventful =
      !item.cursor.at && !item.terminal->accepting() && !item.terminal->may_split();
  return is_uneventful || settle_in_terminal(item, output, scratch);
}

Parser::Moves Parser::move_alone(ScanItem item, std::string_view output, grammar::Notes& notes) {
  const Symbol symbol{.output = output, .length = 1, .notes = &notes};
  Scratch& scratch = ThreadScratch::of<Scratch>();
  scratch.symbol = &symbol;
  scratch.blind = nullptr;
  scratch.parts.clear();
  scratch.configs.clear();
  if (read_byte(item, output, scratch)) scratch.parts.push_back(item);
  return {scratch.parts, scratch.configs};
}

bool Parser::read_text(const ParserState& from, const Symbol& symbol, const Counters* counters,
                       Scratch& scratch) {
  std::vector<ScanItem>& items = scratch.items;
  scratch.parts.clear();
  std::size_t distinct = items.size();
  const Closure* closure = from.closure;
  if (distinct == 1 && items[0].terminal != nullptr && items[0].terminal->is_quote() &&
      skip_in_quote(*closure, symbol, scratch)) {
    return !items.empty() || !scratch.configs.empty();
  }
  const std::size_t start = symbol.output.size() - symbol.length;
  std::size_t next_pin = counters != nullptr ? start + counters->period() : 0;
  for (std::size_t end = start + 1;; ++end) {
    const std::string_view output(symbol.output.data(), end);
    if (const std::size_t count = items.size() + closure->items.size(); count >= 8) {
      spend(count / 2);
    }
    scratch.configs.clear();
    auto kept = items.begin();
    for (ScanItem& item : items) {
      if (!read_byte(item, output, scratch)) continue;
      if (&*kept != &item) *kept = item;
      ++kept;
    }
    items.erase(kept, items.end());
    start_items(closure->items, output, scratch);
    if (symbol.may_spell_markers) start_items(closure->spellings, output, scratch);
    // Inside a token, equal items only waste time, so they wait until they may be many.
    const bool is_last = end == symbol.output.size();
    if (items.size() > 1 && (is_last || items.size() > 2 * distinct)) {
      sort_distinct(items);
      distinct = items.size();
    }
    if (items.empty() && scratch.configs.empty()) return false;
    if (is_last) return true;
    if (end == next_pin) [[unlikely]] {
      counters->pin(items);
      next_pin += counters->period();
    }
    closure = close(scratch.configs, closure);
  }
}

// Moves the only item, which is in a quote, over the whole symbol and makes no state on the way.
// False, with the item unmoved, if it cannot read it all or another edge might start inside it.
bool Parser::skip_in_quote(const Closure& closure, const Symbol& symbol, Scratch& scratch) {
  ScanItem& item = scratch.items.front();
  if (!closure.items.empty() || item.cursor.at) return false;
  if (!terminal::final_byte(*item.terminal)) {
    if (item.edge->guess != nullptr || item.edge->next->capture() != nullptr) return false;
    scratch.configs.assign(1, {item.edge->next, item.stack});
    if (!close(scratch.configs, &closure)->items.empty()) return false;
  }
  const terminal::DfaState* after = terminals_.after(item.terminal, symbol.text());
  if (after == nullptr) return false;
  item.terminal = after;
  scratch.configs.clear();
  if (!settle_in_terminal(item, symbol.output, scratch)) scratch.items.clear();
  return true;
}

// Adds those of a closure's items that read the last byte, and any that were split off.
inline void Parser::start_items(std::span<const ScanItem> items, std::string_view output,
                                Scratch& scratch) {
  const auto byte = static_cast<std::uint8_t>(output.back());
  for (const ScanItem& item : items) {
    if (item.terminal != nullptr ? !item.terminal->may_take(byte)
                                 : !item.cursor.at || !item.cursor.at.next(output.back())) {
      continue;
    }
    if (item.guessed) {
      GUIDEWAY_DCHECK(scratch.blind != nullptr);
      scratch.blind->met_guess = true;
    } else if (!read_byte(scratch.items.emplace_back(item), output, scratch)) {
      scratch.items.pop_back();
    }
  }
  for (; !scratch.parts.empty(); scratch.parts.pop_back()) {
    scratch.items.push_back(scratch.parts.back());
  }
}

bool Parser::settle_in_terminal(ScanItem& item, std::string_view output, Scratch& scratch) {
  if (item.cursor.at) {
    item.cursor = item.cursor.next(output.back());
    if (!avoids_exclusions(terminals_, item)) return false;
  }
  if (item.terminal->accepting()) {
    grammar::RuleState* next = after_terminal(*item.edge, output, scratch);
    if (next != nullptr) scratch.configs.push_back({next, item.stack});
  }
  return item.terminal->continues() && !split(item, scratch);
}

// The state after an edge whose terminal ends with the output. Null if it may not end so.
inline grammar::RuleState* Parser::after_terminal(const Edge& edge, std::string_view output,
                                                  Scratch& scratch) {
  grammar::Capture* capture = edge.next->capture();
  if (BlindStep* blind = scratch.blind) {
    blind->met_capture |= capture != nullptr;
    blind->met_guess |= edge.guess != nullptr;
    return edge.guess == nullptr ? edge.next : nullptr;
  }
  if (capture == nullptr) return edge.next;
  scratch.is_particular = true;
  const Symbol& symbol = *scratch.symbol;
  grammar::Notes unkept;
  grammar::Written written{output, symbol.notes != nullptr ? *symbol.notes : unkept};
  if (symbol.is_trial) written.rest_of_trial = symbol.output.size() - output.size();
  const MutexLock lock(mutex_);
  return capture->after_text(written);
}

// Where a count can start at many places, as in .*a.{20}, a terminal has a state for each subset of
// the counts. So each count gets an item of its own. Exclusions and limits on tokens rest on facts
// about the whole terminal, so they keep it whole.
bool Parser::split(const ScanItem& item, Scratch& scratch) {
  if (!item.terminal->may_split() || item.cursor.at || item.edge->max_tokens != 0) return false;
  const std::span<const terminal::DfaState* const> parts =
      terminals_.partial_derivatives(item.terminal);
  if (parts.empty()) return false;
  if (scratch.blind != nullptr) {
    scratch.blind->is_real = false;
    return false;
  }
  for (const terminal::DfaState* part : parts) {
    if (part->continues()) scratch.parts.emplace_back(item).terminal = part;
  }
  return true;
}

// Inside a name or a number, each byte ends the same edges as the one before.
inline const Closure* Parser::close(std::vector<Config>& configs, const Closure* last) {
  if (configs.empty()) return &nothing_;
  if (configs.size() > 1) {
    spend(configs.size());
    sort_distinct(configs);
  }
  if (std::ranges::equal(configs, last->configs)) return last;
  if (const Closure* known = closures_.find(configs)) return known;
  const MutexLock lock(mutex_);
  return closures_.make(configs);
}

const ParserState* Parser::intern(std::span<const ScanItem> items, const Closure* closure) {
  std::uint64_t hash = hash_of(closure);
  for (const ScanItem& item : items) hash = hash_mix(hash, item);
  const auto matches = [&](const ParserState& state) { return is_state(state, items, closure); };
  if (const ParserState* known = states_.find(hash, matches)) return known;
  const MutexLock lock(mutex_);
  GUIDEWAY_DCHECK(!items.empty() || !closure->configs.empty());
  if (const ParserState* known = states_.find(hash, matches)) return known;
  return states_.insert(hash, arena_.make<ParserState>(arena_.copy(items), closure));
}

}  // namespace guideway::parser
