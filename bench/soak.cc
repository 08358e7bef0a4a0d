// A server's life in small: many threads compile distinct constraints of every kind and walk them
// at random, while every 100th constraint stays alive and its matcher goes on stepping. It fails if
// resident memory ever passes the cache's budget plus what those constraints take by themselves.

#include <guideway/guideway.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <future>
#include <iostream>
#include <random>
#include <string>
#include <vector>

#include "api/constraint_impl.h"
#include "support/format.h"

namespace guideway {
namespace {

constexpr std::size_t kKeptEvery = 100;
constexpr double kMebibyte = 1 << 20;

// Writes the constraint of a given number. No two are equal.
class Author {
 public:
  explicit Author(std::size_t number) : number_(number), random_(number) {}

  Constraint write(const Compiler& compiler) {
    // The kinds whose masks take milliseconds come a quarter as often as the others.
    switch (below(4) == 0 ? below(12) : below(10)) {
      case 0:
        return compiler.regex(unique() + pattern());
      case 1:
        return compiler.ebnf(fmt::format(
            R"g(root ::= "{}" sum
               sum ::= sum [-+] term | term
               term ::= "{}(" sum ("," sum)* ")" | [0-9]{{1,{}}})g",
            unique(), word(), 1 + below(30)));
      case 2:
        return compiler.lark(
            fmt::format("start: \"{}\" item+\nitem: WORD | \"[\" item* \"]\"\n"
                        "WORD: /{}/\n%ignore \" \"",
                        unique(), pattern()));
      case 3:
        return compiler.choice({unique(), word(), word() + " " + word()});
      case 4:
        return compiler.tools(
            fmt::format(R"([{{"name": "{}", "parameters": {}}}])", unique(), object(1)),
            ToolFormat::named("hermes"), tool_options());
      case 10:
        return compiler.ban_words({unique(), word() + "x"}, compiler.json(), {below(2) == 0});
      case 11:
        return compiler.sequence({compiler.free_text({unique()}, 5 + below(20)),
                                  compiler.repeat(compiler.regex(pattern()), 1, 3)});
      default:
        JsonSchemaOptions options;
        options.key_order = static_cast<KeyOrder>(below(3));
        return compiler.json_schema(object(2), options);
    }
  }

 private:
  std::size_t below(std::size_t count) { return random_() % count; }
  std::string unique() { return word() + std::to_string(number_); }

  std::string word() {
    std::string text(3 + below(6), 'a');
    for (char& letter : text) letter = static_cast<char>('a' + below(26));
    return text;
  }

  std::string pattern() {
    const std::size_t first = below(20);
    return fmt::format("[{:c}-{:c}]{{1,{}}}(-[0-9]{{{}}}|{})+", 'a' + first, 'b' + first + below(5),
                       2 + below(40), 1 + below(6), word());
  }

  ToolOptions tool_options() {
    ToolOptions options;
    if (below(2) == 0) options.tool_choice = ToolChoice::required;
    return options;
  }

  std::string object(int depth) {
    const std::string key = unique();
    std::string members = fmt::format(R"("{}": {})", key, value(depth));
    for (std::size_t more = below(6); more > 0; --more) {
      members += fmt::format(R"(, "{}": {})", word(), value(depth));
    }
    return fmt::format(
        R"({{"type": "object", "properties": {{{}}}, "required": ["{}"], "additionalProperties": {}}})",
        members, key, below(3) == 0);
  }

  std::string value(int depth) {
    switch (below(depth > 0 ? 9 : 6)) {
      case 0:
        return fmt::format(R"({{"type": "string", "maxLength": {}}})", 1 + below(200));
      case 1:
        return fmt::format(R"({{"type": "string", "pattern": "^{}$"}})", pattern());
      case 2:
        return fmt::format(R"({{"type": "integer", "minimum": 0, "maximum": {}}})", random_());
      case 3:
        return fmt::format(R"({{"type": "number", "multipleOf": 0.{}}})", 1 + below(99));
      case 4:
        return fmt::format(R"({{"enum": ["{}", {}, null]}})", word(), number_);
      case 5:
        return R"({"type": "string", "format": "date-time"})";
      case 6:
        return fmt::format(R"({{"type": "array", "maxItems": 9, "uniqueItems": {}, "items": {}}})",
                           below(2) == 0, value(0));
      case 7:
        return fmt::format(R"({{"anyOf": [{}, {{"type": "boolean"}}]}})", value(depth - 1));
      default:
        return object(depth - 1);
    }
  }

  std::size_t number_;
  std::mt19937 random_;
};

// A matcher that writes random outputs, one after another.
class Walker {
 public:
  Walker(const Compiler& compiler, std::size_t number)
      : matcher_(Author(number).write(compiler), options(number)), random_(number) {}

