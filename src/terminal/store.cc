#include "terminal/store.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "regular/quote_source.h"
#include "support/hash.h"
#include "support/sorted.h"
#include "support/work.h"

namespace guideway::terminal {
namespace {

using regular::Expr;

std::uint64_t hash_text(const Expr* expr, Encoding encoding, const DecoderState& decoder) {
  return hash_mix(hash_decoder(encoding, decoder), expr);
}

auto is_text(const Expr* expr, Encoding encoding, const DecoderState& decoder) {
  return [=](const DfaState& state) {
    return state.expr() == expr && state.encoding() == encoding && state.decoder() == decoder;
  };
}

using Prefixes = std::span<const std::string_view>;

// Of sorted prefixes that agree before `depth` and go on past it, those with this byte there.
Prefixes with_byte_at(Prefixes prefixes, std::size_t depth, std::uint8_t byte) {
  const auto byte_at = [depth](std::string_view text) -> std::uint8_t { return text[depth]; };
  return {std::ranges::lower_bound(prefixes, byte, {}, byte_at),
          std::ranges::upper_bound(prefixes, byte, {}, byte_at)};
}

std::vector<std::uint8_t> first_bytes(Prefixes prefixes) {
  std::vector<std::uint8_t> bytes;
  for (const std::string_view prefix : prefixes) bytes.push_back(prefix.front());
  return bytes;
}

}  // namespace

constinit const DfaState Store::kUnknown(nullptr, {}, false, false);

Store::Store(regular::Store& expressions, number::Store& numbers, MemoryGauge* gauge)
    : expressions_(expressions), numbers_(numbers), byte_classes_(gauge), arena_(gauge) {
  const ByteClasses* classes = byte_classes_.text(Encoding::json_canonical, {Phase::closed}, {});
  closed_ = make_state(classes, {}, true, false);
}

const DfaState* Store::text(const Expr* language, Encoding encoding) {
  const DecoderState start{encoding == Encoding::utf8 ? Phase::boundary : Phase::opening};
  if (const DfaState* known = find_text(language, encoding, start)) return known;
  return expressions_.is_empty(language) ? nullptr : text_at(language, encoding, start);
}

const DfaState* Store::number(const number::Set* set) { return number_at(numbers_.start(set)); }

const DfaState* Store::truncate_counts(const DfaState* state, std::uint32_t max_bytes) {
  if (state->avoidance() != nullptr) {
    const Avoidance& avoidance = *state->avoidance();
    // Whether a string is left once the prefixes are taken out depends on the base as far as one
    // byte past the longest prefix, so that much of it must stay exact.
    for (const std::string_view prefix : avoidance.prefixes) {
      max_bytes = std::max<std::size_t>(max_bytes, prefix.size() + 1);
    }
    const DfaState* base = truncate_counts(avoidance.base, max_bytes);
    return base == avoidance.base ? state : avoiding_sorted(base, avoidance.prefixes);
  }
  if (state->expr() == nullptr || state->is_quote()) return state;
  const Expr* truncated = expressions_.truncate_counts(state->expr(), max_bytes);
  return truncated == state->expr() ? state
                                    : text_at(truncated, state->encoding(), state->decoder());
}

const DfaState* Store::with_far_count(const DfaState* state, std::uint32_t count) {
  if (state->far_count() == count) return state;
  return with_far_counts_.get_concurrently(mutex_, {state, count}, [&] {
    return text_at(expressions_.with_far_count(state->expr(), count), state->encoding(),
                   state->decoder());
  });
}

std::span<const DfaState* const> Store::partial_derivatives(const DfaState* state) {
  if (const auto* known = partial_derivatives_.find(state)) return *known;
  GUIDEWAY_DCHECK(state->expr() != nullptr);
  std::vector<const DfaState*> parts;
  for (const Expr* part : expressions_.partial_derivatives(state->expr())) {
    parts.push_back(text_at(part, state->encoding(), state->decoder()));
  }
  const MutexLock lock(mutex_);
  return partial_derivatives_.insert(state, arena_.copy(parts));
}

const DfaState* Store::learn_next(const DfaState* state, std::uint8_t byte) {
  spend();
  const DfaState* target = nullptr;
  switch (state->kind()) {
    case ByteClasses::Kind::text:
      target = state->is_quote() ? next_in_quote(state, byte)
                                 : next_in_text(state->expr(), *state->classes_, byte);
      break;
    case ByteClasses::Kind::number:
      target = number_at(numbers_.next(state->number(), static_cast<char>(byte)));
      break;
    case ByteClasses::Kind::avoiding:
      target = next_avoiding(*state->avoidance(), byte);
      break;
  }
  // Threads that race here store the same interned state.
  state->target(state->classes_->class_of[byte]).store(target, std::memory_order_release);
  return target;
}

const DfaState* Store::next_in_text(const Expr* expr, const ByteClasses& classes,
                                    std::uint8_t byte) {
  const ByteClasses::Move& move = classes.moves[classes.class_of[byte]];
  if (move.decoder.phase == Phase::closed) return regular::accepts_empty(expr) ? closed_ : nullptr;
  if (move.transition != ByteClasses::Move::kStay) {
    GUIDEWAY_DCHECK(move.transition < classes.char_sets.size());
    expr = expressions_.transitions(expr)[move.transition].target;
  }
  return text_at(expr, classes.encoding, move.decoder);
}

const DfaState* Store::next_in_quote(const DfaState* state, std::uint8_t byte) {
  const Expr* expr = state->expr();
  if (spells_itself(state->encoding(), byte)) {
    const auto character = static_cast<char>(byte);
    std::string_view bytes(&character, 1);
    return skip_in_quote(state, bytes);
  }
  if (byte == '"') return regular::accepts_empty(expr) ? closed_ : nullptr;
  // Inside a character, a quote is like any other text.
  const ByteClasses& classes =
      *byte_classes_.text(state->encoding(), {}, expressions_.transitions(expr));
  return classes.class_of[byte] != 0 ? next_in_text(expr, classes, byte) : nullptr;
}

// Reads the whole characters that the bytes start with, and takes them off.
const DfaState* Store::skip_in_quote(const DfaState* state, std::string_view& bytes) {
  const Encoding encoding = state->encoding();
  regular::Quote quote = expressions_.as_quote(state->expr());
  spend(1 + bytes.size() / 4);
  std::size_t taken = 0;
  DecoderState decoder;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const auto byte = static_cast<std::uint8_t>(bytes[i]);
    char32_t c = byte;
    if (i != taken || !spells_itself(encoding, byte)) {
      const std::optional<DecoderState> next = advance(encoding, decoder, byte);
      if (!next || next->phase == Phase::closed) break;
      decoder = *next;
      if (decoder.phase != Phase::boundary) continue;
      c = decoder.first;
    }
    if (!expressions_.follow(quote, c, quote.source->after(quote.at, c))) return nullptr;
    taken = i + 1;
  }
  bytes.remove_prefix(taken);
  return taken == 0 ? state : text_at(expressions_.as_expr(quote), encoding, {});
}

