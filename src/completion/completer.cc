#include "completion/completer.h"

#include <utility>

#include "support/work.h"

namespace guideway::completion {
namespace {

std::bitset<256> lacking_bytes(const Completer::Parts& parts,
                               std::span<const TokenId> stop_tokens) {
  const auto is_stop = [&](TokenId token) {
    return std::ranges::binary_search(stop_tokens, token);
  };
  const Vocabulary& vocabulary = parts.recognizer.vocabulary();
  std::bitset<256> lacking = ~parts.index.tables()->lone_bytes();
  for (const TokenId stop : stop_tokens) {
    if (static_cast<std::size_t>(stop) >= vocabulary.size()) continue;
    const std::string_view bytes = vocabulary.token_bytes(stop);
    if (bytes.size() != 1) continue;
    const auto byte = static_cast<std::uint8_t>(bytes.front());
    const index::TrieCursor cursor = parts.index.child(parts.index.root(), byte);
    if (std::ranges::all_of(parts.index.tokens_at(cursor), is_stop)) lacking.set(byte);
  }
  return lacking;
}

bool lacks_any(const std::bitset<256>& lacking, std::size_t first, std::size_t last) {
  return (lacking >> first << (255 - (last - first))).any();
}

}  // namespace

Completer::Completer(const Parts& parts, std::span<const TokenId> stop_tokens)
    : parts_(parts),
      stop_tokens_(stop_tokens),
      max_token_bytes_(std::max(parts.index.tables()->trie().max_token_bytes(), 1U)),
      lacking_(lacking_bytes(parts, stop_tokens)),
      spells_plain_(!lacks_any(lacking_, ' ', '~') && !lacks_any(lacking_, 0x80, 0xBF)),
      spells_all_(!lacks_any(lacking_, 0, 0xBF) && !lacks_any(lacking_, 0xC2, 0xF4)),
      quick_(parts.recognizer, parts.terminals, parts.program_mutex, parts.gauge, stop_tokens,
             lacking_, Effort::quick),
      thorough_(parts.recognizer, parts.terminals, parts.program_mutex, parts.gauge, stop_tokens,
                lacking_, Effort::thorough),
      tokenizer_(parts.index, stop_tokens, parts.recognizer.parser().symbols(), &parts.gauge),
      arena_(&parts.gauge) {}

bool Completer::fits(const Length& length, const Allowance& allowance) const {
  if (length.guesses != 0) return false;
  if (allowance.is_endless()) return true;
  if (length.lacking != 0 || (length.copies != 0 && !spells_all_)) return false;
  // A copy is no longer than all that comes before it, so each at most doubles the output.
  std::uint64_t total = allowance.output_bytes + length.bytes;
  for (std::uint32_t i = 0; i < length.copies && total < 2 * Length::kMostBytes; ++i) total *= 2;
  return total - allowance.output_bytes < allowance.tokens;
}

bool Completer::fits(Completion completion, const Allowance& allowance, std::uint64_t extra_bytes) {
  if (!completion.is_known()) return false;
  const Length& length = completion.text().length;
  if (fits(length + Length{.bytes = extra_bytes}, allowance)) return true;
  if (length.copies != 0 || extra_bytes >= allowance.tokens || is_hopeless(length, allowance)) {
    return false;
  }
  const std::uint32_t price = tokenizer_.price(completion.text());
  return price < Tokenizer::kUnspellable && extra_bytes + price <= allowance.tokens;
}

std::uint64_t Completer::spare(Completion completion, std::uint64_t tokens, std::uint64_t most) {
  const Length& length = completion.text().length;
  if (length.bytes + most < tokens) return most;
  if (is_hopeless(length, {tokens})) return 0;
  const std::uint64_t price =
      length.copies == 0 ? tokenizer_.price(completion.text()) : length.bytes + 1;
  return price < tokens ? std::min(tokens - price, most) : 0;
}

bool Completer::is_hopeless(const Length& length, const Allowance& allowance) const {
  return length.bytes >= Length::kMostBytes || length.bytes / max_token_bytes_ > allowance.tokens;
}

std::optional<std::vector<TokenId>> Completer::witness(const Position& position, Output& output,
                                                       const Allowance& allowance, Effort effort) {
  Estimator& search = estimator(effort);
  // Ways are compared by their prices, where they have any, and then by their texts.
  std::pair<std::uint32_t, Completion> best = {~std::uint32_t{0}, Completion::none()};
  for_each_way(*position.state, [&](const auto& way) {
    const Completion estimate = search.of(way, position.filter);
    if (estimate.kind() == Completion::Kind::none) return;
    const Length& length = estimate.text().length;
    if (is_hopeless(length, allowance)) return;
    const std::uint32_t price = estimate.is_known() && length.copies == 0
                                    ? tokenizer_.price(estimate.text())
                                    : Tokenizer::kUnspellable - 1;
    if (price < best.first) best = {price, estimate};
    if (price == best.first) best.second.keep_shorter(estimate);
  });
  return cut(position, search.realize(position, output, best.second), allowance);
}

std::optional<std::vector<TokenId>> Completer::witness(const Position& position, Output& output,
                                                       const Allowance& allowance,
                                                       Completion proof) {
  return cut(position, quick_.realize(position, output, proof), allowance);
}

std::optional<std::vector<TokenId>> Completer::cut(const Position& position, Completion exact,
                                                   const Allowance& allowance) const {
  if (!exact.is_known() || is_hopeless(exact.text().length, allowance)) return std::nullopt;
  return cut(symbols_of(exact.text()), position.state->strips_space);
}

std::optional<std::vector<TokenId>> Completer::cut(std::u32string symbols,
                                                   bool strips_space) const {
  // A leading space that will be stripped must be written twice.
  if (strips_space && symbols.starts_with(U' ')) symbols.insert(0, 1, U' ');
  return tokenizer_.cut(symbols);
}

}  // namespace guideway::completion
