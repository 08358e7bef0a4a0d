// Replays the valid instances of a MaskBench folder through one Compiler.
//
//   ttfm  compile, and the first mask
//   cold  one mask and accept, on a constraint never seen before
//   warm  the same texts again
//
// Texts are split by greedy longest match, not by the model's own merges, so the tokens differ a
// little from a model's. Each time includes one reading of the clock.

#include <benchmark/benchmark.h>
#include <guideway/guideway.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <numeric>
#include <unordered_map>

#include "json/spelling.h"
#include "json/value.h"
#include "support/format.h"
#include "vocabulary/document.h"

namespace guideway {
namespace {

using Clock = std::chrono::steady_clock;
using Tokens = std::vector<TokenId>;
using Microseconds = std::vector<double>;

// As Python's json.dumps(value, ensure_ascii=False) writes it.
std::string dump(const json::Value& value) {
  std::string inside;
  switch (value.kind) {
    case json::Kind::null:
      return "null";
    case json::Kind::boolean:
      return value.boolean ? "true" : "false";
    case json::Kind::number:
      return std::string(value.text());
    case json::Kind::string:
      return json::spell(value.text());
    case json::Kind::array:
      for (const json::Value& item : value.items()) {
        inside += (inside.empty() ? "" : ", ") + dump(item);
      }
      return "[" + inside + "]";
    case json::Kind::object:
      break;
  }
  for (const json::Member& member : value.members()) {
    inside += (inside.empty() ? "" : ", ") + json::spell(member.key) + ": " + dump(member.value);
  }
  return "{" + inside + "}";
}

class GreedyTokenizer {
 public:
  explicit GreedyTokenizer(const Vocabulary& vocabulary) {
    for (TokenId token = 0; static_cast<std::size_t>(token) < vocabulary.size(); ++token) {
      const std::string_view bytes = vocabulary.token_bytes(token);
      for (std::size_t size = 1; size < bytes.size(); ++size) {
        prefixes_.emplace(bytes.substr(0, size), kNone);
      }
      prefixes_[bytes] = token;
    }
  }

  Tokens encode(std::string_view text) const {
    Tokens tokens;
    while (!text.empty()) {
      std::size_t longest = 0;
      for (std::size_t size = 1; size <= text.size(); ++size) {
        const auto found = prefixes_.find(text.substr(0, size));
        if (found == prefixes_.end()) break;
        if (found->second != kNone) longest = size;
      }
      if (longest == 0) throw std::runtime_error("the vocabulary cannot spell an instance");
      tokens.push_back(prefixes_.at(text.substr(0, longest)));
      text.remove_prefix(longest);
    }
    return tokens;
  }

 private:
  static constexpr TokenId kNone = -1;
  std::unordered_map<std::string_view, TokenId> prefixes_;
};

struct Case {
  std::string schema;
  std::vector<Tokens> texts;
};

std::vector<Case> load_cases(const std::filesystem::path& folder, const Vocabulary& vocabulary,
                             std::size_t every) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == ".json") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  const GreedyTokenizer tokenizer(vocabulary);
  std::vector<Case> cases;
  for (std::size_t i = 0; i < files.size(); i += every) {
    const vocabulary::Document file(files[i]);
    Case next = {dump(file.member(file.root(), "schema")), {}};
    const json::Value* tests = file.root().find("tests");
    if (tests == nullptr) continue;
    for (const json::Value& test : file.expect(*tests, json::Kind::array).items()) {
      const json::Value* data = test.find("data");
      if (data != nullptr && file.member(test, "valid").boolean) {
        next.texts.push_back(tokenizer.encode(dump(*data)));
      }
    }
    if (!next.texts.empty()) cases.push_back(std::move(next));
  }
  return cases;
}

double microseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

