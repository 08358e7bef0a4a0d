#include "matcher/budget.h"

#include <algorithm>
#include <utility>

#include "guideway/error.h"
#include "support/format.h"

namespace guideway::matcher {

Budget::Budget(const Path& path, std::uint64_t max_tokens)
    : pricing_(path), notes_{{std::min(max_tokens, Pricing::kUnaffordable - 1)}} {
  // A leading space that will be stripped takes one more byte.
  if (max_tokens > 0 && pricing_.fits(path, notes_.front().left - 1)) return;
  const std::uint64_t least = pricing_.witness(path).cost;
  if (least <= notes_.front().left) return;
  throw Error(ErrorCode::invalid_argument,
              least >= Pricing::kUnaffordable
                  ? "max_tokens cannot be kept: the vocabulary cannot spell the shortest output"
                  : fmt::format("max_tokens ({}) is too small for a complete output and a stop "
                                "token: {} is enough",
                                max_tokens, least));
}

std::uint64_t Budget::limit(const Path& path) const {
  return std::max<std::uint64_t>(notes_[path.length()].left, 1) - 1;
}

bool Budget::has_room(Path& path) const {
  return path.is_finished() || pricing_.bytes_fit(ceiling(path), limit(path));
}

bool Budget::fits_after(Path& path, TokenId token) const {
  const std::uint64_t most = limit(path);
  return path.look_after(token, false, [&] { return pricing_.fits(path, most); });
}

void Budget::fill_mask(Path& path, Mask mask) {
  if (!has_room(path)) {
    std::ranges::copy(tight_mask(path), mask.begin());
    return;
  }
  path.fill_mask(mask);
  for (const TokenId token : path.program().plan(path.position()).suspects) {
    if (is_allowed(mask.data(), token) && !fits_after(path, token)) forbid(mask.data(), token);
  }
}

bool Budget::accept(Path& path, TokenId token) {
  Note next{limit(path)};
  if (has_room(path)) {
    const std::span<const TokenId> suspects = path.program().plan(path.position()).suspects;
    if (std::ranges::binary_search(suspects, token) && !fits_after(path, token)) return false;
  } else {
    if (!is_allowed(tight_mask(path).data(), token)) return false;
    const std::vector<TokenId>& witness = tight_note_.witness->tokens;
    if (tight_note_.used < witness.size() && witness[tight_note_.used] == token) {
      next = {next.left, tight_note_.witness, tight_note_.used + 1};
    }
  }
  notes_.resize(std::max(notes_.size(), path.length() + 2));
  if (!path.accept(token)) return false;
  push(path, std::move(next));
  return true;
}

bool Budget::accept_text(Path& path, std::string_view text) {
  Note next = text.empty() ? notes_[path.length()] : Note{notes_[path.length()].left};
  notes_.resize(std::max(notes_.size(), path.length() + 2));
  if (!path.accept_text(text)) return false;
  bool fits = false;
  try {
    fits = text.empty() || pricing_.fits(path, next.left);
  } catch (...) {
    path.rollback(1);
    throw;
  }
  fits ? push(path, std::move(next)) : path.rollback(1);
  return fits;
}

void Budget::push(const Path& path, Note note) {
  notes_[path.length()] = std::move(note);
  if (tight_step_ >= path.length()) tight_step_ = kNoStep;
}

const std::vector<std::uint32_t>& Budget::tight_mask(Path& path) {
  if (tight_step_ == path.length()) return tight_mask_;
  tight_step_ = kNoStep;
  tight_note_ = notes_[path.length()];
  Pricing::Witness fresh = pricing_.witness(path);
  if (tight_note_.witness == nullptr || fresh.cost + tight_note_.used < tight_note_.witness->cost) {
    tight_note_ = {tight_note_.left, std::make_shared<Pricing::Witness>(std::move(fresh))};
  }

  std::vector<std::uint32_t> ordinary(path.program().cache().vocabulary.mask_words());
  path.fill_mask(ordinary);
  tight_mask_.assign(ordinary.size(), 0);
  allow_affordable(path, tight_mask_, ordinary.data());
  if (tight_note_.used < tight_note_.witness->tokens.size()) {
    allow(tight_mask_.data(), tight_note_.witness->tokens[tight_note_.used]);
  }
  keep_only(tight_mask_, ordinary.data());
  tight_step_ = path.length();
  return tight_mask_;
}

void Budget::allow_affordable(Path& path, Mask mask, const std::uint32_t* ordinary) const {
  Program& program = path.program();
  const Survey& survey = program.survey(path.position());
  const std::uint64_t most = limit(path);
  const auto is_open = [&](TokenId token) {
    return is_allowed(ordinary, token) && !is_allowed(mask.data(), token);
  };
  const auto try_token = [&](TokenId token) {
    if (is_open(token) && fits_after(path, token)) allow(mask.data(), token);
  };
  // For sets that may be most of the vocabulary.
  const auto try_quickly = [&](TokenId token) {
    if (is_open(token) &&
        path.look_after(token, false, [&] { return pricing_.surely_fits(path, most); })) {
      allow(mask.data(), token);
    }
  };
  if (Screen* screen = program.screen()) {
    const Screen::Risks& risks = screen->risks(path.position(), survey);
    for (const Screen::Risks::Safe& safe : risks.safe) {
      if (pricing_.bytes_fit(safe.completion, limit(path))) {
        allow(mask, safe.tokens);
      } else if (safe.completion < limit(path)) {
        // There is room, but the vocabulary lacks some bytes.
        for_each_token(safe.tokens, mask.size(), try_quickly);
      }
    }
    for_each_token(risks.risky, mask.size(), try_quickly);
  } else {
    for (const Survey::Scan& scan : survey.scans) allow_affordable(path, scan, mask);
    for (const Survey::Named& named : survey.named) {
      if (pricing_.fits(path, *program.closer().from(named.point, {}), limit(path))) {
        allow(mask, named.tokens);
      }
    }
    std::ranges::for_each(survey.others, try_token);
  }
  std::ranges::for_each(program.plan(path.position()).suspects, try_token);
  for (const TokenId token : path.stop_tokens()) {
    forbid(mask.data(), token);
    try_token(token);
  }
}

void Budget::allow_affordable(Path& path, const Survey::Scan& scan, Mask mask) const {
  Program& program = path.program();
  Thread thread = scan.thread;
  const Text& rest = *program.closer().from(Point{thread.edge->next, thread.stack}, {});
  if (pricing_.fits(path, rest, limit(path), longest_tail(program, scan))) {
    allow(mask, scan.tokens);
    return;
  }
  for (const index::Outcome& outcome : program.cache().index.outcomes(scan.place, scan.state)) {
    thread.terminal = outcome.state;
    const bool fits =
        thread.words.at || outcome.state->accepting()
            ? pricing_.fits(path, rest, limit(path), longest_tail(program, scan, outcome.state))
            : pricing_.fits(path, *program.closer().from(thread, {}), limit(path));
    if (fits) allow(mask, outcome.tokens);
  }
}

}  // namespace guideway::matcher