const DfaState* Store::find_text(const Expr* expr, Encoding encoding, const DecoderState& decoder) {
  return states_.find(hash_text(expr, encoding, decoder), is_text(expr, encoding, decoder));
}

const DfaState* Store::text_at(const Expr* expr, Encoding encoding, const DecoderState& decoder) {
  if (const DfaState* known = find_text(expr, encoding, decoder)) return known;
  const bool accepting = encoding == Encoding::utf8 && decoder.phase == Phase::boundary &&
                         regular::accepts_empty(expr);
  const bool is_quote = decoder.phase == Phase::boundary && encoding != Encoding::json_any_escape &&
                        regular::is_quote(expr);
  const ByteClasses* classes = nullptr;
  bool continues = !accepting;
  if (is_quote) {
    regular::Quote quote = expressions_.as_quote(expr);
    classes = classes_of(quote, encoding);
    quote.lengths.min = 1;
    continues = continues || !expressions_.is_empty(quote);
  } else {
    std::span<const regular::Transition> transitions;
    if (!decoder.settled && decoder.phase != Phase::opening) {
      transitions = expressions_.transitions(expr);
    }
    classes = byte_classes_.text(encoding, decoder, transitions);
    continues = continues || !transitions.empty();
  }
  const MutexLock lock(mutex_);
  return states_.intern(hash_text(expr, encoding, decoder), is_text(expr, encoding, decoder), [&] {
    mutex_.assume_held();
    DfaState* state = make_state(classes, {.expr = expr}, accepting, continues);
    state->may_split_ = decoder.phase == Phase::boundary && regular::has_counter_option(expr);
    state->is_quote_ = is_quote;
    state->far_count_ = regular::far_count(expr);
    return state;
  });
}

// The bytes that may follow are taken from the source, whatever the quote's lengths and filter.
const ByteClasses* Store::classes_of(const regular::Quote& quote, Encoding encoding) {
  std::array<std::uint8_t, 256> bytes{};
  std::size_t count = 0;
  const auto add = [&](std::uint8_t byte) {
    if (count == 0 || bytes[count - 1] != byte) bytes[count++] = byte;
  };
  if (encoding != Encoding::utf8) {
    add('"');
    add('\\');
  }
  quote.source->for_each_next(quote.at, [&](char32_t c, regular::Occurrences /*next*/) {
    spend();
    if (c >= 0x80) {
      std::string spelling;
      append_spelling(spelling, encoding, c);
      add(spelling.front());
    } else if (spells_itself(encoding, c)) {
      add(c);
    }
  });
  return byte_classes_.quote(encoding, {bytes.data(), count});
}

