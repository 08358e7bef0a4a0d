// A mask and an accept inside a JSON string, through C++ and through C.
//
//   c_api_bench TOKENIZER_JSON

#include <benchmark/benchmark.h>

#include <cstdio>
#include <exception>
#include <stdexcept>
#include <vector>

#include "guideway/guideway.h"
#include "guideway/guideway_c.h"

namespace {

constexpr const char* kSchema = R"({"type": "string"})";
constexpr std::size_t kTokens = 1000;

const char* tokenizer_path = nullptr;

guideway::TokenId letter_token(const guideway::Vocabulary& vocabulary) {
  guideway::TokenId token = 0;
  while (vocabulary.token_bytes(token) != "a") ++token;
  return token;
}

const guideway::Vocabulary& shared_vocabulary() {
  static const auto vocabulary = guideway::Vocabulary::from_file(tokenizer_path);
  return vocabulary;
}

// Both write to the same memory, since its alignment sways the time more than the interface does.
std::vector<std::uint32_t>& shared_mask() {
  static std::vector<std::uint32_t> mask(shared_vocabulary().mask_words());
  return mask;
}

void through_cpp(benchmark::State& state) {
  static const guideway::Compiler compiler(shared_vocabulary());
  const guideway::TokenId token = letter_token(shared_vocabulary());
  std::vector<std::uint32_t>& mask = shared_mask();
  guideway::Matcher matcher(compiler.json_schema(kSchema));
  bool accepted = matcher.accept_text("\"");
  while (accepted && state.KeepRunningBatch(kTokens)) {
    for (std::size_t i = 0; i < kTokens; ++i) {
      matcher.fill_mask(mask);
      accepted = matcher.accept(token);
    }
    matcher.rollback(kTokens);
  }
}
BENCHMARK(through_cpp);

void must(guideway_status status) {
  if (status != GUIDEWAY_OK) throw std::runtime_error(guideway_last_error()->description);
}

void through_c(benchmark::State& state) {
  static guideway_constraint* constraint = nullptr;
  if (constraint == nullptr) {
    guideway_vocabulary* vocabulary = nullptr;
    guideway_compiler* compiler = nullptr;
    must(guideway_vocabulary_from_file(tokenizer_path, nullptr, &vocabulary));
    must(guideway_compiler_new(vocabulary, nullptr, &compiler));
    must(guideway_compile_json_schema(compiler, guideway_text_of(kSchema), nullptr, &constraint));
    guideway_compiler_free(compiler);
    guideway_vocabulary_free(vocabulary);
  }
  const guideway::TokenId token = letter_token(shared_vocabulary());
  std::vector<std::uint32_t>& mask = shared_mask();
  guideway_matcher* matcher = nullptr;
  bool accepted = false;
  must(guideway_matcher_new(constraint, nullptr, &matcher));
  must(guideway_matcher_accept_text(matcher, guideway_text_of("\""), &accepted));
  while (accepted && state.KeepRunningBatch(kTokens)) {
    for (std::size_t i = 0; i < kTokens; ++i) {
      must(guideway_matcher_fill_mask(matcher, mask.data(), mask.size()));
      must(guideway_matcher_accept(matcher, token, &accepted));
    }
    must(guideway_matcher_rollback(matcher, kTokens));
  }
  guideway_matcher_free(matcher);
}
BENCHMARK(through_c);

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc != 2) {
    std::fputs("usage: c_api_bench TOKENIZER_JSON\n", stderr);
    return 2;
  }
  tokenizer_path = argv[1];
  try {
    benchmark::RunSpecifiedBenchmarks();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "c_api_bench: %s\n", error.what());
    return 1;
  }
}
