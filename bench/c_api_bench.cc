// Replays the same schemas and tokens through C++ and through C, and prints the mean times in
// microseconds as JSON. The phases are those of replay.cc.
//
//   c_api_bench TOKENIZER_JSON CASES_JSON
//
// The cases are [{"schema": "...", "texts": [[token, ...], ...]}, ...]. The comparison in
// bench/compare writes them, and replays them through Python too. Objects are left open, since the
// texts may have undeclared keys.

#include <algorithm>
#include <chrono>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "guideway/guideway.h"
#include "guideway/guideway_c.h"
#include "support/format.h"
#include "vocabulary/document.h"

namespace guideway {
namespace {

using Clock = std::chrono::steady_clock;
using Mask = Span<std::uint32_t>;

struct Case {
  std::string schema;
  std::vector<std::vector<TokenId>> texts;
};

std::vector<Case> read_cases(const char* path) {
  const vocabulary::Document file(path);
  const auto items = [&](const json::Value& list) {
    return file.expect(list, json::Kind::array).items();
  };
  std::vector<Case> cases;
  for (const json::Value& entry : items(file.root())) {
    Case& next = cases.emplace_back();
    next.schema = file.text(file.member(entry, "schema"));
    for (const json::Value& text : items(file.member(entry, "texts"))) {
      std::vector<TokenId>& tokens = next.texts.emplace_back();
      for (const json::Value& token : items(text)) tokens.push_back(file.token_id(token));
    }
  }
  return cases;
}

class ThroughCpp {
 public:
  explicit ThroughCpp(const char* tokenizer) : compiler_(Vocabulary::from_file(tokenizer)) {}

  Constraint compile(const std::string& schema) const {
    JsonSchemaOptions options;
    options.close_objects = false;
    return compiler_.json_schema(schema, options);
  }
  static Matcher start(const Constraint& constraint) { return Matcher(constraint); }
  static void fill(Matcher& matcher, Mask mask) { matcher.fill_mask(mask); }
  static bool accept(Matcher& matcher, TokenId token) { return matcher.accept(token); }

 private:
  Compiler compiler_;
};

void must(guideway_status status) {
  if (status != GUIDEWAY_OK) throw std::runtime_error(guideway_last_error()->description);
}

template <typename T>
using Handle = std::unique_ptr<T, void (*)(T*)>;

// Calls one of the C functions whose last argument is the new object.
template <typename T, typename Create, typename... Arguments>
Handle<T> make_handle(void (*release)(T*), Create create, Arguments... arguments) {
  T* object = nullptr;
  must(create(arguments..., &object));
  return {object, release};
}

class ThroughC {
 public:
  explicit ThroughC(const char* tokenizer)
      : compiler_(make_handle(
            guideway_compiler_free, guideway_compiler_new,
            make_handle(guideway_vocabulary_free, guideway_vocabulary_from_file, tokenizer, nullptr)
                .get(),
            nullptr)) {}

  Handle<guideway_constraint> compile(const std::string& schema) const {
    guideway_json_options options;
    must(guideway_json_options_init(&options, sizeof options));
    options.close_objects = false;
    return make_handle(guideway_constraint_free, guideway_compile_json_schema, compiler_.get(),
                       guideway_text{schema.data(), schema.size()}, &options);
  }
  static Handle<guideway_matcher> start(const Handle<guideway_constraint>& constraint) {
    return make_handle(guideway_matcher_free, guideway_matcher_new, constraint.get(), nullptr);
  }
  static void fill(const Handle<guideway_matcher>& matcher, Mask mask) {
    must(guideway_matcher_fill_mask(matcher.get(), mask.data(), mask.size()));
  }
  static bool accept(const Handle<guideway_matcher>& matcher, TokenId token) {
    bool accepted = false;
    must(guideway_matcher_accept(matcher.get(), token, &accepted));
    return accepted;
  }

 private:
  Handle<guideway_compiler> compiler_;
};

class Mean {
 public:
  void add_time_since(Clock::time_point start) {
    total_ += Clock::now() - start;
    ++count_;
  }
  double microseconds() const {
    return std::chrono::duration<double, std::micro>(total_).count() / std::max(count_, 1.0);
  }

 private:
  Clock::duration total_{};
  double count_ = 0;
};

template <typename Interface>
std::string replay(const char* tokenizer, const std::vector<Case>& cases, Mask mask) {
  const Interface interface(tokenizer);
  Mean ttfm;
  Mean cold;
  Mean warm;
  for (const Case& next : cases) {
    const Clock::time_point before_compile = Clock::now();
    const auto constraint = interface.compile(next.schema);
    auto first = Interface::start(constraint);
    Interface::fill(first, mask);
    ttfm.add_time_since(before_compile);
    for (Mean* steps : {&cold, &warm}) {
      for (const std::vector<TokenId>& tokens : next.texts) {
        auto matcher = Interface::start(constraint);
        for (const TokenId token : tokens) {
          const Clock::time_point start = Clock::now();
          Interface::fill(matcher, mask);
          if (!Interface::accept(matcher, token)) throw std::runtime_error("a token was refused");
          steps->add_time_since(start);
        }
      }
    }
  }
  return fmt::format(R"({{"ttfm": {:.3f}, "cold": {:.3f}, "warm": {:.3f}}})", ttfm.microseconds(),
                     cold.microseconds(), warm.microseconds());
}

void compare(const char* tokenizer, const char* cases_path) {
  const std::vector<Case> cases = read_cases(cases_path);
  // Both write to the same memory, since its alignment sways the time more than the interface does.
  std::vector<std::uint32_t> mask(Vocabulary::from_file(tokenizer).mask_words());
  // The first replay also pays for growing the heap.
  replay<ThroughCpp>(tokenizer, cases, mask);
  const std::string cpp = replay<ThroughCpp>(tokenizer, cases, mask);
  fmt::print("{{\"C++\": {}, \"C\": {}}}\n", cpp, replay<ThroughC>(tokenizer, cases, mask));
}

}  // namespace
}  // namespace guideway

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw std::runtime_error("usage: c_api_bench TOKENIZER_JSON CASES_JSON");
    guideway::compare(argv[1], argv[2]);
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
