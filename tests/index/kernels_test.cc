#include "index/kernels.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

namespace guideway::index {
namespace {

using Pass = void (*)(Words, const std::uint32_t*);
using OnWord = std::uint32_t (*)(std::uint32_t, std::uint32_t);

void check_pass(Pass pass, OnWord on_word) {
  std::mt19937 random(1);
  std::vector<std::uint32_t> words(128);
  std::vector<std::uint32_t> source(128);
  std::ranges::generate(source, std::ref(random));
  for (std::size_t first = 0; first < 17; ++first) {
    for (std::size_t size = 0; size < 100; ++size) {
      std::ranges::generate(words, std::ref(random));
      std::vector<std::uint32_t> expected = words;
      for (std::size_t i = 0; i < size; ++i) {
        expected[first + i] = on_word(words[first + i], source[3 + i]);
      }
      pass(Words(words).subspan(first, size), &source[3]);
      ASSERT_EQ(words, expected) << size << " words from " << first;
    }
  }
}

TEST(Kernels, AgreeWithOneWordAtATimeAtEveryAlignment) {
  using Word = std::uint32_t;
  check_pass([](Words words, const Word*) { clear_words(words); }, [](Word, Word) { return 0U; });
  check_pass(copy_words, [](Word, Word b) { return b; });
  check_pass(unite_words, [](Word a, Word b) { return a | b; });
  check_pass(intersect_words, [](Word a, Word b) { return a & b; });
  check_pass(subtract_words, [](Word a, Word b) { return a & ~b; });
  check_pass(flip_words, [](Word a, Word b) { return a ^ b; });
}

}  // namespace
}  // namespace guideway::index
