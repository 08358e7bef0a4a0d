#include "matcher/edge_reader.h"

#include <algorithm>

#include "matcher/mask.h"
#include "matcher/word_walks.h"
#include "support/work.h"

namespace guideway::matcher {

void Haul::add(const index::TokenSet& tokens, bool unsure, std::size_t mask_words) {
  if (tokens.bitmap == nullptr && tokens.list.empty()) return;
  if (!unsure) return sets.push_back(tokens);
  const std::size_t before = suspects.size();
  for_each_token(tokens, mask_words, [&](TokenId token) { suspects.push_back(token); });
  spend((suspects.size() - before) / 4);
}

std::span<const EdgeReader::Exit> EdgeReader::read(Lead from, const Thread& thread, Setting setting,
                                                   Haul& haul) {
  using Kind = grammar::Edge::Kind;
  spend();
  exits_.clear();
  if (thread.edge->kind == Kind::terminal) read_terminal(from, thread, setting, haul);
  if (thread.edge->kind == Kind::literals) read_words(from, thread, setting.skips_space, haul);
  return exits_;
}

void EdgeReader::read_terminal(Lead from, const Thread& thread, Setting setting, Haul& haul) {
  // With so few tokens left, a limited edge may be unable to finish a character that it starts.
  constexpr std::uint32_t kLongestCharacter = 3;
  const terminal::DfaState* state = thread.terminal;
  // Far into tokens, few bytes follow, and most terminals take none of them.
  const auto may_take = [&](std::uint8_t byte) { return state->may_take(byte); };
  if (from.place() != index_->root() &&
      std::ranges::none_of(index_->child_bytes(from.place()), may_take)) {
    return;
  }
  if (thread.words.at || setting.skips_space) {
    state =
        barred_.narrow(*index_, workspace_->terminals, from.place(), thread, setting.skips_space);
  }
  if (state == nullptr) return;
  scanned_ = state;
  const index::Entry& entry = index_->scan(from.place(), state);
  const grammar::Edge& edge = *thread.edge;
  const std::size_t mask_words = index_->mask_words();
  const bool unsure = from.unsure() || (edge.unsure_end && entry.reaches_end());
  const bool is_running_out =
      edge.max_tokens != 0 && edge.max_tokens - thread.tokens <= kLongestCharacter;
  if (unsure == from.unsure() && !is_running_out) {
    haul.add(entry.tokens(), unsure, mask_words);
  } else {
    for (const index::Outcome& outcome : index_->outcomes(from.place(), state)) {
      const bool in_doubt = outcome.state->accepting() ? unsure : from.unsure() || is_running_out;
      haul.add(outcome.tokens, in_doubt, mask_words);
    }
  }
  if (!entry.reaches_end() || (setting.ends_output && edge.next->is_final())) return;
  if (const index::TrieCursor exit = index_->exit(entry)) {
    exits_.push_back({Lead(exit, unsure), edge.next, grammar::kNoLiteral});
  }
}

void EdgeReader::read_words(Lead from, const Thread& thread, bool skips_space, Haul& haul) {
  const grammar::Edge& edge = *thread.edge;
  std::vector<TokenId>& tokens = from.unsure() ? haul.suspects : haul.singles;
  constexpr std::uint32_t kManyWords = 64;
  const grammar::LiteralTrie& words = *thread.words.at.node;
  if (edge.enabled != nullptr && edge.enabled->size() >= kManyWords && !skips_space &&
      words.end_literal - words.first_literal >= kManyWords) {
    WordWalk& walk = WordWalk::of(*index_, *workspace_, from.place(), thread.words.at);
    const std::span<const TokenId> inside = walk.tokens(*edge.enabled);
    tokens.insert(tokens.end(), inside.begin(), inside.end());
    for (const WordWalk::Exit& exit : walk.exits()) {
      if (edge.enabled->has(exit.word))
        exits_.push_back({Lead(exit.place, from.unsure()), edge.next, exit.word});
    }
    return;
  }
  // Breadth first, so that the processor can wait for the nodes of several words at once.
  word_steps_.assign(1, {from.place(), thread.words.at});
  for (std::size_t i = 0; i < word_steps_.size(); ++i) {
    const WordStep step = word_steps_[i];
    step.at.for_each_next([&](char byte, grammar::LiteralCursor at) {
      if ((skips_space && byte == ' ') || !still_offers(edge, at)) return;
      const index::TrieCursor place = index_->child(step.place, static_cast<std::uint8_t>(byte));
      if (!place) return;
      index_->prefetch(place);
      word_steps_.push_back({place, at});
    });
    skips_space = false;
    if (i == 0) continue;
    for (const TokenId token : index_->tokens_at(step.place)) tokens.push_back(token);
    if (offers(edge, step.at) && !index_->child_bytes(step.place).empty()) {
      exits_.push_back({Lead(step.place, from.unsure()), edge.next, step.at.node->first_literal});
    }
  }
  spend(word_steps_.size());
}

}  // namespace guideway::matcher
