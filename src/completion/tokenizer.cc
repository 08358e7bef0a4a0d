#include "completion/tokenizer.h"

#include <algorithm>

#include "support/metered.h"
#include "support/work.h"

namespace guideway::completion {
namespace {

// Stands for a part that is priced on its own. No token reaches across it.
constexpr char32_t kBarrier = ~char32_t{0};

std::uint32_t sum_of_prices(std::uint64_t a, std::uint64_t b) {
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(a + b, Tokenizer::kUnspellable));
}

}  // namespace

Tokenizer::Tokenizer(index::Index& index, std::span<const TokenId> stop_tokens,
                     const grammar::TokenSymbols& symbols, MemoryGauge* gauge)
    : index_(index), stop_tokens_(stop_tokens), symbols_(symbols), arena_(gauge) {}

std::uint32_t Tokenizer::price(const Text& text) {
  spend();
  if (const Suffix* const* known = suffixes_.find({&text, &end_of_output_})) return (*known)->price;
  const MutexLock lock(mutex_);
  return prepend(text, &end_of_output_)->price;
}

std::optional<std::vector<TokenId>> Tokenizer::cut(std::u32string_view symbols) const {
  Arena scratch;
  const Suffix* suffix = &end_of_output_;
  for (std::size_t i = symbols.size(); i-- > 0;) suffix = prepend(symbols[i], suffix, scratch);
  if (suffix->price >= kUnspellable) return std::nullopt;
  std::vector<TokenId> tokens;
  for (; suffix->next != nullptr; suffix = suffix->after) tokens.push_back(suffix->token);
  return tokens;
}

// Without recursion along a rope, which may be as deep as an output is long.
const Tokenizer::Suffix* Tokenizer::prepend(const Text& text, const Suffix* rest) {
  struct Task {
    const Text* text;
    const Suffix* before = nullptr;  // Set once its own parts are under way.
  };
  for (MeteredVector<Task> pending = {{&text}}; !pending.empty();) {
    const Task task = pending.back();
    const Text& part = *task.text;
    pending.pop_back();
    spend(3);
    GUIDEWAY_DCHECK(part.kind != Text::Kind::gap);
    if (task.before != nullptr) {
      suffixes_.insert({&part, task.before}, rest);
    } else if (const Suffix* const* known = suffixes_.find({&part, rest})) {
      rest = *known;
    } else {
      pending.push_back({&part, rest});
      if (part.kind == Text::Kind::concat) {
        pending.insert(pending.end(), {{part.left}, {part.right}});
      } else if (part.kind != Text::Kind::leaf) {
        rest = arena_.make<Suffix>(rest, rest, kBarrier, -1,
                                   sum_of_prices(price_alone(part), rest->price));
      }
      for (std::size_t i = part.symbols.size(); i-- > 0;) {
        rest = prepend(part.symbols[i], rest, arena_);
      }
    }
  }
  return rest;
}

// For a part that stands apart, or a choice, which costs as much as its dearest value.
std::uint32_t Tokenizer::price_alone(const Text& text) {
  const Nested nested;
  if (text.kind == Text::Kind::apart) return prepend(*text.left, &end_of_part_)->price;
  MeteredVector<const Text*> chain;
  const Text* rest = &text;
  for (; rest->kind == Text::Kind::choice && choices_.find(rest) == nullptr; rest = rest->right) {
    chain.push_back(rest);
  }
  std::uint32_t most = rest->kind == Text::Kind::choice ? *choices_.find(rest)
                                                        : prepend(*rest, &end_of_part_)->price;
  for (; !chain.empty(); chain.pop_back()) {
    most = std::max(most, prepend(*chain.back()->left, &end_of_part_)->price);
    choices_.insert(chain.back(), most);
  }
  return most;
}

// One step of the dynamic programme. Of equally cheap cuts it takes the longest first token.
const Tokenizer::Suffix* Tokenizer::prepend(char32_t symbol, const Suffix* rest,
                                            Arena& arena) const {
  auto* suffix = arena.make<Suffix>(rest, nullptr, symbol, -1, kUnspellable);
  const auto is_stop = [&](TokenId token) {
    return std::ranges::binary_search(stop_tokens_, token);
  };
  const auto offer = [&](TokenId token, const Suffix* after, std::uint32_t price) {
    if (price <= suffix->price && price < kUnspellable)
      *suffix = {rest, after, symbol, token, price};
  };
  if (symbol >= Text::kFirstToken) {
    const auto token = static_cast<TokenId>(symbol - Text::kFirstToken);
    // A stop token that the grammar names last needs no other after it.
    offer(token, rest, rest == &end_of_output_ && is_stop(token) ? 1 : rest->price + 1);
  }
  index::TrieCursor cursor = index_.root();
  for (const Suffix* at = suffix; cursor && at->next != nullptr && at->symbol < Text::kFirstToken;
       at = at->next) {
    spend();
    cursor = index_.child(cursor, static_cast<std::uint8_t>(at->symbol));
    const std::span<const TokenId> tokens = index_.tokens_at(cursor);
    const auto token =
        std::ranges::find_if(tokens, [&](TokenId id) { return !is_stop(id) && !symbols_.has(id); });
    if (token != tokens.end()) offer(*token, at->next, at->next->price + 1);
  }
  return suffix;
}

}  // namespace guideway::completion
