#include "index/vocabulary_tables.h"

#include <algorithm>
#include <bit>

#include "support/pages.h"

namespace guideway::index {
namespace {

constexpr std::uint32_t kRankBitmaps = 64;
constexpr std::size_t kLengthBitmaps = 24;

constexpr Classes kUnusual =
    bit(kMalformed) | bit(kOtherControl) | bit(kPageBreak) | classes_of("\t\n\r\"\\");
constexpr Classes kNotPrintableAscii = kUnusual | bit(kUnfinished) | kWide | classes_of("\x7F");
constexpr Classes kRarePunctuation = kNotPrintableAscii | classes_of("!%&'()*;<>?[]^`{|}~");

// Classes that patterns tend to leave out together, the largest group first.
constexpr std::array kGroups = {kRarePunctuation | classes_of(" #$+,/:=@"), kRarePunctuation,
                                kNotPrintableAscii, kUnusual};

}  // namespace

VocabularyTables::VocabularyTables(const Vocabulary& vocabulary)
    : trie_(vocabulary),
      mask_words_(vocabulary.mask_words()),
      stride_(trie_.token_count() / kRankBitmaps + 1) {
  make_links();
  mark_lone_bytes();
  mark_ranks();
  mark_classes();
  mark_lengths();
}

void VocabularyTables::make_links() {
  links_ = {large_vector<NodeId>(trie_.node_count()), large_vector<NodeId>(32 * mask_words_)};
  for (NodeId id = 0; id < trie_.node_count(); ++id) {
    const Trie::Node& node = trie_.node(id);
    std::fill_n(links_.parents.begin() + node.first_child, node.children, id);
    for (const TokenId token : trie_.tokens(trie_.own(node))) links_.nodes[token] = id;
  }
}

void VocabularyTables::mark_lone_bytes() {
  const Trie::Node& root = trie_.node(Trie::kRoot);
  for (NodeId id = root.first_child; id < root.first_child + root.children; ++id) {
    lone_bytes_[trie_.label(id)] = trie_.own(trie_.node(id)).size() > 0;
  }
}

void VocabularyTables::mark_ranks() {
  Bitmap tokens(mask_words_);
  before_.push_back(tokens);
  for (std::uint32_t rank = 0; rank < trie_.token_count(); rank += stride_) {
    flip_each(tokens, {rank, std::min(rank + stride_, trie_.token_count())});
    before_.push_back(tokens);
  }
}

void VocabularyTables::mark_classes() {
  with_class_.fill(Bitmap(mask_words_));
  for (std::uint32_t rank = 0; rank < trie_.token_count(); ++rank) {
    const Classes tail = trie_.tail_classes(rank) & ~bit(kExempt);
    // Words mix the classes of letters. Other long tokens mostly repeat one character.
    const bool uniform = (tail & ~(kLower | kUpper)) == 0 || (tail & (tail - 1)) == 0;
    const std::uint8_t length = uniform ? trie_.length(rank) - 1 : 0;
    for (Classes rest = tail; rest != 0; rest &= rest - 1) {
      const int char_class = std::countr_zero(rest);
      with_class_[char_class].set(trie_.token(rank));
      longest_tails_[char_class] = std::max(longest_tails_[char_class], length);
    }
  }
  for (const Classes group : kGroups) add_classes(with_group_.emplace_back(mask_words_), group);
}

void VocabularyTables::mark_lengths() {
  up_to_.assign(kLengthBitmaps, Bitmap(mask_words_));
  for (std::uint32_t rank = 0; rank < trie_.token_count(); ++rank) {
    if (trie_.length(rank) < up_to_.size()) {
      up_to_[trie_.length(rank)].set(trie_.token(rank));
    } else {
      long_ranks_.push_back(rank);
    }
  }
  for (std::size_t length = 1; length < up_to_.size(); ++length) {
    up_to_[length] |= up_to_[length - 1];
  }
  std::ranges::sort(long_ranks_, std::greater(), [&](auto rank) { return trie_.length(rank); });
}

void VocabularyTables::flip_each(Bitmap& tokens, Run run) const {
  for (const TokenId id : trie_.tokens(run)) tokens.flip(id);
}

void VocabularyTables::flip_before(Bitmap& tokens, std::uint32_t rank) const {
  const std::uint32_t nearest = (rank + stride_ / 2) / stride_;
  const std::uint32_t marked = std::min(nearest * stride_, trie_.token_count());
  if (nearest > 0) tokens ^= before_[nearest];
  flip_each(tokens, {std::min(rank, marked), std::max(rank, marked)});
}

Bitmap VocabularyTables::between(std::span<const std::uint32_t> bounds) const {
  GUIDEWAY_DCHECK(bounds.size() % 2 == 0 && std::ranges::is_sorted(bounds));
  // Each bound flips all that is ranked below it, so two that are close undo most of each other.
  Bitmap tokens(mask_words_);
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    if (i + 1 < bounds.size() && bounds[i + 1] - bounds[i] <= stride_) {
      flip_each(tokens, {bounds[i], bounds[i + 1]});
      ++i;
    } else {
      flip_before(tokens, bounds[i]);
    }
  }
  return tokens;
}

void VocabularyTables::keep_up_to(Bitmap& tokens, std::uint8_t length) const {
  if (length < up_to_.size()) {
    tokens &= up_to_[length];
    return;
  }
  for (const std::uint32_t rank : long_ranks_) {
    if (trie_.length(rank) <= length) break;
    tokens.reset(trie_.token(rank));
  }
}

Bitmap VocabularyTables::outside_classes(Classes classes) const {
  Bitmap tokens(mask_words_);
  Classes rest = trie_.node(Trie::kRoot).below & ~classes;
  for (std::size_t i = 0; i < with_group_.size(); ++i) {
    if ((kGroups[i] & classes) != 0 || (kGroups[i] & rest) == 0) continue;
    tokens |= with_group_[i];
    rest &= ~kGroups[i];
  }
  add_classes(tokens, rest);
  return tokens;
}

void VocabularyTables::add_classes(Bitmap& tokens, Classes classes) const {
  for (; classes != 0; classes &= classes - 1) tokens |= with_class_[std::countr_zero(classes)];
}

std::uint8_t VocabularyTables::longest_tail(Classes classes) const {
  std::uint8_t longest = 0;
  for (; classes != 0; classes &= classes - 1) {
    longest = std::max(longest, longest_tails_[std::countr_zero(classes)]);
  }
  return longest;
}

}  // namespace guideway::index
