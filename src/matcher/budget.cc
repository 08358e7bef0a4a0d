#include "matcher/budget.h"

#include <algorithm>
#include <utility>

#include "guideway/error.h"
#include "matcher/affordable.h"
#include "matcher/ceiling.h"
#include "support/format.h"
#include "support/work.h"

namespace guideway::matcher {
namespace {

constexpr std::uint64_t kMostTokens = Text::kLongest - 1;

std::uint64_t count_openings(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return byte == '[' || byte == '{'; });
}

[[noreturn]] void throw_too_small(const Path& path, const Cut* least, std::uint64_t max_tokens) {
  bool is_endless = true;
  path.program().closer().for_each(
      path.position(), path.filter_state(), nullptr,
      [&](const Text& text) { is_endless &= text.size >= Text::kLongest; });
  throw Error(ErrorCode::invalid_argument,
              least != nullptr
                  ? fmt::format("max_tokens ({}) is too small for a complete output and a stop "
                                "token: {} is enough",
                                max_tokens, least->cost)
              : is_endless
                  ? fmt::format("max_tokens cannot be kept: the shortest output has over {} bytes",
                                kMostTokens)
                  : "max_tokens cannot be kept: the vocabulary cannot spell the shortest output");
}

}  // namespace

Budget::Budget(const Path& path, std::uint64_t max_tokens) : pricing_(path) {
  Program& program = path.program();
  // The next token may be all brackets.
  const std::uint64_t closing_bound =
      pricing_.coverage() == Coverage::complete
          ? program.closer().closing_bound(*program.start()) +
                program.cache().index.tables()->trie().max_token_bytes()
          : Text::kLongest;
  notes_.reserve(Path::kUsualLength);
  notes_.push_back({std::min(max_tokens, kMostTokens), closing_bound});
  // A leading space that will be stripped takes one more byte.
  if (is_far_from_end(path) || (max_tokens > 0 && pricing_.fits(path, limit(path)))) return;
  const Cut* least = pricing_.cheapest(path, path.program().closer());
  if (least == nullptr && pricing_.coverage() != Coverage::complete) {
    least = cheapest_thoroughly(path, Text::kLongest);
  }
  if (least == nullptr || least->cost > max_tokens) throw_too_small(path, least, max_tokens);
}

std::uint64_t Budget::limit(const Path& path) const {
  return std::max<std::uint64_t>(notes_[path.length()].left, 1) - 1;
}

bool Budget::has_room(Path& path) const {
  return path.is_finished() || pricing_.bytes_fit(ceiling(path), limit(path));
}

void Budget::fill_mask(Path& path, Mask mask) {
  if (is_far_from_end(path)) return path.fill_mask(mask);
  pricing_.begin(path);
  if (!has_room(path)) {
    std::ranges::copy(tight_step(path).mask, mask.begin());
    return;
  }
  path.fill_mask(mask);
  for (const TokenId token : path.program().plan(path.position()).suspects) {
    if (is_allowed(mask.data(), token) && !fits_after(path, pricing_, token, limit(path))) {
      forbid(mask.data(), token);
    }
  }
}

bool Budget::accept(Path& path, TokenId token) {
  pricing_.begin(path);
  Note next{limit(path), notes_[path.length()].closing_bound};
  if (is_far_from_end(path)) {
    // Any token fits.
  } else if (has_room(path)) {
    const std::span<const TokenId> suspects = path.program().plan(path.position()).suspects;
    if (std::ranges::binary_search(suspects, token) &&
        !fits_after(path, pricing_, token, next.left)) {
      return false;
    }
  } else {
    const TightStep& tight = tight_step(path);
    if (!is_allowed(tight.mask.data(), token)) return false;
    if (token == tight.guide) next.witness = tight.rest;
  }
  if (notes_.size() == path.length() + 1) notes_.emplace_back();
  const std::size_t size = path.text().size();
  if (!path.accept(token)) return false;
  next.closing_bound += count_openings(path.text().substr(size));
  push(path, std::move(next));
  return true;
}

bool Budget::accept_text(Path& path, std::string_view text) {
  pricing_.begin(path);
  Note next = notes_[path.length()];
  if (!text.empty()) next.witness = {};
  next.closing_bound += count_openings(text);
  const bool is_safe = text.empty() || next.closing_bound < next.left;
  if (notes_.size() == path.length() + 1) notes_.emplace_back();
  if (!path.accept_text(text)) return false;
  bool fits = false;
  try {
    fits = is_safe || pricing_.fits(path, next.left);
  } catch (...) {
    path.rollback(1);
    throw;
  }
  fits ? push(path, std::move(next)) : path.rollback(1);
  return fits;
}

void Budget::push(const Path& path, Note note) {
  notes_[path.length()] = std::move(note);
  if (tight_.number >= path.length()) tight_.number = kNoStep;
}

const Budget::TightStep& Budget::tight_step(Path& path) {
  if (tight_.number == path.length()) return tight_;
  tight_.number = kNoStep;
  find_guide(path);
  tight_.mask.resize(path.program().cache().vocabulary.mask_words());
  path.fill_mask(tight_.mask);
  const bool has_guide = tight_.guide >= 0 && is_allowed(tight_.mask.data(), tight_.guide);
  keep_affordable(path, pricing_, limit(path), tight_.mask);
  if (has_guide) allow(tight_.mask.data(), tight_.guide);
  tight_.number = path.length();
  return tight_;
}

void Budget::find_guide(Path& path) {
  const Note& note = notes_[path.length()];
  const auto fits = [&](const Cut* cut) { return cut != nullptr && cut->cost <= note.left; };
  const Cut* cut = pricing_.cheapest(path, path.program().closer(), note.left);
  tight_.rest = {};
  if (const auto& [tokens, used] = note.witness; !fits(cut) && tokens != nullptr) {
    tight_.guide = used < tokens->size() ? (*tokens)[used] : -1;
    tight_.rest = {tokens, used + 1};
    return;
  }
  if (!fits(cut)) {
    if (const Cut* better = cheapest_thoroughly(path, note.left); fits(better)) cut = better;
  }
  tight_.guide = cut != nullptr ? cut->token : -1;
  if (tight_.guide < 0 || fits_after(path, pricing_, tight_.guide, limit(path))) return;
  // The price need not fall along its own completion.
  std::vector<TokenId> tokens;
  spend(cut->cost / 4);
  for (cut = cut->after; cut->token >= 0; cut = cut->after) tokens.push_back(cut->token);
  tight_.rest = {std::make_shared<const std::vector<TokenId>>(std::move(tokens))};
}

const Cut* Budget::cheapest_thoroughly(const Path& path, std::uint64_t limit) {
  Program& program = path.program();
  const bool has_rare_bytes = coverage_of(program.cache()) == Coverage::complete;
  Closer& closer = program.closer().thorough(has_rare_bytes ? Effort::thorough
                                                            : Effort::thorough_without_rare_bytes);
  return pricing_.cheapest(path, closer, limit);
}

}  // namespace guideway::matcher