  // Returns a checksum of the masks, which no budget may change.
  std::uint64_t walk(std::size_t steps, std::vector<std::uint32_t>& mask) {
    constexpr std::size_t kLongestOutput = 200;
    std::uint64_t sum = 0;
    for (; steps > 0; --steps, ++length_) {
      if (matcher_.is_finished() || length_ == kLongestOutput) {
        matcher_.reset();
        length_ = 0;
      }
      matcher_.fill_mask(mask);
      for (const std::uint32_t word : mask) sum += word;
      if (!matcher_.accept(pick(mask))) throw std::logic_error("an allowed token was refused");
    }
    return sum;
  }

 private:
  static MatcherOptions options(std::size_t number) {
    MatcherOptions result;
    if (number % 101 == 0) result.max_tokens = 1000;
    return result;
  }

  // Half of the time it looks among the first tokens, where the punctuation is.
  TokenId pick(const std::vector<std::uint32_t>& mask) {
    const std::size_t start = random_() % (random_() % 2 == 0 ? 3 : mask.size());
    for (std::size_t i = 0; i < mask.size(); ++i) {
      const std::size_t word = (start + i) % mask.size();
      if (mask[word] == 0) continue;
      const int turn = static_cast<int>(random_() % 32);
      return static_cast<TokenId>(32 * word) +
             (std::countr_zero(std::rotr(mask[word], turn)) + turn) % 32;
    }
    throw std::logic_error("a mask is empty");
  }

  Matcher matcher_;
  std::minstd_rand random_;
  std::size_t length_ = 0;
};

struct Sizes {
  std::size_t constraints;
  std::size_t steps;
  std::size_t threads;
  std::size_t cache_bytes;
};

// One thread's constraints: every so many blocks of 100. A tenth of the steps go to those kept.
std::uint64_t serve(const Compiler& compiler, const Sizes& sizes, std::size_t thread) {
  const std::size_t steps = sizes.steps / sizes.constraints;
  std::vector<std::uint32_t> mask(compiler.vocabulary().mask_words());
  std::vector<Walker> kept;
  std::uint64_t sum = 0;
  for (std::size_t number = 0, turn = 0; number < sizes.constraints; ++number) {
    if (number / kKeptEvery % sizes.threads != thread) continue;
    Walker walker(compiler, number);
    sum += walker.walk(steps - steps / 10, mask);
    if (number % kKeptEvery == 0) kept.push_back(std::move(walker));
    sum += kept[turn++ % kept.size()].walk(steps / 10, mask);
  }
  return sum;
}

double resident_mebibytes() {
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return static_cast<double>(pages * sysconf(_SC_PAGESIZE)) / kMebibyte;
}

// What the kept constraints and their matchers take before any step, in a cache of their own.
double own_mebibytes(const Vocabulary& vocabulary, std::size_t constraints) {
  const Compiler compiler(vocabulary);
  const std::shared_ptr<runtime::Cache> cache = compiler.json().impl()->compiler().cache();
  const std::size_t before = cache->gauge.bytes;
  std::vector<Walker> kept;
  for (std::size_t number = 0; number < constraints; number += kKeptEvery) {
    kept.emplace_back(compiler, number);
  }
  return static_cast<double>(cache->gauge.bytes - before) / kMebibyte;
}

int run(const Vocabulary& vocabulary, const Sizes& sizes) {
  Limits limits;
  limits.cache_bytes = sizes.cache_bytes;
  const Compiler compiler(vocabulary, limits);
#ifdef __GLIBC__
  malloc_trim(0);  // Or what loading the tokenizer left free would hide some growth.
#endif
  const double at_start = resident_mebibytes();
  std::vector<std::future<std::uint64_t>> threads;
  for (std::size_t thread = 0; thread < sizes.threads; ++thread) {
    threads.push_back(std::async(std::launch::async, serve, compiler, sizes, thread));
  }
  std::uint64_t checksum = 0;
  double growth = 0;
  for (std::future<std::uint64_t>& thread : threads) {
    while (thread.wait_for(std::chrono::milliseconds(2)) != std::future_status::ready) {
      growth = std::max(growth, resident_mebibytes() - at_start);
    }
    checksum += thread.get();
  }
  const double budget = static_cast<double>(sizes.cache_bytes) / kMebibyte;
  const double own = own_mebibytes(vocabulary, sizes.constraints);
  fmt::print(
      "evictions          {}\n"
      "checksum of masks  {:016x}\n"
      "processor time     {:.0f} s\n"
      "resident at start  {:.1f} MiB\n"
      "peak growth        {:.1f} MiB\n"
      "allowed            {:.1f} MiB: a budget of {:.0f}, and {:.1f} for the constraints kept\n",
      compiler.json().impl()->compiler().evictions(), checksum,
      static_cast<double>(std::clock()) / CLOCKS_PER_SEC, at_start, growth, budget + own, budget,
      own);
  return growth <= budget + own ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace guideway

int main(int count, char** arguments) try {
  if (count != 6) {
    std::cerr << "usage: soak TOKENIZER_JSON CONSTRAINTS STEPS THREADS CACHE_MIB\n";
    return 2;
  }
  const auto number = [&](int i) { return std::max<std::size_t>(1, std::stoul(arguments[i])); };
  return guideway::run(guideway::Vocabulary::from_file(arguments[1]),
                       {number(2), number(3), number(4), number(5) << 20});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
