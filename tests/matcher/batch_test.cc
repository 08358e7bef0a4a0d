#include <array>
#include <functional>
#include <stdexcept>
#include <thread>

#include "limits/workload.h"
#include "matcher/fixture.h"

namespace guideway::matcher_test {
namespace {

using Indices = std::vector<std::int32_t>;
using Task = std::function<void(std::size_t)>;

TEST(Draft, CountsTheValidPrefix) {
  Matcher matcher(Compiler(make_vocabulary()).regex("ab"));
  EXPECT_EQ(matcher.count_valid({}), 0U);
  EXPECT_EQ(matcher.count_valid(Tokens{'a', 'x', 'b'}), 1U);
  EXPECT_EQ(matcher.count_valid(Tokens{'a', -1, 'b'}), 1U);
  EXPECT_EQ(matcher.count_valid(Tokens{'a', 'b', kEos, kEos, 'a'}), 3U);
  EXPECT_THROW(matcher.count_valid(Tokens{'a', 1000}), Error);
  EXPECT_EQ(allowed(matcher), Tokens{'a'});
}

TEST(Draft, RowsFromAnInvalidTokenOnAllowOnlyStopTokens) {
  Matcher matcher(Compiler(make_vocabulary()).regex("abc"));
  MaskRows masks(5, 12);
  EXPECT_EQ(matcher.fill_draft_masks(Tokens{'a', 'x', 'b'}, masks.matrix()), 1U);
  EXPECT_EQ(masks.row(0), Tokens{'a'});
  EXPECT_EQ(masks.row(1), Tokens{'b'});
  EXPECT_EQ(masks.row(2), Tokens{kEos});
  EXPECT_EQ(masks.row(3), Tokens{kEos});
  EXPECT_TRUE(masks.is_untouched(4));
}

TEST(Draft, TheMasksOfATreeAreThoseOfForks) {
  const Vocabulary vocabulary = json_vocabulary();
  const Constraint constraint = Compiler(vocabulary).json();
  std::mt19937 random(3);
  for (int round = 0; round < 30; ++round) {
    std::vector<std::optional<Matcher>> forks;
    forks.emplace_back(constraint);
    ASSERT_TRUE(forks[0]->accept_text(R"({"a":1)"));
    Tokens draft;
    Indices parents;
    for (std::size_t size = random() % 20; draft.size() < size;) {
      const std::size_t parent =
          forks.size() - 1 - random() % std::min<std::size_t>(forks.size(), 3);
      std::optional<Matcher> fork;
      if (forks[parent]) fork = forks[parent]->fork();
      const TokenId token = fork && random() % 10 != 0
                                ? pick(allowed(*fork), random)
                                : static_cast<TokenId>(random() % 2 * 45) - 1;
      if (fork && (token < 0 || !fork->accept(token))) fork.reset();
      forks.push_back(std::move(fork));
      draft.push_back(token);
      parents.push_back(static_cast<std::int32_t>(parent) - 1);
    }
    MaskRows masks(forks.size(), vocabulary.mask_words());
    std::size_t valid = 1 + forks[0]->fill_draft_masks(draft, masks.matrix(), parents);
    for (std::size_t row = 0; row < forks.size(); ++row) {
      EXPECT_EQ(masks.row(row), forks[row] ? allowed(*forks[row]) : Tokens{kEos});
      valid -= forks[row] ? 1 : 0;
    }
    EXPECT_EQ(valid, 0U);
  }
}

TEST(Draft, BadArgumentsWriteNothing) {
  Matcher matcher(Compiler(make_vocabulary()).regex("ab"));
  const Tokens draft = {'a', 'b'};
  MaskRows masks(3, 9);
  for (const Indices& parents : {Indices{}, Indices{-1}, Indices{-1, 1}, Indices{-2, 0}}) {
    EXPECT_THROW(matcher.fill_draft_masks(draft, masks.matrix(), parents), Error);
  }
  std::uint32_t* data = masks.matrix().data;
  EXPECT_THROW(matcher.fill_draft_masks(draft, {data, 2, 9, 10}), Error);
  EXPECT_THROW(matcher.fill_draft_masks(draft, {data, 3, 8, 10}), Error);
  EXPECT_THROW(matcher.fill_draft_masks(draft, {data, 3, 9, 8}), Error);
  EXPECT_TRUE(masks.is_untouched(0));
}

class Batches : public testing::Test {
 protected:
  std::string fill(const std::vector<Matcher*>& matchers, RowIndices rows = std::nullopt,
                   const Executor& executor = nullptr) {
    return failure_of([&] { fill_masks(matchers, masks.matrix(), rows, executor); });
  }

