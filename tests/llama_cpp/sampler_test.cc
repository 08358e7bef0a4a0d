#include <gmock/gmock.h>
#include <guideway/guideway.h>
#include <guideway/llama_cpp.h>
#include <llama-cpp.h>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "llama_cpp/candidates.h"

namespace guideway::llama_cpp {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

llama_sampler_ptr regex_sampler(const char* pattern, const MatcherOptions& options = {}) {
  return llama_sampler_ptr(make_sampler(Compiler(tiny_vocabulary()).regex(pattern), options));
}

TEST(LlamaVocabulary, FollowsTokenTypes) {
  const Vocabulary vocabulary = tiny_vocabulary();
  EXPECT_EQ(vocabulary.size(), kTokens);
  EXPECT_THAT(vocabulary.eos_token_ids(), ElementsAre(kEos, kEot));
  for (llama_token token = 0; token < kTokens; ++token) {
    EXPECT_EQ(vocabulary.is_control(token), token < kTag) << token;
  }
  EXPECT_EQ(vocabulary.find_token("<s>"), kBos);
  EXPECT_EQ(vocabulary.find_token("<tag>"), kTag);
  EXPECT_EQ(vocabulary.token_bytes(kTag), "<tag>");
  EXPECT_EQ(vocabulary.token_bytes(kSpaceAb), " ab");
  EXPECT_EQ(vocabulary.token_bytes(byte('\0')), std::string(1, '\0'));
  EXPECT_EQ(vocabulary.token_bytes(byte('\xff')), "\xff");
}

TEST(LlamaVocabulary, FindsTheSpacePrefix) {
  EXPECT_FALSE(tiny_vocabulary(false).strips_leading_space());
  const llama_sampler_ptr sampler(make_sampler(Compiler(tiny_vocabulary(true)).regex("ab")));
  EXPECT_THAT(kept(sampler, {kSpaceAb, kAb, kTag}), ElementsAre(kSpaceAb, kAb));
}

TEST(LlamaVocabulary, OptionsWin) {
  VocabularyOptions options;
  options.eos_token_ids = Tokens{kEot};
  options.control_token_ids = {kTag};
  options.strips_leading_space = false;
  const Vocabulary vocabulary = tiny_vocabulary(true, options);
  EXPECT_THAT(vocabulary.eos_token_ids(), ElementsAre(kEot));
  EXPECT_TRUE(vocabulary.is_control(kTag));
  EXPECT_FALSE(vocabulary.strips_leading_space());
  EXPECT_THROW(make_vocabulary(nullptr), Error);
}

TEST(LlamaSampler, AgreesWithAMatcherOnAnyCandidates) {
  const Constraint constraint = Compiler(tiny_vocabulary()).json();
  MatcherOptions options;
  options.max_tokens = 12;
  const llama_sampler_ptr sampler(make_sampler(constraint, options));
  std::mt19937 random(1);
  for (int round = 0; round < 30; ++round) {
    llama_sampler_reset(sampler.get());
    for (Matcher matcher(constraint, options); !matcher.is_finished();) {
      Tokens ids = all_tokens();
      const Tokens allowed = kept(sampler);
      const llama_token next = allowed.at(random() % allowed.size());
      // In order up to some point, which may be either end.
      const int ordered = std::clamp(static_cast<int>(random() % 600) - 150, 0, kTokens);
      std::shuffle(ids.begin() + ordered, ids.end(), random);
      for (const std::size_t count : {kTokens, 40, 2, 1, 0}) {
        ids.resize(count);
        Tokens expected = ids;
        std::erase_if(expected, [&](llama_token id) { return !matcher.allows(id); });
        ASSERT_EQ(kept(sampler, ids), expected);
      }
      ASSERT_THAT(kept(sampler, {next}), ElementsAre(next));
      ASSERT_TRUE(matcher.accept(next));
      llama_sampler_accept(sampler.get(), next);
    }
    throw_if_failed(sampler.get());
  }
}

TEST(LlamaSampler, BarsIdsOutsideTheVocabulary) {
  const llama_sampler_ptr sampler = regex_sampler(".*");
  EXPECT_THAT(kept(sampler, {-1, kTokens, kAb, 1 << 30}), ElementsAre(kAb));
  EXPECT_THAT(kept(sampler, {kTokens}), IsEmpty());
  EXPECT_THAT(kept(sampler, {LLAMA_TOKEN_NULL}), IsEmpty());
  throw_if_failed(sampler.get());
}

TEST(LlamaSampler, AFinishedOutputTakesOnlyStopTokens) {
  MatcherOptions options;
  options.stop_token_ids = Tokens{kEot};
  const llama_sampler_ptr sampler = regex_sampler("a", options);
  for (const llama_token token : Tokens{byte('a'), kEot, kEot}) {
    llama_sampler_accept(sampler.get(), token);
  }
  EXPECT_THAT(kept(sampler), ElementsAre(kEot));
  EXPECT_THAT(kept(sampler, {kEot}), ElementsAre(kEot));
  EXPECT_THAT(kept(sampler, {kEos}), IsEmpty());
  throw_if_failed(sampler.get());
}

TEST(LlamaSampler, AChainsCloneIsIndependent) {
  llama_sampler_ptr chain(llama_sampler_chain_init(llama_sampler_chain_default_params()));
  llama_sampler_chain_add(chain.get(), regex_sampler("xyz").release());
  llama_sampler_accept(chain.get(), byte('x'));
  const llama_sampler_ptr clone(llama_sampler_clone(chain.get()));
  llama_sampler_accept(chain.get(), byte('y'));
  EXPECT_THAT(kept(chain), ElementsAre(byte('z')));
  chain.reset();
  EXPECT_THAT(kept(clone), ElementsAre(byte('y')));
  llama_sampler_reset(clone.get());
  EXPECT_THAT(kept(clone), ElementsAre(byte('x')));
  throw_if_failed(llama_sampler_chain_get(clone.get(), 0));
  EXPECT_THROW(throw_if_failed(clone.get()), Error);
}

TEST(LlamaSampler, ABadTokenLeavesOnlyStopTokensUntilReset) {
  for (const llama_token bad : Tokens{byte('y'), kEos, kTokens, -1}) {
    const llama_sampler_ptr sampler = regex_sampler("x");
    llama_sampler_accept(sampler.get(), bad);
    EXPECT_THAT(kept(sampler), ElementsAre(kEos, kEot));
    EXPECT_THAT(kept(sampler, {byte('x')}), IsEmpty());
    const llama_sampler_ptr clone(llama_sampler_clone(sampler.get()));
    EXPECT_THAT([&] { throw_if_failed(clone.get()); },
                ThrowsMessage<Error>(HasSubstr("token " + std::to_string(bad))));
    llama_sampler_reset(sampler.get());
    EXPECT_THAT(kept(sampler), ElementsAre(byte('x')));
    throw_if_failed(sampler.get());
  }
}

TEST(LlamaSampler, AMaskThatFailsLeavesOnlyStopTokens) {
  Limits limits;
  limits.step_work = 1;
  const llama_sampler_ptr sampler(make_sampler(Compiler(tiny_vocabulary(), limits).json()));
  llama_sampler_accept(sampler.get(), byte('"'));  // The compile has worked out the first mask.
  EXPECT_THAT(kept(sampler), ElementsAre(kEos, kEot));
  EXPECT_THAT([&] { throw_if_failed(sampler.get()); },
              ThrowsMessage<Error>(HasSubstr("step_work")));
}

}  // namespace
}  // namespace guideway::llama_cpp
