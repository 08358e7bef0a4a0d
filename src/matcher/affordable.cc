#include "matcher/affordable.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "matcher/ceiling.h"
#include "matcher/parts.h"
#include "support/work.h"

namespace guideway::matcher {
namespace {

class Appraisal {
 public:
  Appraisal(Path& path, Pricing& pricing, std::uint64_t limit, Mask ordinary)
      : path_(path),
        program_(path.program()),
        screen_(program_.screen()),
        pricing_(pricing),
        limit_(limit),
        ordinary_(ordinary),
        affordable_(ordinary.size()) {}

  void run() {
    const Survey& survey = program_.survey(path_.position());
    for (const Survey::Scan& scan : survey.scans) appraise(scan);
    for (const Survey::Named& named : survey.named) {
      if (screen_ != nullptr) {
        doubt(named.tokens);
      } else if (fits(*program_.closer().from(named.point, {}))) {
        allow(affordable_, named.tokens);
      }
    }
    doubt({nullptr, survey.others});
    doubt({nullptr, program_.plan(path_.position()).suspects});
    for (const TokenId token : path_.stop_tokens()) {
      forbid(affordable_.data(), token);
      doubtful_.push_back(token);
    }
    for (const TokenId token : doubtful_) {
      if (is_open(token) && fits_after(path_, pricing_, token, limit_))
        allow(affordable_.data(), token);
    }
    keep_only(ordinary_, affordable_.data());
  }

 private:
  bool fits(const Text& completion, std::uint64_t extra = 0) const {
    return pricing_.fits(path_, completion, limit_, extra);
  }

  bool is_open(TokenId token) const {
    return is_allowed(ordinary_.data(), token) && !is_allowed(affordable_.data(), token);
  }

  // The tokens will be tried singly.
  void doubt(const index::TokenSet& tokens) {
    spend(1 + tokens.list.size() / 8 + (tokens.bitmap != nullptr ? ordinary_.size() / 16 : 0));
    for_each_token(tokens, ordinary_.size(), [&](TokenId token) {
      if (is_open(token)) doubtful_.push_back(token);
    });
  }

  void appraise(const Survey::Scan& scan) {
    Cache& cache = program_.cache();
    spend(4 +
          (scan.tokens.bitmap != nullptr ? ordinary_.size() / 64 : scan.tokens.list.size() / 16));
    if (screen_ == nullptr) {
      const Text& rest =
          *program_.closer().from(Point{scan.thread.edge->next, scan.thread.stack}, {});
      if (fits(rest, tail_bound(cache, scan))) return allow(affordable_, scan.tokens);
    }
    if (has_unknown_bars(scan)) return doubt(scan.tokens);
    scope_.resize(ordinary_.size());
    allow(scope_, scan.tokens);
    for (const Part& part : barred_parts(cache, scan)) {
      doubt(part.tokens);
      for (const TokenId token : part.tokens.list) forbid(scope_.data(), token);
    }
    for (const Part& part : unbarred_parts(cache, scan)) {
      screen_ != nullptr ? appraise_filtered(part) : appraise(part);
    }
    if (scan.tokens.bitmap != nullptr) std::ranges::fill(scope_, 0);
    for (const TokenId token : scan.tokens.list) forbid(scope_.data(), token);
  }

  void appraise(const Part& part) {
    const Text& completion = *program_.closer().from(part.thread, {});
    if (fits(completion)) {
      allow_in_scope(part.tokens);
    } else if (completion.blind) {
      // Each takes a search of its own, which is too much for the tokens of a bitmap.
      doubt({nullptr, part.tokens.list});
    }
  }

  void appraise_filtered(const Part& part) {
    const std::optional<std::uint64_t> safe = screen_->safe_completion(part.thread);
    if (safe && pricing_.bytes_fit(*safe, limit_)) return allow_in_scope(part.tokens);
    const Text* completion = screen_->likely_completion(part.thread);
    if (completion == nullptr || !path_.filter_state().is_plainly_between_characters()) {
      return doubt(part.tokens);
    }
    if (!fits(*completion)) return;
    std::vector<TokenId> spoilers = screen_->spoilers(*completion, path_.filter_state());
    spend(spoilers.size() / 8);
    std::erase_if(spoilers, [&](TokenId token) { return !is_open(token); });
    allow_in_scope(part.tokens);
    for (const TokenId token : spoilers) {
      if (is_allowed(affordable_.data(), token)) doubtful_.push_back(token);
      forbid(affordable_.data(), token);
    }
  }

  void allow_in_scope(const index::TokenSet& tokens) {
    spend(1 + tokens.list.size() / 16);
    for (const TokenId token : tokens.list) {
      if (is_allowed(scope_.data(), token)) allow(affordable_.data(), token);
    }
    if (tokens.bitmap == nullptr) return;
    spend(scope_.size() / 128);
    const std::uint32_t* scope = scope_.data();
    const std::uint32_t* bitmap = tokens.bitmap;
    for (std::uint32_t& word : affordable_) word |= *bitmap++ & *scope++;
  }

  Path& path_;
  Program& program_;
  Screen* screen_;
  Pricing& pricing_;
  std::uint64_t limit_;
  Mask ordinary_;
  std::vector<std::uint32_t> affordable_;
  std::vector<std::uint32_t> scope_;  // The tokens that the scan in hand prices by parts.
  MeteredVector<TokenId> doubtful_;
};

}  // namespace

bool fits_after(Path& path, Pricing& pricing, TokenId token, std::uint64_t limit) {
  spend(8);
  return path.look_after(token, false, [&] { return pricing.fits(path, limit); });
}

void keep_affordable(Path& path, Pricing& pricing, std::uint64_t limit, Mask mask) {
  Appraisal(path, pricing, limit, mask).run();
}

}  // namespace guideway::matcher
