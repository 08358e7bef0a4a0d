// Batch::step for 256 matchers beside a copy of their rows, and fill_masks on one thread and on a
// ThreadPool. Run it on an idle machine.
//
//   batch_bench <tokenizer.json> [threads = 2] [steps = 1000]
//
// The matchers write JSON under 16 schemas, each at a point of its own, and all advance between
// batches. With fill_masks, that is not timed. "After a pause" leaves the pool time to fall asleep
// first.

#include <guideway/guideway.h>

#include <algorithm>
#include <chrono>
#include <exception>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "support/format.h"

namespace guideway {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kMatchers = 256;
constexpr std::size_t kSchemas = 16;

double microseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

// Takes the longest token at each step.
std::vector<TokenId> spell(const Constraint& constraint, std::string_view text) {
  const Vocabulary& vocabulary = constraint.vocabulary();
  std::vector<TokenId> tokens;
  while (!text.empty()) {
    TokenId best = -1;
    std::size_t longest = 0;
    for (TokenId id = 0; static_cast<std::size_t>(id) < vocabulary.size(); ++id) {
      const std::string_view bytes = vocabulary.token_bytes(id);
      if (bytes.size() <= longest || !text.starts_with(bytes)) continue;
      best = id;
      longest = bytes.size();
    }
    if (longest == 0) throw std::runtime_error("the vocabulary cannot spell the output");
    tokens.push_back(best);
    text.remove_prefix(longest);
  }
  return tokens;
}

class Requests {
 public:
  explicit Requests(const Compiler& compiler) {
    for (std::size_t i = 0; i < kMatchers; ++i) {
      const Constraint constraint = compiler.json_schema(fmt::format(
          R"({{"type": "object", "required": ["title", "priority", "tags"], "properties": {{
            "title": {{"type": "string"}}, "priority": {{"type": "integer", "maximum": {}}},
            "due": {{"type": "string", "format": "date"}}, "state": {{"enum": ["open", "closed"]}},
            "tags": {{"type": "array", "items": {{"type": "string", "maxLength": 20}}}}}}}})",
          100 + i % kSchemas));
      if (i == 0) start(constraint);
      pointers_.push_back(&matchers_.emplace_back(constraint));
      places_.push_back(0);
      for (std::size_t step = 0; step < i * 7 % output_.size(); ++step) advance(i);
    }
  }

  // Advances each matcher, and returns the microseconds that their next masks take.
  double step(const Executor& executor) {
    for (std::size_t i = 0; i < kMatchers; ++i) advance(i);
    const Clock::time_point start = Clock::now();
    fill_masks(pointers_, masks(), std::nullopt, executor);
    return microseconds_since(start);
  }

  // The microseconds of a step that accepts a token for each matcher and fills its row.
  double step(Batch& batch) {
    std::vector<Batch::Request> requests;
    for (std::size_t i = 0; i < kMatchers; ++i) {
      if (places_[i] + 1 == output_.size()) advance(i);
      requests.push_back({&matchers_[i], {&output_[places_[i]++], 1}});
    }
    const Clock::time_point start = Clock::now();
    const Span<const Batch::Result> results = batch.step(requests);
    const double time = microseconds_since(start);
    for (const Batch::Result& result : results) {
      if (result.accepted != 1) throw std::runtime_error("a token was refused");
    }
    return time;
  }

  Matrix<std::uint32_t> masks() { return {masks_.data(), kMatchers, words_, words_}; }

 private:
  void start(const Constraint& constraint) {
    output_ = spell(constraint, R"({"title": "The printer on the second floor jams on every job", )"
                                R"("priority": 42, "due": "2025-03-14", "state": "open", )"
                                R"("tags": ["hardware", "office supplies"]})");
    words_ = constraint.vocabulary().mask_words();
    masks_.resize(kMatchers * words_);
    matchers_.reserve(kMatchers);
  }

  void advance(std::size_t i) {
    if (!matchers_[i].accept(output_[places_[i]++])) {
      throw std::runtime_error("a token was refused");
    }
    if (places_[i] < output_.size()) return;
    matchers_[i].reset();
    places_[i] = 0;
  }

  std::vector<TokenId> output_;
  std::vector<Matcher> matchers_;
  std::vector<Matcher*> pointers_;
  std::vector<std::size_t> places_;
  std::vector<std::uint32_t> masks_;
  std::size_t words_ = 0;
};

double quantile(std::vector<double> times, double fraction) {
  std::ranges::sort(times);
  return times[static_cast<std::size_t>(fraction * times.size())];
}

// The two take turns, so that a change in the machine's speed falls on both.
void compare(const char* name, Requests& requests, const Executor& pool, std::size_t steps,
             std::chrono::microseconds pause) {
  constexpr std::size_t kTurn = 50;
  std::vector<double> alone;
  std::vector<double> together;
  for (std::size_t step = 0; step < 2 * std::max(steps, kTurn); ++step) {
    const bool is_alone = step / kTurn % 2 == 0;
    for (const Clock::time_point end = Clock::now() + pause; Clock::now() < end;) continue;
    (is_alone ? alone : together).push_back(requests.step(is_alone ? nullptr : pool));
  }
  fmt::print("{:<24}", name);
  for (const double fraction : {0.5, 0.1}) {
    const double one = quantile(alone, fraction);
    const double many = quantile(together, fraction);
    fmt::print("{:>14.1f}{:>7.1f}{:>7.2f}", one, many, one / many);
  }
  fmt::print("\n");
}

void compare_with_copy(Requests& requests, std::size_t steps) {
  const Matrix<std::uint32_t> masks = requests.masks();
  Batch batch(masks);
  std::vector<double> stepping(std::max<std::size_t>(steps, 1));
  for (double& time : stepping) time = requests.step(batch);
  const std::vector<std::uint32_t> source(masks.data, masks.data + masks.rows * masks.stride);
  std::vector<double> copying(stepping.size());
  for (double& time : copying) {
    const Clock::time_point start = Clock::now();
    std::ranges::copy(source, masks.data);
    time = microseconds_since(start);
  }
  fmt::print("A step takes {:.1f} microseconds, and a copy of its rows {:.1f}\n",
             quantile(stepping, 0.5), quantile(copying, 0.5));
}

void run_batches(const char* tokenizer, std::size_t threads, std::size_t steps) {
  using std::chrono::microseconds;
  const Compiler compiler(
      Vocabulary::from_file(tokenizer, {.eos_token_ids = std::vector<TokenId>()}));
  Requests requests(compiler);
  compare_with_copy(requests, steps);
  fmt::print("{0:<24}{1:>14}{3}{2:>14}{3}\n", "microseconds", "median: alone", "p10: alone",
             "   pool  ratio");
  compare("back to back", requests, ThreadPool(threads), steps, {});
  compare("after a pause", requests, ThreadPool(threads), steps / 5, microseconds(1000));
  compare("after a pause, spinning", requests, ThreadPool(threads, microseconds(2000)), steps / 5,
          microseconds(1000));
}

}  // namespace
}  // namespace guideway

int main(int argc, char** argv) {
  if (argc < 2 || argc > 4) {
    fmt::print(stderr, "usage: batch_bench <tokenizer.json> [threads] [steps]\n");
    return 2;
  }
  try {
    guideway::run_batches(argv[1], argc > 2 ? std::stoul(argv[2]) : 2,
                          argc > 3 ? std::stoul(argv[3]) : 1000);
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
