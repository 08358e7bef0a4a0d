#include "index/trie.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "index/vocabulary_tables.h"

namespace guideway::index {
namespace {

using Entries = std::vector<std::pair<std::string, TokenId>>;

Vocabulary without_stop_tokens(const std::vector<std::string>& tokens) {
  return Vocabulary::from_tokens(tokens, {.eos_token_ids = std::vector<TokenId>()});
}

// Lists the tokens from a node down, and checks that its run is exactly those.
void list_tokens(const Trie& trie, NodeId id, const std::string& prefix, Entries& entries) {
  const Trie::Node& node = trie.node(id);
  EXPECT_EQ(node.run.begin, entries.size());
  for (const TokenId token : trie.tokens(trie.own(node))) entries.emplace_back(prefix, token);
  const auto labels = trie.labels(node);
  EXPECT_EQ(std::ranges::adjacent_find(labels, std::greater_equal()), labels.end());
  for (NodeId i = 0; i < labels.size(); ++i) {
    list_tokens(trie, node.first_child + i, prefix + static_cast<char>(labels[i]), entries);
  }
  EXPECT_EQ(node.run.end, entries.size());
}

// Tokens that grow out of each other, so that many are equal, or agree for a long way.
std::vector<std::string> related_tokens(std::size_t count, std::mt19937& random) {
  const std::vector<std::string> pieces = {"", {'\0'}, "\x01", "a", "\xFF", "é", "1234567"};
  std::vector<std::string> tokens = {""};
  while (tokens.size() < count) {
    tokens.push_back(tokens[random() % tokens.size()] + pieces[random() % pieces.size()]);
  }
  std::ranges::shuffle(tokens, random);
  return tokens;
}

TEST(Trie, RanksTokensByTheirBytesAndThenTheirIds) {
  std::mt19937 random(1);
  for (const std::size_t count : {1, 2, 10, 70, 100, 1000, 10000}) {
    const std::vector<std::string> tokens = related_tokens(count, random);
    Entries expected;
    for (std::size_t id = 0; id < count; ++id) {
      if (!tokens[id].empty()) expected.emplace_back(tokens[id], id);
    }
    std::ranges::sort(expected);
    Entries actual;
    list_tokens(Trie(without_stop_tokens(tokens)), Trie::kRoot, "", actual);
    ASSERT_EQ(actual, expected) << count;
  }
}

TEST(Trie, TakesTokensOfAnyLength) {
  const std::string token(200000, 'a');
  const Trie trie(without_stop_tokens({token + "b", token, token + "a", token}));
  EXPECT_EQ(trie.max_token_bytes(), token.size() + 1);
  EXPECT_TRUE(std::ranges::equal(trie.tokens({0, 4}), std::vector{1, 3, 2, 0}));
  EXPECT_EQ(trie.length(0), kAnyLength);
  EXPECT_EQ(trie.node(Trie::kRoot).height, kAnyLength);
}

TEST(VocabularyTables, KnowsTheBytesThatAreTokens) {
  const VocabularyTables tables(without_stop_tokens({"a", "ab", "bc", "\xFF", ""}));
  EXPECT_EQ(tables.lone_bytes(), std::bitset<256>().set('a').set(0xFF));
}

}  // namespace
}  // namespace guideway::index
