#include "terminal/store.h"

#include <algorithm>
#include <vector>

#include "support/hash.h"
#include "support/work.h"

namespace guideway::terminal {
namespace {

using regular::Expr;

std::uint64_t hash_text(const Expr* expr, Encoding encoding, const DecoderState& position) {
  return hash_mix(hash_position(encoding, position), expr);
}

auto is_text(const Expr* expr, Encoding encoding, const DecoderState& position) {
  return [=](const DfaState& state) {
    return state.expr() == expr && state.encoding() == encoding && state.decoder() == position;
  };
}

}  // namespace

constinit const DfaState Store::kUnknown(nullptr, nullptr, false, false);

Store::Store(regular::Store& expressions, number::Store& numbers, MemoryGauge* gauge)
    : expressions_(expressions), numbers_(numbers), layouts_(gauge), arena_(gauge) {
  const Layout* layout = layouts_.text(Encoding::json_canonical, {Phase::closed}, {});
  closed_ = make_state(layout, nullptr, true, false);
}

const DfaState* Store::text(const Expr* language, Encoding encoding) {
  const DecoderState start{encoding == Encoding::utf8 ? Phase::boundary : Phase::opening};
  if (const DfaState* known = find_text(language, encoding, start)) return known;
  return expressions_.is_empty(language) ? nullptr : text_at(language, encoding, start);
}

const DfaState* Store::number(const number::Set* set) { return number_at(numbers_.start(set)); }

const DfaState* Store::truncate_counts(const DfaState* state, std::uint32_t horizon) {
  if (state->layout_->kind == Layout::Kind::avoiding) {
    const auto& avoidance = *static_cast<const Avoidance*>(state->subject_);
    // Whether a prefix can be avoided shows by the byte after it at the latest.
    for (const std::string_view prefix : avoidance.prefixes) {
      horizon = std::max<std::size_t>(horizon, prefix.size() + 1);
    }
    const DfaState* base = truncate_counts(avoidance.base, horizon);
    return base == avoidance.base ? state : avoiding_sorted(base, avoidance.prefixes);
  }
  if (state->expr() == nullptr) return state;
  const Expr* twin = expressions_.truncate_counts(state->expr(), horizon);
  return twin == state->expr() ? state : text_at(twin, state->encoding(), state->decoder());
}

std::span<const DfaState* const> Store::partial_derivatives(const DfaState* state) {
  const auto matches = [&](const KnownPartialDerivatives& known) { return known.whole == state; };
  if (const KnownPartialDerivatives* known = strands_.find(hash_of(state), matches))
    return known->strands;
  std::vector<const DfaState*> strands;
  for (const Expr* strand : expressions_.partial_derivatives(state->expr())) {
    strands.push_back(text_at(strand, state->encoding(), state->decoder()));
  }
  const auto make = [&] {
    return arena_.make<KnownPartialDerivatives>(state, arena_.copy(strands));
  };
  const std::lock_guard lock(mutex_);
  return strands_.intern(hash_of(state), matches, make)->strands;
}

const DfaState* Store::learn_next(const DfaState* state, std::uint8_t byte) {
  spend();
  const DfaState* target = nullptr;
  switch (state->layout_->kind) {
    case Layout::Kind::text:
      target = next_in_text(state, byte);
      break;
    case Layout::Kind::number:
      target = number_at(numbers_.next(static_cast<const number::Prefix*>(state->subject_),
                                       static_cast<char>(byte)));
      break;
    case Layout::Kind::avoiding:
      target = next_avoiding(*static_cast<const Avoidance*>(state->subject_), byte);
      break;
  }
  // Threads that race here store the same interned state.
  state->target(state->layout_->class_of[byte]).store(target, std::memory_order_release);
  return target;
}

const DfaState* Store::next_in_text(const DfaState* state, std::uint8_t byte) {
  const Layout& layout = *state->layout_;
  const Layout::Move& move = layout.moves[layout.class_of[byte]];
  const Expr* expr = state->expr();
  if (move.position.phase == Phase::closed) return regular::accepts_empty(expr) ? closed_ : nullptr;
  if (move.transition != Layout::Move::kStay) {
    expr = expressions_.transitions(expr)[move.transition].target;
  }
  return text_at(expr, layout.encoding, move.position);
}

const DfaState* Store::find_text(const Expr* expr, Encoding encoding,
                                 const DecoderState& position) {
  return states_.find(hash_text(expr, encoding, position), is_text(expr, encoding, position));
}

const DfaState* Store::text_at(const Expr* expr, Encoding encoding, const DecoderState& position) {
  if (const DfaState* known = find_text(expr, encoding, position)) return known;
  std::span<const regular::Transition> transitions;
  if (!position.settled && position.phase != Phase::opening) {
    transitions = expressions_.transitions(expr);
  }
  const Layout* layout = layouts_.text(encoding, position, transitions);
  const bool accepting = encoding == Encoding::utf8 && position.phase == Phase::boundary &&
                         regular::accepts_empty(expr);
  const bool continues = !accepting || !transitions.empty();
  const std::lock_guard lock(mutex_);
  return states_.intern(
      hash_text(expr, encoding, position), is_text(expr, encoding, position), [&] {
        DfaState* state = make_state(layout, expr, accepting, continues);
        state->may_split_ = position.phase == Phase::boundary && regular::has_counter_option(expr);
        return state;
      });
}

const DfaState* Store::number_at(const number::Prefix* prefix) {
  if (prefix == nullptr) return nullptr;
  const auto matches = [&](const DfaState& state) { return state.subject_ == prefix; };
  if (const DfaState* known = states_.find(hash_of(prefix), matches)) return known;
  const bool accepting = number::is_complete(prefix);
  const auto takes = [&](char byte) { return numbers_.next(prefix, byte) != nullptr; };
  const bool continues = !accepting || takes('0') || std::ranges::any_of(number::kAlphabet, takes);
  const std::lock_guard lock(mutex_);
  return states_.intern(hash_of(prefix), matches, [&] {
    return make_state(layouts_.number(), prefix, accepting, continues);
  });
}

DfaState* Store::make_state(const Layout* layout, const void* subject, bool accepting,
                            bool continues) {
  void* memory = arena_.allocate(sizeof(DfaState) + layout->classes * sizeof(DfaState::Target),
                                 alignof(DfaState));
  auto* state = new (memory) DfaState(layout, subject, accepting, continues);
  for (std::size_t i = 0; i < layout->classes; ++i) {
    new (&state->target(i)) DfaState::Target(i == 0 ? nullptr : &kUnknown);
  }
  return state;
}

}  // namespace guideway::terminal
