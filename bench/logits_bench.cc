// apply_mask on one row of Llama 3's logits, beside a plain fill of the same buffer.

#include <benchmark/benchmark.h>
#include <guideway/logits.h>

#include <algorithm>
#include <limits>
#include <random>
#include <vector>

namespace {

constexpr std::size_t kTokens = 128256;

void plain_fill(benchmark::State& state) {
  std::vector<float> logits(kTokens);
  for ([[maybe_unused]] auto iteration : state) {
    std::fill(logits.begin(), logits.end(), -std::numeric_limits<float>::infinity());
    benchmark::DoNotOptimize(logits.data());
    benchmark::ClobberMemory();
  }
}

template <typename T>
void apply_mask(benchmark::State& state) {
  std::mt19937 random(1);
  std::bernoulli_distribution is_allowed(static_cast<double>(state.range(0)) / 1000);
  std::vector<std::uint32_t> mask(kTokens / 32);
  for (std::size_t token = 0; token < kTokens; ++token) {
    if (is_allowed(random)) mask[token / 32] |= 1U << (token % 32);
  }
  std::vector<T> logits(kTokens);
  for ([[maybe_unused]] auto iteration : state) {
    guideway::apply_mask(mask, logits);
    benchmark::ClobberMemory();
  }
}

void densities(benchmark::internal::Benchmark* run) {
  run->ArgName("allowed_per_1000")->ArgsProduct({{0, 1, 20, 500, 980, 999, 1000}});
  run->Unit(benchmark::kMicrosecond);
}

BENCHMARK(plain_fill)->Unit(benchmark::kMicrosecond);
BENCHMARK(apply_mask<float>)->Apply(densities);
BENCHMARK(apply_mask<guideway::BFloat16>)->Apply(densities);

}  // namespace

BENCHMARK_MAIN();
