#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "completion/judge.h"
#include "mask/mask.h"
#include "mask/partition.h"

namespace guideway::completion {

// Overwrites the mask with the plan's tokens that complete no banned word, the uncertain aside.
void write_passing_tokens(const Judge& judge, mask::Mask mask);

// Each token that ends inside a literal has an item of its own, so they are proved good all
// together or not at all. If they are, no completion after one is longer than the result.
std::optional<Length> prove_literal_tokens(const Judge& judge,
                                           const mask::TokenPartition& partition);

// The one pass that turns a plan into the judge's mask, under a ban, a budget or both. It goes
// through the state's TokenPartition, and says of each group of tokens that their way is good, that
// it is too long, or nothing. It is the working memory of one thread.
//
// The judge allows a token if any one of its ways has a completion that fits. So a token is good if
// one of its groups is, and bad if one is too long and none is good. All others are *doubtful*,
// and the refiner asks the judge about each.
//
// Why a group's verdict is the judge's:
//  - The judge first reads a token *blindly*, with no captured text, and so reaches the very item
//    that the group has. It asks the same estimator, and prices the result against the same
//    allowance.
//  - The estimate is a shortest completion, so if any other has few enough bytes, so has that one.
//    Thus a bound will do in place of an estimate. A free string can be closed in a few bytes from
//    any of its states, so one terminal::CompletionBound proves all its groups good. Likewise
//    [a-z]{1,900} may be taken for [a-z]+, by proofs that leave it long before the count ends.
//  - Under a ban, the estimate is made from the filter's most lenient state, but each token leaves
//    the filter in a state of its own. With `a"` banned, the completion `"` is clean after most of
//    a string's tokens, and not after those that end in `a`. Those are its *counterexamples*, and
//    stay doubtful. A completion that starts with a neutral byte has none. So where the terminal
//    takes such a byte, it is put in front as a *bridge*, as in `!"`.
class GroupProofs {
 public:
  // Starts on another position. The judge must outlive the calls below.
  void find(const Judge& judge);

  // No completion that a proof relied on is longer.
  const Length& longest() const { return longest_; }

  // Takes the bad tokens out of a mask from write_passing_tokens(), and gives the doubtful ones,
  // sorted. They last until the next call.
  std::span<const TokenId> apply(mask::Mask mask);
  // The same for a judge with no budget, under which no way is too long.
  std::span<const TokenId> doubtful();

 private:
  using Scan = mask::TokenPartition::Scan;

  // Some tokens that take one way.
  struct Group {
    index::TokenSet tokens;
    // If not null, only the tokens of this scan count, less those that may yet be excluded.
    const Scan* scope = nullptr;
    std::size_t first_excluded = 0;  // Where those are in excluded_.
    std::size_t end_excluded = 0;
    // If not null, the parser may merge this way with another through the same edge, and then
    // estimates only the shorter.
    const grammar::Edge* may_merge = nullptr;
    const FilteredTokens::Counterexamples* counterexamples = nullptr;
    bool is_named = false;  // The way reads them by their ids.
  };

  void add_scan(const Scan& scan);
  bool prove_by_bound(const Scan& scan);
  bool prove_by_truncation(Group scope);
  bool prove_by_bridge(const parser::ScanItem& start, const Group& group, std::uint64_t most_bytes);
  bool prove_by_estimate(const parser::ScanItem* item, Completion estimate, Group group,
                         std::uint64_t most_bytes);
  void add_group(const parser::ScanItem& item, const Group& group, bool after_capture);
  void add_named(const mask::TokenPartition::Named& named);
  void add_literals(const mask::TokenPartition& partition);
  void add_good(Group group, const Length& length);
  std::optional<parser::ScanItem> after_bridge(parser::ScanItem item, std::uint8_t byte) const;

  void select(const Group& group, mask::Mask into);
  void keep_symbols_to_their_edges(mask::Mask good);
  void remove_bad(mask::Mask open, mask::Mask mask);
  mask::Mask scratch(std::vector<std::uint32_t>& words) const;

  const Judge* judge_ = nullptr;
  Completer* completer_ = nullptr;
  const WordFilter* filter_ = nullptr;
  FilterState lenient_;
  const mask::TokenPartition* partition_ = nullptr;
  Length longest_;
  bool all_good_ = true;
  bool has_bounded_way_ = false;  // A way that is too long is only bounded, and not exact.
  std::vector<Group> good_;
  std::vector<Group> too_long_;
  std::vector<Group> held_;      // Their tokens are not bad, whatever their other ways are.
  std::vector<Group> captured_;  // Their tokens pass a capture, or end at one.
  std::vector<TokenId> excluded_;
  std::vector<mask::TokenGroup> groups_;
  std::vector<TokenId> doubtful_;
  std::vector<std::uint32_t> passing_words_;
  std::vector<std::uint32_t> open_words_;
  std::vector<std::uint32_t> first_words_;
  std::vector<std::uint32_t> second_words_;
  std::vector<std::uint32_t> group_words_;
};

}  // namespace guideway::completion
