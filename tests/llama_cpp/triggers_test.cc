#include <gmock/gmock.h>
#include <guideway/guideway.h>
#include <guideway/llama_cpp.h>
#include <llama-cpp.h>

#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "llama_cpp/candidates.h"

namespace guideway::llama_cpp {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::SizeIs;
using ::testing::ThrowsMessage;

class LlamaTriggers : public ::testing::Test {
 protected:
  llama_sampler_ptr lazy(const char* grammar, const Triggers& triggers,
                         const MatcherOptions& options = {}) const {
    return llama_sampler_ptr(make_lazy_sampler(compiler_.ebnf(grammar), triggers, options));
  }

  // llama.cpp's own. It takes a word as a pattern, and the words here need no escapes.
  llama_sampler_ptr reference(const char* grammar, const Triggers& triggers) const {
    std::vector<const char*> patterns;
    for (const auto* list : {&triggers.words, &triggers.patterns}) {
      for (const std::string& pattern : *list) patterns.push_back(pattern.c_str());
    }
    return llama_sampler_ptr(llama_sampler_init_grammar_lazy_patterns(
        vocab_, grammar, "root", patterns.data(), patterns.size(), triggers.tokens.data(),
        triggers.tokens.size()));
  }

  static void write(const llama_sampler_ptr& sampler, std::string_view text) {
    for (const char c : text) llama_sampler_accept(sampler.get(), byte(c));
  }

