// libFuzzer's entry points: fuzzer --target=NAME [libFuzzer's flags] FOLDER_OR_FILE

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "fuzz/json_mutator.h"
#include "fuzz/targets.h"

namespace {

const guideway::test::FuzzTarget* chosen = nullptr;
std::vector<std::string> chosen_seeds;

std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer names them
extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

// Writes the seeds into the corpus, if the last argument is a folder.
int LLVMFuzzerInitialize(int* count, char*** values) {
  const std::vector<std::string> arguments(*values, *values + *count);
  for (const auto& target : guideway::test::kFuzzTargets) {
    if (std::ranges::count(arguments, "--target=" + std::string(target.name)) > 0) chosen = &target;
  }
  if (chosen == nullptr) {
    std::cerr << "Give one of:\n";
    for (const auto& each : guideway::test::kFuzzTargets)
      std::cerr << "--target=" << each.name << '\n';
    std::exit(2);
  }
  chosen_seeds = chosen->seeds();
  const std::filesystem::path corpus = arguments.back();
  for (std::size_t i = 0; i < chosen_seeds.size() && is_directory(corpus); ++i) {
    std::ofstream(corpus / ("seed-" + std::to_string(i)), std::ios::binary) << chosen_seeds[i];
  }
  return 0;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen->run(as_text(data, size));
  if (testing::Test::HasFailure()) std::abort();
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                    unsigned seed) {
  guideway::test::Dice dice(seed);
  if (chosen->reads_json && !dice.one_in(4)) {
    const std::string_view text = as_text(data, size);
    const std::string_view donor =
        dice.one_in(4) ? text : chosen_seeds[dice.below(chosen_seeds.size())];
    const std::optional<std::string> mutant = guideway::test::mutate_json(text, donor, dice);
    if (mutant && mutant->size() <= max_size) return std::ranges::copy(*mutant, data).out - data;
  }
  return LLVMFuzzerMutate(data, size, max_size);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
