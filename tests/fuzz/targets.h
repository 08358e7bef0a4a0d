#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Each target takes any bytes, and reports what is wrong as a GoogleTest failure. It returns
// whether the library took the input. The same input always does the same.
namespace guideway::test {

bool fuzz_regex(std::string_view input);
bool fuzz_gbnf(std::string_view input);
bool fuzz_lark(std::string_view input);
bool fuzz_schema(std::string_view input);
bool fuzz_structural_tag(std::string_view input);
bool fuzz_tools(std::string_view input);
bool fuzz_tokenizer(std::string_view input);
bool fuzz_oracle(std::string_view input);

struct FuzzTarget {
  std::string_view name;
  bool (*run)(std::string_view input);
  bool reads_json;

  // The parts of seeds/<name>.txt, between lines of four dashes.
  std::vector<std::string> seeds() const;
};

inline constexpr std::array<FuzzTarget, 8> kFuzzTargets = {{
    {"regex", fuzz_regex, false},
    {"gbnf", fuzz_gbnf, false},
    {"lark", fuzz_lark, false},
    {"schema", fuzz_schema, true},
    {"structural_tag", fuzz_structural_tag, true},
    {"tools", fuzz_tools, true},
    {"tokenizer", fuzz_tokenizer, true},
    {"oracle", fuzz_oracle, false},
}};

}  // namespace guideway::test