  const llama_model_ptr model_ = load_tiny_model();
  const llama_vocab* const vocab_ = llama_model_get_vocab(model_.get());
  const Compiler compiler_{make_vocabulary(vocab_)};
};

TEST_F(LlamaTriggers, AgreeWithLlamaCppOnRandomWalks) {
  const std::pair<const char*, Triggers> cases[] = {
      {R"(root ::= "ba" [0-9]{2})", {.words = {"ba"}}},
      {R"(root ::= "b a" "b"? [0-9])", {.words = {"b a"}}},
      {R"(root ::= <tag> [0-9]+)", {.tokens = {kTag}}},
      {R"(root ::= "<s>" [0-9])", {.tokens = {kBos}}},
      {R"(root ::= "<s>a" [0-9])", {.words = {"<s>a"}}},
      {R"(root ::= "g>" [ab] [0-9])", {.patterns = {"g>[ab]"}}},
      {R"(root ::= "b"+ " " [0-9])", {.patterns = {"a(x?)(b+ )"}}},
      {R"(root ::= "a" [0-9])", {.patterns = {"^[ b]*(a)$"}}},
      {R"(root ::= ("<tag>" | "bb" | "aa") [0-9])",
       {.tokens = {kTag}, .words = {"bb"}, .patterns = {" (aa)"}}},
  };
  const Tokens choices = {kAb, kSpaceAb, kTag, kBos, byte('a'), byte('b'), byte(' '), byte('7')};
  Tokens watched = choices;
  watched.push_back(kEos);
  std::mt19937 random(1);
  int failures = 0;
  for (const auto& [grammar, triggers] : cases) {
    const llama_sampler_ptr ours = lazy(grammar, triggers);
    int triggered = 0;
    for (int round = 0; round < 100; ++round) {
      const llama_sampler_ptr theirs = reference(grammar, triggers);
      llama_sampler_reset(ours.get());
      for (int step = 0; step < 16; ++step) {
        Tokens allowed = kept(theirs, watched);
        ASSERT_EQ(kept(ours, watched), allowed) << grammar;
        triggered += allowed != watched ? 1 : 0;
        std::erase(allowed, kEos);
        if (allowed.empty()) break;
        const llama_token token = allowed[random() % allowed.size()];
        llama_sampler_accept(ours.get(), token);
        try {
          llama_sampler_accept(theirs.get(), token);
        } catch (const std::runtime_error&) {
          ASSERT_THROW(throw_if_failed(ours.get()), Error) << grammar;
          ++failures;
          break;
        }
        ASSERT_NO_THROW(throw_if_failed(ours.get())) << grammar;
      }
    }
    EXPECT_GT(triggered, 5) << grammar;
  }
  EXPECT_GT(failures, 5);
}

TEST_F(LlamaTriggers, ACloneGoesOnFromHalfAWord) {
  const llama_sampler_ptr sampler = lazy(R"(root ::= "<call>" "x")", {.words = {"<call>"}});
  write(sampler, "so <ca");
  const llama_sampler_ptr clone(llama_sampler_clone(sampler.get()));
  write(clone, "ll>");
  EXPECT_THAT(kept(clone), ElementsAre(byte('x')));
  write(sampler, "t>");
  EXPECT_THAT(kept(sampler), SizeIs(kTokens));
}

TEST_F(LlamaTriggers, TextThatDoesNotFitIsAFailure) {
  const llama_sampler_ptr sampler = lazy(R"(root ::= "xa" [0-9])", {.words = {"xa"}});
  write(sampler, "1x");
  llama_sampler_accept(sampler.get(), kAb);
  EXPECT_THAT(kept(sampler), ElementsAre(kEos, kEot));
  EXPECT_THAT([&] { throw_if_failed(sampler.get()); },
              ThrowsMessage<Error>(HasSubstr("does not fit the constraint: xab")));
}

TEST_F(LlamaTriggers, TheBudgetCountsFromTheTrigger) {
  const llama_sampler_ptr sampler =
      lazy(R"(root ::= "[" "x"* "]")", {.words = {"["}}, {.max_tokens = 4});
  write(sampler, "some text [");
  EXPECT_EQ(shortened_at(sampler.get()), std::nullopt);
  write(sampler, "x");
  EXPECT_THAT(kept(sampler), ElementsAre(byte(']')));
  EXPECT_NE(shortened_at(sampler.get()), std::nullopt);
}

TEST_F(LlamaTriggers, BadTriggersAreRefused) {
  const auto refusal = [&](const Triggers& triggers) {
    return [=, this] { lazy(R"(root ::= "a")", triggers); };
  };
  EXPECT_THAT(refusal({}), ThrowsMessage<Error>(HasSubstr("needs a trigger")));
  EXPECT_THAT(refusal({.tokens = {-1}}), ThrowsMessage<Error>(HasSubstr("not in the vocabulary")));
  EXPECT_THAT(refusal({.patterns = {"(a"}}), ThrowsMessage<Error>(HasSubstr("(a is malformed")));
  EXPECT_THAT(refusal({.patterns = {std::string(100'000, '(')}}),
              ThrowsMessage<Error>(HasSubstr("1024 bytes")));
}

TEST_F(LlamaTriggers, APatternThatBacktracksWithoutEndIsAFailure) {
  const llama_sampler_ptr sampler = lazy(R"(root ::= "a")", {.patterns = {"(a|a)*b"}});
  write(sampler, std::string(60, 'a'));
  EXPECT_THAT([&] { throw_if_failed(sampler.get()); },
              ThrowsMessage<Error>(HasSubstr("trigger pattern")));
}

TEST(LlamaTriggerPattern, ALongTextIsSearchedWithinTheStack) {
  const std::string text = std::string(200'000, 'a') + "{ \"name\":";
  const auto find = [&](const char* pattern) {
    detail::SearchBudget budget(text.size());
    return detail::TriggerPattern(pattern).find(text, budget);
  };
  EXPECT_EQ(find(R"(\{\s*"name"\s*:)"), 200'000);
  try {
    EXPECT_EQ(find(R"(^[\s\S]*?(\{).*$)"), 200'000);
  } catch (const Error& error) {  // Where std::regex recurses at each character.
    EXPECT_EQ(error.code(), ErrorCode::limit_exceeded);
  }
}

TEST_F(LlamaTriggers, GenerateEndsAtAStopTokenWithOrWithoutATrigger) {
  const auto run = [&](llama_token favourite, const Triggers& triggers) {
    const llama_context_ptr context(
        llama_init_from_model(model_.get(), llama_context_default_params()));
    llama_sampler* const guide = lazy(R"(root ::= "[done]")", triggers).release();
    const llama_sampler_ptr chain(llama_sampler_chain_init(llama_sampler_chain_default_params()));
    const llama_logit_bias bias = {favourite, 1000};
    llama_sampler_chain_add(chain.get(), guide);
    llama_sampler_chain_add(chain.get(), llama_sampler_init_logit_bias(kTokens, 1, &bias));
    llama_sampler_chain_add(chain.get(), llama_sampler_init_greedy());
    std::string text;
    for (const llama_token token : generate(context.get(), chain.get(), guide, Tokens{kAb})) {
      text += compiler_.vocabulary().token_bytes(token);
    }
    return text;
  };
  EXPECT_EQ(run(kEos, {.words = {"["}}), "");
  EXPECT_EQ(run(byte('['), {.words = {"["}}), "[done]");
}

}  // namespace
}  // namespace guideway::llama_cpp
