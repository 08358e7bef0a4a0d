#include "index/char_class.h"

#include <algorithm>
#include <bit>

#include "support/text.h"

namespace guideway::index {
namespace {

// The commonest letters of the scripts that vocabularies have most tokens for.
enum : CharClass {
  kLatin = kFirstScript,
  kGreek,
  kBasicCyrillic,
  kOtherCyrillic,
  kArabic,
  kThai,
  kKana,
  kHan,
  kHangul
};
static_assert(kHangul + 1 == kOtherWide);

struct Block {
  char32_t first;
  char32_t last;
  CharClass char_class;
};

// Sorted. What lies between the blocks is kOtherWide.
constexpr auto kBlocks = std::to_array<Block>({
    {0x85, 0x85, kWideSpace},       {0xA0, 0xA0, kWideSpace},       {0xC0, 0xD6, kLatin},
    {0xD8, 0xF6, kLatin},           {0xF8, 0x24F, kLatin},          {0x3A3, 0x3CE, kGreek},
    {0x400, 0x40F, kOtherCyrillic}, {0x410, 0x44F, kBasicCyrillic}, {0x450, 0x47F, kOtherCyrillic},
    {0x620, 0x64A, kArabic},        {0x671, 0x6D3, kArabic},        {0xE01, 0xE30, kThai},
    {0xE32, 0xE33, kThai},          {0xE40, 0xE46, kThai},          {0x1680, 0x1680, kWideSpace},
    {0x1E00, 0x1EFF, kLatin},       {0x2000, 0x200A, kWideSpace},   {0x2028, 0x2029, kWideSpace},
    {0x202F, 0x202F, kWideSpace},   {0x205F, 0x205F, kWideSpace},   {0x3000, 0x3000, kWideSpace},
    {0x3041, 0x3096, kKana},        {0x30A1, 0x30FA, kKana},        {0x30FC, 0x30FC, kKana},
    {0x4E00, 0x9FA5, kHan},         {0xAC00, 0xD7A3, kHangul},      {0xFEFF, 0xFEFF, kWideSpace},
});

constexpr char32_t kFirstWide = 0x80;

// The number of characters in each class beyond ASCII.
constexpr auto kWideSizes = [] {
  constexpr std::uint32_t kSurrogates = 0x800;
  std::array<std::uint32_t, kFirstSingle> sizes{};
  sizes[kOtherWide] = kMaxCodePoint + 1 - kFirstWide - kSurrogates;
  for (const Block& block : kBlocks) {
    sizes[block.char_class] += block.last - block.first + 1;
    sizes[kOtherWide] -= block.last - block.first + 1;
  }
  return sizes;
}();

// The ASCII members of each class.
constexpr auto kAsciiMembers = [] {
  std::array<std::array<std::uint64_t, 2>, kClassCount> members{};
  for (std::size_t c = 0; c < kAsciiClasses.size(); ++c) {
    members[kAsciiClasses[c]][c / 64] |= std::uint64_t{1} << (c % 64);
  }
  return members;
}();

bool is_wide(CharClass char_class) { return (bit(char_class) & kWide) != 0; }

auto first_block_reaching(char32_t c) {
  return std::partition_point(kBlocks.begin(), kBlocks.end(),
                              [c](const Block& block) { return block.last < c; });
}

}  // namespace

CharClass wide_class(char32_t first, char32_t last) {
  const auto block = first_block_reaching(first);
  if (block == kBlocks.end() || block->first > last) return kOtherWide;
  return block->first <= first && block->last >= last ? block->char_class : CharClass{kUnfinished};
}

void ClassCounts::add(const regular::CharSet& chars) {
  ascii_[0] |= chars.ascii[0];
  ascii_[1] |= chars.ascii[1];
  for (const regular::CharRange range : chars.ranges) {
    if (range.last < kFirstWide) continue;
    const char32_t first = std::max(range.first, kFirstWide);
    std::uint32_t outside_blocks = range.last - first + 1;
    for (auto block = first_block_reaching(first);
         block != kBlocks.end() && block->first <= range.last; ++block) {
      const std::uint32_t shared =
          std::min(range.last, block->last) - std::max(first, block->first) + 1;
      wide_[block->char_class - kWideSpace] += shared;
      outside_blocks -= shared;
    }
    wide_[kOtherWide - kWideSpace] += outside_blocks;
  }
}

void ClassCounts::add(const ClassCounts& other) {
  ascii_[0] |= other.ascii_[0];
  ascii_[1] |= other.ascii_[1];
  for (std::size_t i = 0; i < wide_.size(); ++i) wide_[i] += other.wide_[i];
}

ClassCoverage ClassCounts::coverage() const {
  Classes touched = 0;
  for (CharClass c = kLowerHex; c < kClassCount; ++c) {
    const auto [low, high] = kAsciiMembers[c];
    const bool some =
        is_wide(c) ? wide_[c - kWideSpace] != 0 : ((low & ascii_[0]) | (high & ascii_[1])) != 0;
    if (some) touched |= bit(c);
  }
  return {touched, whole_among(touched)};
}

Classes ClassCounts::whole_among(Classes classes) const {
  Classes whole = 0;
  for (; classes != 0; classes &= classes - 1) {
    const CharClass c = std::countr_zero(classes);
    const auto [low, high] = kAsciiMembers[c];
    const bool all = is_wide(c) ? wide_[c - kWideSpace] == kWideSizes[c]
                                : ((low & ~ascii_[0]) | (high & ~ascii_[1])) == 0;
    if (all) whole |= bit(c);
  }
  return whole;
}

}  // namespace guideway::index
