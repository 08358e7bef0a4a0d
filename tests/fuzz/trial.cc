#include "fuzz/trial.h"

#include <gtest/gtest.h>

#include "support/grammar_checks.h"

namespace guideway::test {
namespace {

constexpr std::size_t kFreeSteps = 8;

// FNV-1a, which is the same on every platform.
std::uint32_t seed_of(std::string_view input) {
  std::uint32_t hash = 2166136261;
  for (const char byte : input) hash = (hash ^ static_cast<unsigned char>(byte)) * 16777619;
  return hash;
}

const Vocabulary& mixed_vocabulary() {
  static const Vocabulary vocabulary = byte_vocabulary(
      {"ab",     "aa",      "abc",  "ba",    " a",    "  ",    "\n ",     "é",     "€\xF0\x9F",
       "\xA9\"", "12",      "00",   ".5",    "e-",    "{\"",   "\":",     "\": ",  ",\"",
       "\",",    "\"}",     "\"]",  "[[",    "]]",    "}}",    "[]",      "{}",    "\"a\"",
       "\"a\":", ",\"b\":", "1,1",  "\\u00", "61\"",  "\\\"",  "true",    "null",  "))",
       "</",     "<a>",     "</a>", "><",    "a>{\"", "}</a>", "\":1,\"", "\"\":", "},{"});
  return vocabulary;
}

// Now and then the cache is so small that it is dropped in the middle of a walk.
Limits limits_by_chance(Dice& dice) {
  Limits limits = small_limits();
  if (dice.one_in(32)) limits.cache_bytes = 1;
  return limits;
}

// A constraint that compiled may still be refused where a matcher first comes near a costly part.
void check_late_error(const Error& error) {
  check_error(error);
  EXPECT_TRUE(error.code() == ErrorCode::limit_exceeded || error.code() == ErrorCode::unsupported)
      << error.what();
}

// Nothing if the budget is too small.
std::optional<Matcher> start(const Constraint& constraint, std::optional<std::size_t> max_tokens) {
  try {
    return Matcher(constraint, {.max_tokens = max_tokens});
  } catch (const Error& error) {
    if (max_tokens && error.code() == ErrorCode::invalid_argument) return std::nullopt;
    throw;
  }
}

}  // namespace

Limits small_limits() {
  Limits limits;
  limits.nesting = 32;
  limits.compile_work = 100'000;
  limits.step_work = 50'000;
  limits.constraint_bytes = std::size_t{32} << 20;
  return limits;
}

void check_error(const Error& error) {
  EXPECT_FALSE(error.message().empty());
  EXPECT_EQ(printable(error.what()), error.what());
}

Trial::Trial(std::string_view input, std::size_t budget)
    : dice_(seed_of(input)),
      compiler_(mixed_vocabulary(), limits_by_chance(dice_)),
      budget_(budget) {}

std::optional<Constraint> Trial::run(const std::function<Constraint(const Compiler&)>& compile) {
  std::optional<Constraint> constraint;
  try {
    constraint = compile(compiler_);
    walk(*constraint, std::nullopt);
    walk(*constraint, budget_);
    if (dice_.one_in(8)) walk_with_a_ban(*constraint);
  } catch (const Error& error) {
    is_unsatisfiable_ = error.code() == ErrorCode::unsatisfiable;
    constraint ? check_late_error(error) : check_error(error);
  }
  return constraint;
}

void Trial::walk(const Constraint& constraint, std::optional<std::size_t> max_tokens) {
  std::optional<Matcher> matcher = start(constraint, max_tokens);
  if (!matcher) return;
  std::vector<std::uint32_t> mask(compiler_.vocabulary().mask_words());
  std::string text;
  for (std::size_t step = 0; step < max_tokens.value_or(kFreeSteps); ++step) {
    matcher->fill_mask(mask);
    check_mask(*matcher, mask);
    const TokenId token = pick(mask);
    ASSERT_GE(token, 0) << "the mask is empty after " << quote(text);
    ASSERT_FALSE(testing::Test::HasFailure()) << "after " << quote(text);
    if (!max_tokens && dice_.one_in(4)) {
      ASSERT_TRUE(matcher->fork().accept_text(matcher->forced_text(16))) << quote(text);
    }
    ASSERT_TRUE(matcher->accept(token)) << token << " after " << quote(text);
    if (matcher->is_finished()) return outputs_.push_back(text);
    text += compiler_.vocabulary().token_bytes(token);
  }
  ASSERT_FALSE(max_tokens) << "the budget ran out after " << quote(text);
}

void Trial::walk_with_a_ban(const Constraint& constraint) {
  const BanOptions options = {.ignore_case = dice_.one_in(2)};
  try {
    walk(compiler_.ban_words({"ab", dice_.one_in(2) ? "1" : "aa"}, constraint, options),
         std::nullopt);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::unsatisfiable) throw;
  }
}

// Tries the last tokens more often, which are the long ones.
void Trial::check_mask(Matcher& matcher, const std::vector<std::uint32_t>& mask) {
  const std::size_t size = compiler_.vocabulary().size();
  for (const std::size_t among : {size, size, size / 6 + 1, size / 6 + 1}) {
    const TokenId token = static_cast<TokenId>(size) - 1 - dice_.below(among);
    const bool accepted = matcher.accept(token);
    ASSERT_EQ(accepted, is_set(mask, token)) << "token " << token;
    if (accepted) matcher.rollback(1);
  }
}

// Often starts its search at punctuation or a long token, so that a walk gets somewhere. -1 if the
// mask is empty.
TokenId Trial::pick(const std::vector<std::uint32_t>& mask) {
  constexpr std::string_view kMarks = "\",[]{}a1<\xFF\xFF\xFF";
  const auto size = static_cast<TokenId>(compiler_.vocabulary().size());
  TokenId first = static_cast<unsigned char>(kMarks[dice_.below(kMarks.size())]);
  if (first == 0xFF) first = kEnd + dice_.below(48);
  if (dice_.one_in(4)) first = dice_.below(size);
  for (TokenId i = first; i < first + size; ++i) {
    if (is_set(mask, i % size)) return i % size;
  }
  return -1;
}

std::optional<bool> verdict_on(const Constraint& constraint, std::string_view text) {
  try {
    return matches(constraint, text);
  } catch (const Error& error) {
    check_late_error(error);
    return std::nullopt;
  }
}

}  // namespace guideway::test