const DfaState* Store::number_at(const number::Prefix* prefix) {
  if (prefix == nullptr) return nullptr;
  const auto matches = [&](const DfaState& state) { return state.number() == prefix; };
  if (const DfaState* known = states_.find(hash_of(prefix), matches)) return known;
  const bool accepting = number::is_complete(prefix);
  const auto takes = [&](char byte) { return numbers_.next(prefix, byte) != nullptr; };
  const bool continues = !accepting || takes('0') || std::ranges::any_of(number::kAlphabet, takes);
  const MutexLock lock(mutex_);
  return states_.intern(hash_of(prefix), matches, [&] {
    mutex_.assume_held();
    return make_state(byte_classes_.number(), {.prefix = prefix}, accepting, continues);
  });
}

const DfaState* Store::avoiding(const DfaState* state, Prefixes prefixes) {
  if (state == nullptr) return nullptr;
  const Avoidance* earlier = state->avoidance();
  if (earlier == nullptr && std::ranges::is_sorted(prefixes)) {
    return avoiding_sorted(state, prefixes);
  }

  std::vector<std::string_view> all(prefixes.begin(), prefixes.end());
  if (earlier != nullptr) {
    all.insert(all.end(), earlier->prefixes.begin(), earlier->prefixes.end());
    state = earlier->base;
  }
  sort_distinct(all);
  return avoiding_sorted(state, all);
}

const DfaState* Store::avoiding_sorted(const DfaState* base, Prefixes prefixes) {
  if (prefixes.empty()) return base;
  if (prefixes.front().empty()) return nullptr;
  std::uint64_t hash = hash_of(base);
  for (const std::string_view prefix : prefixes) {
    hash = prefix.size() == 1 ? hash_mix(hash, prefix.front()) : hash_mix(hash, prefix);
  }
  const auto matches = [&](const Avoidance& avoidance) {
    return avoidance.base == base && std::ranges::equal(avoidance.prefixes, prefixes);
  };
  if (const Avoidance* known = avoidances_.find(hash, matches)) return known->result;

  GUIDEWAY_DCHECK(base->avoidance() == nullptr && std::ranges::is_sorted(prefixes));
  for (const std::string_view prefix : prefixes) spend(1 + prefix.size() / 16);
  const std::vector<std::uint8_t> bytes = first_bytes(prefixes);
  const bool matters = std::ranges::any_of(bytes, [&](auto b) { return next(base, b) != nullptr; });
  const bool continues = continues_avoiding(base, prefixes);
  const ByteClasses* classes = byte_classes_.avoiding(*base->classes_, bytes);
  const auto make = [&] {
    mutex_.assume_held();
    const std::span<std::string_view> copies = arena_.copy(prefixes);
    for (std::string_view& copy : copies) copy = arena_.copy_text(copy);
    auto* avoidance = arena_.make<Avoidance>(base, copies, matters ? nullptr : base);
    if (matters && (continues || base->accepting())) {
      avoidance->result =
          make_state(classes, {.avoidance = avoidance}, base->accepting(), continues);
    }
    return avoidance;
  };
  const MutexLock lock(mutex_);
  return avoidances_.intern(hash, matches, make)->result;
}

// Whether `base` has a string, other than "", that starts with none of the prefixes. It follows the
// prefixes as a trie, until a byte leaves them all or a string ends short of a whole prefix.
bool Store::continues_avoiding(const DfaState* base, Prefixes prefixes) {
  struct Visit {
    const DfaState* state;
    Prefixes prefixes;
    std::size_t depth;
  };
  std::vector<Visit> pending{{base, prefixes, 0}};
  while (!pending.empty()) {
    const Visit visit = pending.back();
    pending.pop_back();
    spend();
    for (int byte = 0; byte < 256; ++byte) {
      const DfaState* target = next(visit.state, byte);
      if (target == nullptr) continue;
      const Prefixes ahead = with_byte_at(visit.prefixes, visit.depth, byte);
      if (!ahead.empty() && ahead.front().size() == visit.depth + 1) continue;
      if (ahead.empty() || target->accepting()) return true;
      pending.push_back({target, ahead, visit.depth + 1});
    }
  }
  return false;
}

const DfaState* Store::next_avoiding(const Avoidance& avoidance, std::uint8_t byte) {
  const DfaState* base = next(avoidance.base, byte);
  if (base == nullptr) return nullptr;
  std::vector<std::string_view> rests;
  for (const std::string_view prefix : with_byte_at(avoidance.prefixes, 0, byte)) {
    rests.push_back(prefix.substr(1));
  }
  return avoiding_sorted(base, rests);
}

DfaState* Store::make_state(const ByteClasses* classes, DfaState::Language language, bool accepting,
                            bool continues) {
  GUIDEWAY_DCHECK(accepting || (continues && classes->count > 1));  // No state is dead.
  static_assert(sizeof(DfaState) % alignof(DfaState::Target) == 0);
  void* memory = arena_.allocate(sizeof(DfaState) + classes->count * sizeof(DfaState::Target),
                                 alignof(DfaState));
  auto* state = new (memory) DfaState(classes, language, accepting, continues);
  for (std::size_t i = 0; i < classes->count; ++i) {
    new (&state->target(i)) DfaState::Target(i == 0 ? nullptr : &kUnknown);
  }
  return state;
}

}  // namespace guideway::terminal
