#include "matcher/pricing.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "support/work.h"

namespace guideway::matcher {
namespace {

// What a bound from a stand-in leaves for the ways in which real text differs from it.
constexpr std::uint64_t kStandInMargin = 2;

// Some real vocabularies lack a few control characters, or the lead bytes of the last planes. A
// shortest completion has those only where nothing else will do.
bool is_ordinary(int byte) {
  const bool is_control =
      (byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r') || byte == 0x7F;
  return !is_control && byte != 0xC0 && byte != 0xC1 && byte <= 0xF0;
}

std::uint64_t bound_of(const Text& text) {
  return text.blind ? Text::kLongest : text.size + (text.dependent ? kStandInMargin : 0);
}

std::uint64_t longest_word(const grammar::WordTrie* trie) {
  std::uint64_t longest = 0;
  std::vector<std::pair<const grammar::WordTrie*, std::uint64_t>> pending = {{trie, 0}};
  while (!pending.empty()) {
    const auto [node, above] = pending.back();
    pending.pop_back();
    spend();
    longest = std::max(longest, above + node->label.size());
    for (const grammar::WordTrie& child : node->children) {
      pending.emplace_back(&child, above + node->label.size());
    }
  }
  return longest;
}

// The bytes of the shortest way to finish the scan's terminal from a state, were nothing barred.
std::uint64_t tail_size(Program& program, const Survey::Scan& scan, const terminal::State* state) {
  return state->accepting() ? 0 : program.closer().tail_size({scan.thread.edge, nullptr, state});
}

// The most that tail_size() gives, in any state that the scan's tokens or further bytes reach.
std::uint64_t longest_unbarred_tail(Program& program, const Survey::Scan& scan) {
  constexpr std::uint64_t kLongestCanonical = 6;  // \u001f
  constexpr std::uint64_t kRestOfCharacterAndQuotes = 13;
  if (const regular::Expr* expr = scan.thread.terminal->expr()) {
    const std::uint32_t characters = regular::completion_bound(expr);
    if (characters != regular::kUnbounded) {
      return kLongestCanonical * characters + kRestOfCharacterAndQuotes;
    }
  }
  if (scan.thread.words.at) return Text::kLongest;
  std::uint64_t longest = 0;
  for (const index::Outcome& outcome : program.cache().index.outcomes(scan.place, scan.state)) {
    longest = std::max(longest, tail_size(program, scan, outcome.state));
  }
  return longest;
}

}  // namespace

std::uint64_t longest_tail(Program& program, const Survey::Scan& scan,
                           const terminal::State* outcome) {
  const Thread& thread = scan.thread;
  if (outcome != nullptr && outcome->accepting()) return 0;
  // One more character takes a free string off every barred word.
  const bool is_free = thread.terminal->expr() == program.cache().expressions.anything();
  if (thread.words.at && !is_free) {
    return 2 * longest_word(thread.words.at.node) + longest_unbarred_tail(program, scan);
  }
  const std::uint64_t detour = thread.words.at ? 4 : 0;
  return detour + (outcome != nullptr ? tail_size(program, scan, outcome)
                                      : longest_unbarred_tail(program, scan));
}

std::uint64_t ceiling(Path& path) {
  Program& program = path.program();
  if (program.screen() != nullptr) return path.verdict().ceiling + kStandInMargin;
  const Position& position = path.position();
  if (const std::uint64_t known = position.ceiling.load(std::memory_order_relaxed))
    return known - 1;
  const Survey& survey = program.survey(position);
  Closer& closer = program.closer();
  std::uint64_t most = 0;
  for (const Survey::Scan& scan : survey.scans) {
    const Text* rest = closer.from(Point{scan.thread.edge->next, scan.thread.stack}, {});
    most = std::max(most, longest_tail(program, scan) + bound_of(*rest));
  }
  for (const Survey::Named& named : survey.named) {
    most = std::max(most, bound_of(*closer.from(named.point, {})));
  }
  for (const Thread& thread : survey.word_threads) {
    most = std::max(most, closer.dearest_word(thread) + kStandInMargin);
  }
  position.ceiling.store(most + 1, std::memory_order_relaxed);
  return most;
}

Pricing::Pricing(const Path& path) {
  Cache& cache = path.program().cache();
  has_usual_stops_ = path.stop_tokens() == cache.vocabulary.eos_token_ids();
  for (int byte = 0; byte < 256; ++byte) {
    if (!is_ordinary(byte)) continue;
    const index::Place place =
        cache.index.child(cache.index.root(), static_cast<std::uint8_t>(byte));
    has_every_byte_ &= std::ranges::any_of(cache.index.tokens_at(place),
                                           [&](TokenId token) { return !path.is_stop(token); });
  }
}

bool Pricing::fits(const Path& path, const Text& completion, std::uint64_t limit,
                   std::uint64_t extra) const {
  if (bytes_fit(extra + bound_of(completion), limit)) return true;
  const std::uint64_t longest_token = path.program().cache().index.lexicon()->trie().horizon();
  if (completion.dependent || extra >= limit || (extra > 0 && !has_every_byte_) ||
      completion.size / std::max<std::uint64_t>(longest_token, 1) > limit) {
    return false;
  }
  const bool is_shared = has_usual_stops_ && completion.size > 0;
  std::uint64_t cost = is_shared ? completion.known_cost.load(std::memory_order_relaxed) : 0;
  if (cost == 0) {
    cost = cut(path, completion, false).cost;
    if (is_shared) completion.known_cost.store(cost, std::memory_order_relaxed);
  }
  return extra + cost <= limit;
}

bool Pricing::surely_fits(const Path& path, std::uint64_t limit) const {
  bool found = path.is_finished();
  path.program().closer().for_each(
      path.position(), path.filter_state(), nullptr,
      [&](const Text& text) { found = found || fits(path, text, limit); });
  return found;
}

bool Pricing::fits(const Path& path, std::uint64_t limit) const {
  if (surely_fits(path, limit)) return true;
  bool is_dependent = false;
  path.program().closer().for_each(path.position(), path.filter_state(), nullptr,
                                   [&](const Text& text) { is_dependent |= text.dependent; });
  return is_dependent && witness(path).cost <= limit;
}

Pricing::Witness Pricing::witness(const Path& path) const {
  Witness best;
  const std::string_view output = path.text();
  path.program().closer().for_each(
      path.position(), path.filter_state(), &output, [&](const Text& text) {
        Witness other = cut(path, text, path.position().strips_space);
        if (std::tie(other.cost, other.tokens) < std::tie(best.cost, best.tokens))
          best = std::move(other);
      });
  return best;
}

// Dynamic programming, from the end.
Pricing::Witness Pricing::cut(const Path& path, const Text& completion, bool strips_space) const {
  struct Choice {
    std::uint64_t cost = kUnaffordable;
    TokenId token = -1;
    std::size_t end = 0;
  };
  index::Index& index = path.program().cache().index;
  std::u32string symbols = completion.symbols();
  if (strips_space && symbols.starts_with(' ')) symbols.insert(0, 1, ' ');
  std::vector<Choice> choices(symbols.size() + 1);
  choices.back().cost = 1;
  for (std::size_t start = symbols.size(); start-- > 0;) {
    Choice& choice = choices[start];
    if (symbols[start] >= Text::kFirstToken) {
      const auto token = static_cast<TokenId>(symbols[start] - Text::kFirstToken);
      const bool finishes = start + 1 == symbols.size() && path.is_stop(token);
      choice = {finishes ? 1 : choices[start + 1].cost + 1, token, start + 1};
    }
    index::Place place = index.root();
    for (std::size_t i = start; place && i < symbols.size() && symbols[i] < Text::kFirstToken;
         ++i) {
      spend();
      place = index.child(place, static_cast<std::uint8_t>(symbols[i]));
      for (const TokenId token : index.tokens_at(place)) {
        if (choices[i + 1].cost < choice.cost && !path.is_stop(token)) {
          choice = {choices[i + 1].cost + 1, token, i + 1};
        }
      }
    }
  }
  if (choices.front().cost >= kUnaffordable) return {};
  Witness result{choices.front().cost};
  for (std::size_t i = 0; i < symbols.size(); i = choices[i].end) {
    result.tokens.push_back(choices[i].token);
  }
  return result;
}

}  // namespace guideway::matcher
