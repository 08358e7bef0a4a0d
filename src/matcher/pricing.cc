#include "matcher/pricing.h"

#include <utility>

#include "support/work.h"

namespace guideway::matcher {
namespace {

// Whether a stop token is the only spelling of a byte.
bool stops_take_a_byte(const Path& path) {
  Cache& cache = path.program().cache();
  return std::ranges::any_of(path.stop_tokens(), [&](TokenId stop) {
    if (static_cast<std::size_t>(stop) >= cache.vocabulary.size()) return false;
    const std::string_view bytes = cache.vocabulary.token_bytes(stop);
    if (bytes.size() != 1) return false;
    spend(1 + path.stop_tokens().size() / 16);
    const index::TrieCursor place =
        cache.index.child(cache.index.root(), static_cast<std::uint8_t>(bytes.front()));
    return std::ranges::all_of(cache.index.tokens_at(place),
                               [&](TokenId token) { return path.is_stop(token); });
  });
}

bool is_hopeless(const Path& path, const Text& completion, std::uint64_t limit) {
  const std::uint64_t longest_token =
      path.program().cache().index.tables()->trie().max_token_bytes();
  return completion.size >= Text::kLongest ||
         completion.size / std::max<std::uint64_t>(longest_token, 1) > limit;
}

const Cut& cut(const Path& path, const Text& completion, const Text& lead = kNoText) {
  Program& program = path.program();
  return program.closer().cuts().of(completion, program.cache().index, path.stop_tokens(), lead);
}

}  // namespace

Pricing::Pricing(const Path& path)
    : coverage_(stops_take_a_byte(path) ? Coverage::partial : coverage_of(path.program().cache())) {
}

std::string& Pricing::output(const Path& path) {
  output_.resize(copied_size_);
  output_ += path.text().substr(copied_size_);
  copied_size_ = base_size_;
  return output_;
}

// Under a filter, a whole part of a mask is priced by the completion from the most lenient state.
// So that one counts too, wherever it is clean.
template <typename Visit>
void Pricing::for_each_completion(const Path& path, Closer& closer, bool exact, Visit visit) {
  const Closer::Output lend = [&]() -> std::string& { return output(path); };
  const grammar::FilterState state = path.filter_state();
  closer.for_each(path.position(), state, exact ? &lend : nullptr, visit);
  const Screen* screen = path.program().screen();
  if (screen == nullptr || !state.between_characters()) return;
  closer.for_each(path.position(), screen->filter().most_lenient(), nullptr, [&](const Text& text) {
    if (!text.dependent && screen->is_clean(text, state)) visit(text);
  });
}

bool Pricing::fits(const Path& path, const Text& completion, std::uint64_t limit,
                   std::uint64_t extra) const {
  if (bytes_fit(extra + bytes_of(path.program().cache(), completion), limit)) return true;
  if (completion.dependent || !bytes_fit(extra, limit) || is_hopeless(path, completion, limit)) {
    return false;
  }
  const std::uint32_t cost = cut(path, completion).cost;
  return cost < Cut::kImpossible && extra + cost <= limit;
}

bool Pricing::fits(const Path& path, std::uint64_t limit) {
  Closer& closer = path.program().closer();
  bool found = path.is_finished();
  bool is_dependent = false;
  for_each_completion(path, closer, false, [&](const Text& text) {
    found = found || fits(path, text, limit);
    is_dependent |= text.dependent;
  });
  if (found || !is_dependent) return found;
  const Cut* best = cheapest(path, closer, limit);
  return best != nullptr && best->cost <= limit;
}

const Cut* Pricing::cheapest(const Path& path, Closer& closer, std::uint64_t limit) {
  static const Text kSpace = {.leaf = U" ", .size = 1};
  const Cut* best = nullptr;
  const Text* best_text = nullptr;
  for_each_completion(path, closer, true, [&](const Text& text) {
    if (is_hopeless(path, text, limit)) return;
    // A leading space that will be stripped takes one more.
    const bool is_stripped =
        path.position().strips_space && TextReader(text).read().starts_with(' ');
    const Cut& other = cut(path, text, is_stripped ? kSpace : kNoText);
    if (other.cost >= Cut::kImpossible || (best != nullptr && other.cost > best->cost)) return;
    if (best != nullptr && other.cost == best->cost && !precedes(text, *best_text)) return;
    best = &other;
    best_text = &text;
  });
  return best;
}

}  // namespace guideway::matcher
