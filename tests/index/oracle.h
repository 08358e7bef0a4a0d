#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "index/index.h"
#include "support/text.h"

namespace guideway::index {

// A token, and how many of its bytes are behind. A cursor is a set of these.
using Rest = std::pair<TokenId, std::size_t>;

// Checks an index by trying every token byte by byte.
class Oracle {
 public:
  Oracle(Vocabulary vocabulary, terminal::Store& terminals, Index& index)
      : vocabulary_(std::move(vocabulary)), terminals_(terminals), index_(index) {}

  // What the cursor holds, in order, found by going through all its children.
  std::vector<Rest> contents(TrieCursor start) {
    std::vector<Rest> rests;
    std::vector<std::pair<TrieCursor, std::string>> pending{{start, ""}};
    while (!pending.empty()) {
      const auto [cursor, path] = std::move(pending.back());
      pending.pop_back();
      for (const TokenId id : index_.tokens_at(cursor)) {
        EXPECT_TRUE(vocabulary_.token_bytes(id).ends_with(path));
        rests.emplace_back(id, vocabulary_.token_bytes(id).size() - path.size());
      }
      for (const std::uint8_t byte : index_.child_bytes(cursor)) {
        pending.emplace_back(index_.child(cursor, byte), path + static_cast<char>(byte));
        EXPECT_TRUE(pending.back().first);
      }
    }
    std::ranges::sort(rests);
    return rests;
  }

  // Checks the entry and exit of a cursor that holds `rests`, and gives what the exit holds.
  std::vector<Rest> check(TrieCursor cursor, const std::vector<Rest>& rests,
                          const terminal::DfaState* state) {
    const Entry& entry = index_.scan(cursor, state);
    EXPECT_EQ(&entry, &index_.scan(cursor, state));
    return check(rests, state, entry.tokens(), entry.reaches_end(), index_.exit(entry));
  }

  std::vector<Rest> check(const std::vector<Rest>& rests, const terminal::DfaState* state,
                          const TokenSet& inside, bool reaches_end, TrieCursor exit) {
    const Expected expected = try_all(rests, state);
    EXPECT_EQ(describe_difference(members(inside), expected.inside), "");
    EXPECT_TRUE(reaches_end || !expected.reaches_end);
    std::vector<Rest> exits = contents(exit);
    EXPECT_EQ(static_cast<bool>(exit), !exits.empty());
    EXPECT_TRUE(std::ranges::includes(expected.exits, exits));
    std::vector<Rest> left_out;
    std::ranges::set_difference(expected.exits, exits, std::back_inserter(left_out));
    const auto needed = std::ranges::find_if(left_out, [&](const Rest& rest) {
      return !std::ranges::binary_search(expected.inside, rest.first);
    });
    EXPECT_TRUE(needed == left_out.end()) << quote(vocabulary_.token_bytes(needed->first));
    return exits;
  }

  std::vector<TokenId> members(const Entry& entry) const { return members(entry.tokens()); }

  std::vector<TokenId> members(const TokenSet& tokens) const {
    std::vector<TokenId> ids(tokens.list.begin(), tokens.list.end());
    if (tokens.bitmap == nullptr) return ids;
    EXPECT_TRUE(ids.empty());
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(tokens.bitmap) % 64, 0U);
    for (std::size_t id = 0; id < 32 * vocabulary_.mask_words(); ++id) {
      if ((tokens.bitmap[id / 32] >> (id % 32) & 1) != 0) ids.push_back(static_cast<TokenId>(id));
    }
    return ids;
  }

 private:
  struct Expected {
    std::vector<TokenId> inside;
    std::vector<Rest> exits;
    bool reaches_end = false;
  };

  Expected try_all(const std::vector<Rest>& rests, const terminal::DfaState* start) {
    Expected expected;
    for (const auto& [id, behind] : rests) {
      const std::string_view bytes = vocabulary_.token_bytes(id);
      const terminal::DfaState* state = start;
      for (std::size_t read = behind; read < bytes.size();) {
        state = terminals_.next(state, bytes[read++]);
        if (state == nullptr) break;
        expected.reaches_end |= state->accepting();
        if (read == bytes.size()) expected.inside.push_back(id);
        if (read < bytes.size() && state->accepting()) expected.exits.emplace_back(id, read);
      }
    }
    sort_and_dedupe(expected.inside);
    sort_and_dedupe(expected.exits);
    return expected;
  }

  template <typename T>
  static void sort_and_dedupe(std::vector<T>& items) {
    if (!std::ranges::is_sorted(items)) std::ranges::sort(items);
    items.erase(std::unique(items.begin(), items.end()), items.end());
  }

  std::string describe_difference(const std::vector<TokenId>& found,
                                  const std::vector<TokenId>& expected) const {
    const auto [extra, missing] = std::ranges::mismatch(found, expected);
    if (extra == found.end() && missing == expected.end()) return "";
    if (missing == expected.end() || (extra != found.end() && *extra < *missing)) {
      return "allows " + quote(vocabulary_.token_bytes(*extra));
    }
    return "lacks " + quote(vocabulary_.token_bytes(*missing));
  }

  Vocabulary vocabulary_;
  terminal::Store& terminals_;
  Index& index_;
};

}  // namespace guideway::index
