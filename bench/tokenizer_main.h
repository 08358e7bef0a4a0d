#pragma once

#include <benchmark/benchmark.h>

#include <exception>

#include "support/format.h"

namespace guideway {

// The main function of a benchmark whose one argument is a tokenizer.json. Returns the exit status.
inline int tokenizer_main(int argc, char** argv, void (*register_benchmarks)(const char*)) {
  benchmark::Initialize(&argc, argv);
  try {
    if (argc != 2) {
      fmt::print(stderr, "usage: {} TOKENIZER_JSON [--benchmark_...]\n", argv[0]);
      return 2;
    }
    register_benchmarks(argv[1]);
    benchmark::RunSpecifiedBenchmarks();
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}

}  // namespace guideway