  Compiler compiler{make_vocabulary()};
  Matcher a{compiler.regex("a")};
  Matcher b{compiler.regex("b")};
  MaskRows masks{3, 10};
};

// Rows change hands, and so go from one constraint, compiler and list of stop tokens to another.
TEST(BatchStep, LeavesTheRowsThatSingleCallsWould) {
  const Vocabulary vocabulary = json_vocabulary();
  const std::array compilers = {Compiler(vocabulary),
                                Compiler(vocabulary, with_cache_bytes(100'000))};
  std::vector<Job> jobs = mixed_jobs();
  for (Job& job : tricky_jobs()) jobs.push_back(std::move(job));
  std::mt19937 random(5);
  const auto new_matcher = [&] {
    const Job& job = jobs[random() % jobs.size()];
    MatcherOptions options{{}, job.max_tokens};
    if (random() % 4 == 0) options.stop_token_ids = Tokens{kEos, '~'};
    return Matcher(job.compile(compilers.at(random() % 2)), options);
  };
  constexpr std::size_t kRequests = 4;
  constexpr std::size_t kRowsOfEach = 3;
  std::vector<Matcher> matchers;
  while (matchers.size() < kRequests) matchers.push_back(new_matcher());
  MaskRows masks(kRequests * kRowsOfEach, vocabulary.mask_words() + 1);
  Batch batch(masks.matrix());
  for (int step = 0; step < 600; ++step) {
    if (step % 7 == 0) std::ranges::shuffle(matchers, random);
    std::vector<Batch::Request> requests;
    std::array<Tokens, kRequests> tokens;
    std::array<Tokens, kRequests> drafts;
    std::vector<Tokens> rows;
    for (std::size_t i = 0; i < kRequests; ++i) {
      if (matchers[i].is_finished() || random() % 40 == 0) matchers[i] = new_matcher();
      Matcher twin = matchers[i].fork();
      for (std::size_t count = random() % 3; count > 0 && !twin.is_finished(); --count) {
        ASSERT_TRUE(twin.accept(tokens[i].emplace_back(pick(allowed(twin), random))));
      }
      rows.push_back(allowed(twin));
      for (std::size_t count = random() % kRowsOfEach; count > 0 && !twin.is_finished(); --count) {
        ASSERT_TRUE(twin.accept(drafts[i].emplace_back(pick(rows.back(), random))));
        rows.push_back(allowed(twin));
      }
      requests.push_back({&matchers[i], tokens[i], drafts[i]});
    }
    const Span<const Batch::Result> results = batch.step(requests);
    for (std::size_t i = 0; i < kRequests; ++i) {
      ASSERT_FALSE(results[i].error);
      ASSERT_EQ(results[i].accepted, tokens[i].size());
      ASSERT_EQ(results[i].valid, drafts[i].size());
    }
    for (std::size_t row = 0; row < rows.size(); ++row) {
      ASSERT_EQ(masks.row(row), rows[row]) << step;
    }
  }
}

TEST_F(Batches, ARequestFailsAloneAndDoesNotMove) {
  Batch batch(masks.matrix());
  Matcher stuck(compiler.regex("ab"), {.stop_token_ids = Tokens{'b'}});
  const Tokens tokens = {'a', 'x'};
  const std::vector<Batch::Request> requests = {{&stuck, tokens}, {&a, tokens}, {nullptr, tokens}};
  const Span<const Batch::Result> results = batch.step(requests);
  EXPECT_EQ(results[0].error.value().code(), ErrorCode::unsatisfiable);
  EXPECT_EQ(masks.row(0), Tokens{});
  EXPECT_EQ(allowed(stuck), Tokens{'a'});
  EXPECT_EQ(results[1].accepted, 1U);
  EXPECT_EQ(masks.row(1), Tokens{kEos});
  EXPECT_EQ(results[2].accepted, 2U);
  EXPECT_EQ(masks.row(2).size(), 320U);
}

TEST_F(Batches, AStepWithRowsThatClashChangesNothing) {
  Batch batch(masks.matrix());
  const Tokens tokens = {'a'};
  const std::vector<Batch::Request> requests = {{&a, tokens, tokens}, {.matcher = &b, .row = 1}};
  EXPECT_EQ(failure_of([&] { batch.step(requests); }),
            "invalid_argument: a row is in the batch twice");
  EXPECT_EQ(allowed(a), Tokens{'a'});
  EXPECT_TRUE(masks.is_untouched(0));
}

TEST_F(Batches, AStepWritesOnlyWhatDiffersUntilItIsToldToForget) {
  Batch batch(masks.matrix());
  const std::vector<Batch::Request> requests = {{&a}};
  batch.step(requests);
  masks.matrix().data[0] = 1;
  batch.step(requests);
  EXPECT_EQ(masks.row(0), (Tokens{0, 'a'}));
  batch.forget();
  batch.step(requests);
  EXPECT_EQ(masks.row(0), Tokens{'a'});
}

TEST_F(Batches, FillTheNamedRowsOnTheCallersThreads) {
  const Executor executor = [](std::size_t count, const Task& task) {
    std::vector<std::thread> threads;
    for (std::size_t i = 0; i < count; ++i) threads.emplace_back(task, i);
    for (std::thread& thread : threads) thread.join();
  };
  EXPECT_EQ(fill({&a, &b}, Indices{2, 0}, executor), "no error");
  EXPECT_EQ(masks.row(0), Tokens{'b'});
  EXPECT_TRUE(masks.is_untouched(1));
  EXPECT_EQ(masks.row(2), Tokens{'a'});
}

TEST_F(Batches, BadArgumentsWriteNothing) {
  EXPECT_EQ(fill({&a, &b, &a}), "invalid_argument: a matcher is in the batch twice");
  EXPECT_EQ(fill({&a, nullptr}), "invalid_argument: a matcher of the batch is missing");
  EXPECT_EQ(fill({&a, &b}, Indices{1, 1}), "invalid_argument: a row is in the batch twice");
  EXPECT_EQ(fill({&a, &b}, Indices{1}), "invalid_argument: 1 rows are named for 2 matchers");
  EXPECT_EQ(fill({&a}, Indices{3}), "invalid_argument: row 3 is outside the masks' 3 rows");
  EXPECT_EQ(fill({&a}, Indices{-1}), "invalid_argument: row -1 is outside the masks' 3 rows");
  const std::vector<Matcher*> both = {&a, &b};
  EXPECT_THROW(fill_masks(both, {masks.matrix().data, 1, 10, 11}), Error);
  EXPECT_THROW(fill_masks(both, {masks.matrix().data, 2, 10, 9}), Error);
  for (std::size_t row = 0; row < 3; ++row) EXPECT_TRUE(masks.is_untouched(row));
}

TEST_F(Batches, AFailedRowAllowsNothingAndTheRestAreFilled) {
  VocabularyOptions options;
  options.size = 1000;
  Matcher wide(Compiler(make_vocabulary({}, options)).regex("c"));
  EXPECT_EQ(fill({&a, &wide, &b}),
            "invalid_argument: matcher 1: the mask has 10 words and needs 32");
  EXPECT_EQ(masks.row(0), Tokens{'a'});
  EXPECT_EQ(masks.row(1), Tokens{});
  EXPECT_EQ(masks.row(2), Tokens{'b'});
}

TEST_F(Batches, ARowThatTheExecutorSkipsAllowsNothing) {
  const Executor careless = [](std::size_t count, const Task& task) {
    task(0);
    task(count);
  };
  EXPECT_EQ(fill({&a, &b}, std::nullopt, careless),
            "invalid_argument: the executor did not run task 1");
  EXPECT_EQ(masks.row(0), Tokens{'a'});
  EXPECT_EQ(masks.row(1), Tokens{});
  const Executor broken = [](std::size_t, const Task&) { throw std::range_error(""); };
  EXPECT_THROW(fill({&a}, Indices{2}, broken), std::range_error);
  EXPECT_EQ(masks.row(2), Tokens{});
}

}  // namespace
}  // namespace guideway::matcher_test