// Returns false if a token is refused.
bool time_steps(const Constraint& constraint, const Case& next, Span<std::uint32_t> mask,
                Microseconds& times) {
  for (const Tokens& tokens : next.texts) {
    Matcher matcher(constraint);
    for (const TokenId token : tokens) {
      const Clock::time_point start = Clock::now();
      matcher.fill_mask(mask);
      if (!matcher.accept(token)) return false;
      times.push_back(microseconds_since(start));
    }
  }
  return true;
}

struct Timings {
  Microseconds ttfm;
  Microseconds cold;
  Microseconds warm;
};

// A case counts only if its schema compiles and all of its texts are accepted.
void time_case(const Compiler& compiler, const Case& next, Span<std::uint32_t> mask,
               Timings& timings) {
  const std::size_t steps_before = timings.cold.size();
  try {
    const Clock::time_point start = Clock::now();
    JsonSchemaOptions options;
    options.close_objects = false;  // The instances may have undeclared keys.
    const Constraint constraint = compiler.json_schema(next.schema, options);
    Matcher(constraint).fill_mask(mask);
    const double ttfm = microseconds_since(start);
    if (time_steps(constraint, next, mask, timings.cold) &&
        time_steps(constraint, next, mask, timings.warm)) {
      timings.ttfm.push_back(ttfm);
      return;
    }
  } catch (const Error&) {
    // Reported as skipped.
  }
  timings.cold.resize(steps_before);
  timings.warm.resize(steps_before);
}

// The phases interleave, as they do in a server, so one pass times all three.
Timings replay(const Vocabulary& vocabulary, const std::vector<Case>& cases) {
  const Compiler compiler(vocabulary);
  std::vector<std::uint32_t> mask(vocabulary.mask_words());
  Timings timings;
  for (const Case& next : cases) time_case(compiler, next, mask, timings);
  return timings;
}

// The time column is the mean. The percentiles are in microseconds too.
void register_phase(const char* name, Microseconds times) {
  std::ranges::sort(times);
  const auto report = [times = std::move(times)](benchmark::State& state) {
    const auto count = static_cast<double>(times.size());
    for ([[maybe_unused]] auto iteration : state) {
      state.SetIterationTime(std::accumulate(times.begin(), times.end(), 0.0) / count / 1e6);
    }
    for (const double percent : {50.0, 90.0, 99.0, 99.9, 100.0}) {
      state.counters[percent < 100 ? fmt::format("p{:g}", percent) : "max"] =
          times[static_cast<std::size_t>(percent / 100 * (count - 1))];
    }
    state.counters["count"] = count;
  };
  benchmark::RegisterBenchmark(name, report)
      ->Iterations(1)
      ->UseManualTime()
      ->Unit(benchmark::kMicrosecond);
}

void run(const char* folder, const char* tokenizer, std::size_t every) {
  const Vocabulary vocabulary = Vocabulary::from_file(tokenizer);
  const std::vector<Case> cases = load_cases(folder, vocabulary, every);
  Timings timings = replay(vocabulary, cases);
  if (timings.ttfm.empty()) throw std::runtime_error("no schema there could be replayed");
  benchmark::AddCustomContext("tokens", "greedy longest match");
  benchmark::AddCustomContext("schemas", fmt::format("{} replayed, {} skipped", timings.ttfm.size(),
                                                     cases.size() - timings.ttfm.size()));
  register_phase("ttfm", std::move(timings.ttfm));
  register_phase("cold", std::move(timings.cold));
  register_phase("warm", std::move(timings.warm));
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace
}  // namespace guideway

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  const int every = argc == 4 ? std::atoi(argv[3]) : 1;
  if (argc < 3 || argc > 4 || every < 1) {
    std::cerr << "usage: replay MASKBENCH_FOLDER TOKENIZER_JSON [EVERY_NTH] [--benchmark_...]\n";
    return 2;
  }
  try {
    guideway::run(argv[1], argv[2], static_cast<std::size_t>(every));
  } catch (const std::exception& error) {
    std::cerr << "replay: " << error.what() << '\n';
    return 1;
  }
}
