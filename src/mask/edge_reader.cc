#include "mask/edge_reader.h"

#include <algorithm>

#include "mask/mask.h"
#include "support/work.h"

namespace guideway::mask {

using parser::ScanItem;

void TokenCollector::add(const index::TokenSet& tokens, bool guessed, std::size_t mask_words) {
  if (tokens.bitmap == nullptr && tokens.list.empty()) return;
  if (!guessed) return sets.push_back(tokens);
  const std::size_t before = uncertain.size();
  for_each_token(tokens, mask_words, [&](TokenId token) { uncertain.push_back(token); });
  spend((uncertain.size() - before) / 4);
}

std::span<const EdgeReader::Exit> EdgeReader::read(Suffixes from, const ScanItem& item,
                                                   Setting setting, TokenCollector& found) {
  using Kind = grammar::Edge::Kind;
  spend();
  exits_.clear();
  if (item.edge->kind == Kind::terminal) read_terminal(from, item, setting, found);
  if (item.edge->kind == Kind::literals) read_literals(from, item, setting.skips_space, found);
  return exits_;
}

void EdgeReader::read_terminal(Suffixes from, const ScanItem& item, Setting setting,
                               TokenCollector& found) {
  // A character may need so many more bytes after its first, and a token for each. So an edge with
  // no more tokens left than this may be unable to finish a character that it starts.
  constexpr std::uint32_t kMostTrailingBytes = 3;
  const terminal::DfaState* state = item.terminal;
  // Deep in the trie a cursor has few children, and most terminals take none of them.
  const auto may_take = [&](std::uint8_t byte) { return state->may_take(byte); };
  if (from.in_tokens() != index_->root() &&
      std::ranges::none_of(index_->child_bytes(from.in_tokens()), may_take)) {
    return;
  }
  if (item.cursor.at || setting.skips_space) {
    state = exclusions_.narrow(*index_, context_->workspace.terminals, from.in_tokens(), item,
                               setting.skips_space);
  }
  if (state == nullptr) return;
  const index::Entry& entry = index_->scan(from.in_tokens(), state);
  scanned_ = &entry;
  const grammar::Edge& edge = *item.edge;
  const std::size_t mask_words = index_->mask_words();
  const bool guessed = from.guessed() || (edge.guess != nullptr && entry.reaches_end());
  const bool is_running_out =
      edge.max_tokens != 0 && edge.max_tokens - item.tokens <= kMostTrailingBytes;
  if (guessed == from.guessed() && !is_running_out) {
    found.add(entry.tokens(), guessed, mask_words);
  } else {
    // Only some tokens are in doubt: under a guess those that end the terminal, and with few tokens
    // left those that end inside a character.
    for (const index::Outcome& outcome : index_->outcomes(from.in_tokens(), state)) {
      const bool in_doubt = outcome.state->accepting() ? guessed : from.guessed() || is_running_out;
      found.add(outcome.tokens, in_doubt, mask_words);
    }
  }
  if (!entry.reaches_end() || (setting.ends_output && edge.next->is_final())) return;
  if (const index::TrieCursor exit = index_->exit(entry)) {
    exits_.push_back({Suffixes(exit, guessed), edge.next, grammar::kNoLiteral});
  }
}

void EdgeReader::read_literals(Suffixes from, const ScanItem& item, bool skips_space,
                               TokenCollector& found) {
  const grammar::Edge& edge = *item.edge;
  std::vector<TokenId>& tokens = from.guessed() ? found.uncertain : found.singles;
  constexpr std::uint32_t kManyLiterals = 64;
  const grammar::LiteralTrie& literals = *item.cursor.at.node;
  if (edge.enabled != nullptr && edge.enabled->size() >= kManyLiterals && !skips_space &&
      literals.end_literal - literals.first_literal >= kManyLiterals) {
    LiteralWalk& walk = context_->literal_walks.at(*index_, from.in_tokens(), item.cursor.at);
    const std::span<const TokenId> inside = walk.tokens(*edge.enabled);
    tokens.insert(tokens.end(), inside.begin(), inside.end());
    for (const LiteralWalk::Exit& exit : walk.exits()) {
      if (edge.enabled->has(exit.literal))
        exits_.push_back({Suffixes(exit.in_tokens, from.guessed()), edge.next, exit.literal});
    }
    return;
  }
  // Breadth first, so that the processor can wait for the nodes of several literals at once.
  literal_steps_.assign(1, {from.in_tokens(), item.cursor.at});
  for (std::size_t i = 0; i < literal_steps_.size(); ++i) {
    const LiteralStep step = literal_steps_[i];
    step.in_literals.for_each_next([&](char byte, grammar::LiteralCursor at) {
      if ((skips_space && byte == ' ') || !parser::still_offers(edge, at)) return;
      const index::TrieCursor in_tokens =
          index_->child(step.in_tokens, static_cast<std::uint8_t>(byte));
      if (!in_tokens) return;
      index_->prefetch(in_tokens);
      literal_steps_.push_back({in_tokens, at});
    });
    skips_space = false;
    if (i == 0) continue;
    for (const TokenId token : index_->tokens_at(step.in_tokens)) tokens.push_back(token);
    if (parser::offers(edge, step.in_literals) && !index_->child_bytes(step.in_tokens).empty()) {
      exits_.push_back({Suffixes(step.in_tokens, from.guessed()), edge.next,
                        step.in_literals.node->first_literal});
    }
  }
  spend(literal_steps_.size());
}

index::TokenSet members_of(const grammar::NamedTokens& tokens, grammar::Workspace& workspace) {
  if (!tokens.negated) return {nullptr, tokens.ids};
  if (tokens.members == nullptr) {
    const Vocabulary& vocabulary = workspace.vocabulary;
    const Mask members(workspace.arena.array<std::uint32_t>(vocabulary.mask_words()));
    for (TokenId token = 0; static_cast<std::size_t>(token) < vocabulary.size(); ++token) {
      if (!vocabulary.token_bytes(token).empty()) members.add(token);
    }
    members.remove({nullptr, tokens.ids});
    tokens.members = members.words().data();
  }
  return {tokens.members, {}};
}

}  // namespace guideway::mask
