// What the index costs the first time it meets a state, and what a hit costs.
//
//   index_bench <tokenizer.json> [Google Benchmark's options]

#include <benchmark/benchmark.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "frontend/regex/regex.h"
#include "frontend/schema/formats.h"
#include "index/index.h"
#include "support/format.h"
#include "tokenizer_main.h"

namespace guideway {
namespace {

using index::VocabularyTables;
using terminal::Encoding;

struct Case {
  const char* name;
  const char* pattern;  // Null for the format of that name.
  Encoding encoding = Encoding::json_canonical;
};

constexpr Case kCases[] = {
    {"free_string", "", Encoding::json_any_escape},
    {"max_length_20", "^[^]{0,20}$", Encoding::json_any_escape},
    {"max_length_255", "^[^]{0,255}$", Encoding::json_any_escape},
    {"slug", "^[a-z0-9_-]+$"},
    {"word_up_to_500", R"(^\w{1,500}$)"},
    {"five_digits", R"(^\d{5}$)"},
    {"unanchored_literal", "https://"},
    {"unanchored_date", R"(\d{4}-\d{2}-\d{2})"},
    {"letters", R"(^\p{L}+$)"},
    {"email", nullptr},
    {"uri", nullptr},
    {"hostname", nullptr},
    {"identifier", R"(^[a-zA-Z_]\w*$)", Encoding::utf8},
};

// An index that has met nothing, and a terminal of which only the first state has been built.
struct ColdIndex {
  ColdIndex(const std::shared_ptr<const VocabularyTables>& tables, const Case& test)
      : index(tables, terminals) {
    const regular::Expr* language = test.pattern != nullptr
                                        ? regex::search(expressions, test.pattern)
                                        : schema::format_language(expressions, test.name);
    state = terminals.after(terminals.text(language, test.encoding),
                            test.encoding == Encoding::utf8 ? "" : "\"");
  }

  index::TrieCursor scan_and_exit() { return index.exit(index.scan(index.root(), state)); }

  regular::Store expressions;
  number::Store numbers;
  terminal::Store terminals{expressions, numbers};
  index::Index index;
  const terminal::DfaState* state;
};

void first_scan(benchmark::State& run, const std::shared_ptr<const VocabularyTables>& tables,
                Case test) {
  std::optional<ColdIndex> cold;
  for ([[maybe_unused]] auto iteration : run) {
    run.PauseTiming();
    cold.emplace(tables, test);
    run.ResumeTiming();
    benchmark::DoNotOptimize(cold->scan_and_exit());
  }
}

void hit(benchmark::State& run, const std::shared_ptr<const VocabularyTables>& tables,
         bool at_root) {
  ColdIndex cold(tables, kCases[0]);
  const index::TrieCursor cursor = at_root ? cold.index.root() : cold.scan_and_exit();
  for ([[maybe_unused]] auto iteration : run) {
    benchmark::DoNotOptimize(cold.index.scan(cursor, cold.state).bitmap());
  }
}

void build_tables(benchmark::State& run, const Vocabulary& vocabulary) {
  for ([[maybe_unused]] auto iteration : run) {
    benchmark::DoNotOptimize(VocabularyTables(vocabulary).mask_words());
  }
}

void register_all(const char* tokenizer) {
  VocabularyOptions options;
  options.eos_token_ids.emplace();
  const Vocabulary vocabulary = Vocabulary::from_file(tokenizer, options);
  const auto tables = std::make_shared<const VocabularyTables>(vocabulary);
  benchmark::RegisterBenchmark("build_tables", build_tables, vocabulary)
      ->Unit(benchmark::kMillisecond);
  for (const Case& test : kCases) {
    const std::string name = fmt::format("first_scan/{}", test.name);
    benchmark::RegisterBenchmark(name.c_str(), first_scan, tables, test)
        ->Iterations(200)
        ->Unit(benchmark::kMicrosecond);
  }
  benchmark::RegisterBenchmark("hit/root", hit, tables, true);
  benchmark::RegisterBenchmark("hit/exit", hit, tables, false);
}

}  // namespace
}  // namespace guideway

int main(int argc, char** argv) {
  return guideway::tokenizer_main(argc, argv, guideway::register_all);
}
