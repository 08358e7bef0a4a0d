#include "index/token_order.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <span>
#include <string_view>
#include <utility>

#include "support/pages.h"

namespace guideway::index {
namespace {

// Compares as some text's first bytes do: seven of them, padded with zeros, and then the text's
// length, or 8 if it goes on.
using SortKey = std::uint64_t;
constexpr std::uint32_t kKeyBytes = 7;

std::uint32_t key_length(SortKey key) { return key & 0xFF; }

// The text is not empty. No branch depends on its length, which would be hard to predict.
SortKey sort_key(std::string_view text) {
  const std::size_t held = std::min<std::size_t>(text.size(), kKeyBytes);
  SortKey key = 0;
  for (std::size_t i = 0; i < kKeyBytes; ++i) {
    key = (key | static_cast<std::uint8_t>(text[std::min(i, held - 1)])) << 8;
  }
  return (key & ~(~SortKey{0} >> 8 * held)) | std::min<std::size_t>(text.size(), kKeyBytes + 1);
}

std::uint32_t common_bytes(SortKey a, SortKey b) {
  const std::uint32_t equal = std::countl_zero((a ^ b) | 1) / 8;
  return std::min({equal, key_length(a), key_length(b)});
}

// Sorts by one key, then each stretch of ties by the next seven bytes.
class TokenSorter {
 public:
  TokenSorter(const Vocabulary& vocabulary, TokenOrder& order)
      : vocabulary_(vocabulary), order_(order) {}

  void sort() {
    const std::size_t bytes = collect();
    order_.shared = large_vector<std::uint32_t>(order_.tokens.size());
    sort_stretch({0, order_.tokens.size()}, 0);
    for (std::uint32_t offset = kKeyBytes; !ties_.empty(); offset += kKeyBytes) break_ties(offset);
    order_.prefixes =
        bytes - std::reduce(order_.shared.begin(), order_.shared.end(), std::size_t{0});
  }

 private:
  struct Stretch {
    std::size_t begin;
    std::size_t end;
  };

  // Some keys, and the token of each.
  struct Columns {
    SortKey* keys;
    TokenId* tokens;

    void set(std::size_t i, SortKey key, TokenId token) const {
      keys[i] = key;
      tokens[i] = token;
    }
  };

  // Returns the bytes of all the tokens.
  std::size_t collect() {
    const std::size_t count = vocabulary_.size();
    reserve_pages(order_.tokens, count);
    reserve_pages(keys_, count);
    std::size_t bytes = 0;
    for (TokenId id = 0; static_cast<std::size_t>(id) < count; ++id) {
      const std::string_view text = vocabulary_.token_bytes(id);
      if (text.empty()) continue;
      order_.tokens.push_back(id);
      keys_.push_back(sort_key(text));
      order_.longest = std::max<std::uint32_t>(order_.longest, text.size());
      bytes += text.size();
    }
    spare_keys_ = large_vector<SortKey>(keys_.size());
    spare_tokens_ = large_vector<TokenId>(keys_.size());
    return bytes;
  }

  void break_ties(std::uint32_t offset) {
    const std::vector<Stretch> ties = std::exchange(ties_, {});
    auto tied = spare_tokens_.begin();
    for (const Stretch& tie : ties) {
      tied = std::copy_n(&order_.tokens[tie.begin], tie.end - tie.begin, tied);
    }
    for_each_text(vocabulary_, {spare_tokens_.begin(), tied},
                  [&](std::size_t i, std::string_view text) {
                    spare_keys_[i] = sort_key(text.substr(offset));
                  });
    const SortKey* key = spare_keys_.data();
    for (const Stretch& tie : ties) {
      for (std::size_t i = tie.begin; i < tie.end; ++i) keys_[i] = *key++;
    }
    for (const Stretch& tie : ties) sort_stretch(tie, offset);
  }

  // Its tokens agree up to the offset, and their keys start there.
  void sort_stretch(const Stretch& stretch, std::uint32_t offset) {
    constexpr std::size_t kFewestForRadix = 80;
    const Columns columns{keys_.data() + stretch.begin, order_.tokens.data() + stretch.begin};
    const std::size_t count = stretch.end - stretch.begin;
    count < kFewestForRadix ? insertion_sort(columns, count) : radix_sort(columns, count);

    for (std::size_t i = stretch.begin + 1; i < stretch.end; ++i) {
      order_.shared[i] = offset + common_bytes(keys_[i - 1], keys_[i]);
      if (keys_[i - 1] != keys_[i] || key_length(keys_[i]) <= kKeyBytes) continue;
      const std::size_t first = i - 1;
      while (i + 1 < stretch.end && keys_[i + 1] == keys_[first]) ++i;
      ties_.push_back({first, i + 1});
    }
  }

  // Both sorts are stable, so that tokens with the same bytes stay in the order of their ids.
  static void insertion_sort(Columns columns, std::size_t count) {
    for (std::size_t i = 1; i < count; ++i) {
      const SortKey key = columns.keys[i];
      const TokenId token = columns.tokens[i];
      std::size_t j = i;
      for (; j > 0 && columns.keys[j - 1] > key; --j) {
        columns.set(j, columns.keys[j - 1], columns.tokens[j - 1]);
      }
      columns.set(j, key, token);
    }
  }

  // The passes are an even number, so the last one writes to where the first read.
  void radix_sort(Columns from, std::size_t count) {
    const auto digit = [](SortKey key, std::size_t pass) { return key >> 8 * pass & 0xFF; };
    std::array<std::array<std::uint32_t, 256>, sizeof(SortKey)> offsets{};
    for (const SortKey key : std::span(from.keys, count)) {
      for (std::size_t pass = 0; pass < offsets.size(); ++pass) ++offsets[pass][digit(key, pass)];
    }
    Columns to{spare_keys_.data(), spare_tokens_.data()};
    for (std::size_t pass = 0; pass < offsets.size(); ++pass) {
      auto& next = offsets[pass];
      std::uint32_t total = 0;
      for (std::uint32_t& offset : next) offset = std::exchange(total, total + offset);
      for (std::size_t i = 0; i < count; ++i) {
        to.set(next[digit(from.keys[i], pass)]++, from.keys[i], from.tokens[i]);
      }
      std::swap(from, to);
    }
  }

  const Vocabulary& vocabulary_;
  TokenOrder& order_;
  std::vector<SortKey> keys_;
  std::vector<SortKey> spare_keys_;
  std::vector<TokenId> spare_tokens_;
  std::vector<Stretch> ties_;  // Each has equal keys, and texts that go on past them.
};

}  // namespace

TokenOrder::TokenOrder(const Vocabulary& vocabulary) { TokenSorter(vocabulary, *this).sort(); }

}  // namespace guideway::index
