#include "frontend/lark/common.h"

#include <algorithm>
#include <array>

namespace guideway::lark {
namespace {

struct Terminal {
  std::string_view name;
  std::string_view pattern;
};

// Strings and block comments stop at their first closing mark by their shape, as lazy quantifiers
// do not change a language.
constexpr auto kTerminals = std::to_array<Terminal>({
    {"DIGIT", R"(\d)"},
    {"HEXDIGIT", R"([\dA-Fa-f])"},
    {"INT", R"(\d+)"},
    {"SIGNED_INT", R"([-+]?\d+)"},
    {"DECIMAL", R"(\d+\.\d*|\.\d+)"},
    {"_EXP", R"([eE][-+]?\d+)"},
    {"FLOAT", R"(\d+[eE][-+]?\d+|(\d+\.\d*|\.\d+)([eE][-+]?\d+)?)"},
    {"SIGNED_FLOAT", R"([-+]?(\d+[eE][-+]?\d+|(\d+\.\d*|\.\d+)([eE][-+]?\d+)?))"},
    {"NUMBER", R"((\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?)"},
    {"SIGNED_NUMBER", R"([-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?)"},
    {"ESCAPED_STRING", R"("([^"\\\n]|\\[^\n])*")"},
    {"LCASE_LETTER", "[a-z]"},
    {"UCASE_LETTER", "[A-Z]"},
    {"LETTER", "[A-Za-z]"},
    {"WORD", "[A-Za-z]+"},
    {"CNAME", R"([A-Za-z_]\w*)"},
    {"WS_INLINE", R"([ \t]+)"},
    {"WS", R"([ \t\f\r\n]+)"},
    {"CR", R"(\r)"},
    {"LF", R"(\n)"},
    {"NEWLINE", R"((\r?\n)+)"},
    {"SH_COMMENT", R"(#[^\n]*)"},
    {"CPP_COMMENT", R"(//[^\n]*)"},
    {"C_COMMENT", R"(/\*([^*]|\*+[^*/])*\*+/)"},
    {"SQL_COMMENT", R"(--[^\n]*)"},
});

}  // namespace

std::string_view common_terminal(std::string_view name) {
  const auto found = std::ranges::find(kTerminals, name, &Terminal::name);
  return found != kTerminals.end() ? found->pattern : "";
}

}  // namespace guideway::lark
