#include "runtime/draft.h"

#include <algorithm>
#include <vector>

namespace guideway::runtime {
namespace {

// One row of a draft's masks. Row 0 is the root, so 0 also means "none" in the links below it.
struct DraftRow {
  std::size_t parent = 0;
  std::size_t next_child = 0;  // The first that has not been visited.
  std::size_t sibling = 0;
  bool valid = false;
};

std::vector<DraftRow> link_rows(std::size_t tokens, std::span<const std::int32_t> parents) {
  std::vector<DraftRow> rows(tokens + 1);
  for (std::size_t row = tokens; row > 0; --row) {
    const std::size_t parent =
        parents.empty() ? row - 1 : static_cast<std::size_t>(parents[row - 1]) + 1;
    rows[row].parent = parent;
    rows[row].sibling = rows[parent].next_child;
    rows[parent].next_child = row;
  }
  return rows;
}

bool accept_unless_padding(Decoder& decoder, TokenId token) {
  return token >= 0 && decoder.accept(token);
}

}  // namespace

std::size_t accept_valid(Decoder& decoder, std::span<const TokenId> tokens) {
  std::size_t count = 0;
  while (count < tokens.size() && accept_unless_padding(decoder, tokens[count])) ++count;
  return count;
}

std::size_t count_valid(Decoder& decoder, std::span<const TokenId> draft) {
  const Decoder::LookAhead look_ahead(decoder);
  return accept_valid(decoder, draft);
}

std::size_t fill_draft_masks(Decoder& decoder, std::span<const TokenId> draft,
                             std::span<const std::int32_t> parents,
                             const Matrix<std::uint32_t>& masks, mask::Row* known) {
  const auto mask_of = [&](std::size_t row) {
    return mask::Mask({masks.data + row * masks.stride, masks.columns});
  };
  const auto fill = [&](std::size_t row) {
    decoder.fill_mask(mask_of(row), known != nullptr ? known + row : nullptr);
  };
  fill(0);
  if (draft.empty()) return 0;
  const Decoder::LookAhead look_ahead(decoder);
  std::vector<DraftRow> rows = link_rows(draft.size(), parents);
  for (std::size_t at = 0; at != 0 || rows[0].next_child != 0;) {
    const std::size_t child = rows[at].next_child;
    if (child == 0) {
      decoder.rollback(1);
      at = rows[at].parent;
      continue;
    }
    rows[at].next_child = rows[child].sibling;
    if (!accept_unless_padding(decoder, draft[child - 1])) continue;
    fill(child);
    rows[child].valid = true;
    at = child;
  }
  for (std::size_t row = 1; row < rows.size(); ++row) {
    if (rows[row].valid) continue;
    if (known != nullptr) known[row].forget();
    mask_of(row).clear();
    mask_of(row).add({nullptr, decoder.history().stop_tokens()});
  }
  return static_cast<std::size_t>(std::ranges::count(rows, true, &DraftRow::valid));
}

}  // namespace guideway::runtime
