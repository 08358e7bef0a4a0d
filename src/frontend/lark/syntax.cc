#include "frontend/lark/syntax.h"

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "frontend/lark/item_reader.h"
#include "json/value.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::lark {
namespace {

struct CommonTerminal {
  std::string_view name;
  std::string_view pattern;
};

// Strings and block comments stop at their first closing mark by their shape, as lazy quantifiers
// do not change a language.
constexpr auto kCommonTerminals = std::to_array<CommonTerminal>({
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

// The regex of a terminal of Lark's `common` library. Empty if there is none of that name.
std::string_view common_terminal(std::string_view name) {
  const auto found = std::ranges::find(kCommonTerminals, name, &CommonTerminal::name);
  return found != kCommonTerminals.end() ? found->pattern : "";
}

// Reads the statements of a grammar, one to a line.
class Parser {
 public:
  Parser(frontend::Scanner& scanner, grammar::Workspace& workspace, Arena& scratch)
      : in_(scanner), workspace_(workspace), scratch_(scratch), items_(in_, workspace, scratch) {}

  Syntax parse() {
    for (items_.skip_blank_lines(); !in_.at_end(); items_.skip_blank_lines()) {
      if (in_.peek() == '%') {
        read_directive();
      } else {
        read_definition();
      }
      if (!in_.at_end() && in_.peek() != '\n' && in_.peek() != '\r') {
        in_.fail_expecting("the end of the line");
      }
    }
    return std::move(syntax_);
  }

 private:
  // The prefixes ? and !, and priorities, only shape or choose the parse tree.
  void read_definition() {
    spend(16);
    in_.take("!");
    in_.take("?");
    const std::size_t start = in_.offset();
    const std::string_view name = items_.read_name();
    if (items_.take(".")) {
      in_.take("-");
      in_.read_number();
      items_.skip_space();
    }
    const std::optional<Item> suffix = in_.peek() == '[' ? read_options() : std::nullopt;
    if (in_.take("::=")) in_.fail(start, "a Lark rule is defined with \":\"; \"::=\" is GBNF");
    items_.expect(":");
    Item body = items_.read_choice();
    if (suffix) {
      const Item whole = items_.make(Item::Kind::sequence, std::array{body, *suffix}, start);
      body = items_.make(Item::Kind::shortest, {&whole, 1}, start);
    }
    (frontend::is_capitalised(name) ? syntax_.terminals : syntax_.rules)
        .push_back({name, start, body});
  }

  // What follows the body of a lazy rule, or nothing if the rule is not lazy. Captures leave the
  // language as it is.
  std::optional<Item> read_options() {
    std::optional<Item> suffix;
    items_.expect("[");
    do {
      const std::size_t start = in_.offset();
      const std::string_view option = items_.read_name();
      if (option == "lazy") {
        suffix = suffix.value_or(Item{});
      } else if (option == "suffix") {
        items_.expect("=");
        suffix = read_value();
      } else if (option == "capture" || option == "stop_capture") {
        if (items_.take("=")) read_value();
      } else {
        in_.refuse(start, "the rule option " + quote(option));
      }
    } while (items_.take(","));
    items_.expect("]");
    return suffix;
  }

  Item read_value() {
    const std::optional<Item> value = items_.read_atom();
    if (!value) in_.fail_expecting("a string or a regex");
    return *value;
  }

  void read_directive() {
    const std::size_t start = in_.offset();
    in_.expect("%");
    while (frontend::is_letter(in_.peek())) in_.advance();
    const std::string_view directive = in_.since(start);
    items_.skip_space();
    if (directive == "%ignore") {
      syntax_.ignored.push_back(items_.read_choice());
    } else if (directive == "%import") {
      read_import();
    } else if (directive == "%llguidance") {
      read_settings();
    } else {
      in_.refuse(start, "the directive " + std::string(directive));
    }
  }

  void read_import() {
    const std::size_t start = in_.offset();
    if (in_.peek() == '.' || items_.read_name() != "common") {
      in_.refuse(start, "an import from anywhere but \"common\"");
    }
    if (items_.take(".")) return import_terminal();
    in_.expect("(");
    do {
      items_.skip_blank_lines();
      import_terminal();
      items_.skip_blank_lines();
    } while (in_.take(","));
    items_.expect(")");
  }

  void import_terminal() {
    const std::size_t start = in_.offset();
    std::string_view name = items_.read_name();
    const std::string_view regex = common_terminal(name);
    if (regex.empty()) in_.fail(start, "\"common\" has no terminal " + quote(name));
    if (items_.take("->")) name = items_.read_name();
    if (!frontend::is_capitalised(name)) in_.fail(start, "a terminal's name must be in capitals");
    // A terminal may be imported twice.
    spend(32);
    if (!imports_.emplace(name, regex).second) return;
    syntax_.terminals.push_back({name, start, items_.pattern(regex, "", start)});
  }

  void read_settings() {
    const std::size_t start = in_.offset();
    const std::string_view text = items_.read_braces();
    std::span<const json::Member> settings;
    try {
      settings = json::parse(text, scratch_, workspace_.limits.nesting).members();
    } catch (const Error& error) {
      in_.fail_within(start, error);
    }
    for (const json::Member& setting : settings) {
      if (setting.value.kind != json::Kind::boolean) {
        in_.fail(start, "the option " + quote(setting.key) + " must be true or false");
      }
      const bool on = setting.value.boolean;
      if (setting.key == "allow_initial_skip") {
        syntax_.ignore_at_start = on;
      } else if (setting.key == "ignore_once") {
        syntax_.ignore_once = on;
      } else if (setting.key != "no_forcing" && (setting.key != "allow_invalid_utf8" || on)) {
        in_.refuse(start, "the option " + quote(setting.key));
      }
    }
  }

  frontend::Scanner& in_;
  grammar::Workspace& workspace_;
  Arena& scratch_;
  ItemReader items_;
  Syntax syntax_;
  std::set<std::pair<std::string_view, std::string_view>> imports_;
};

}  // namespace

Syntax parse(frontend::Scanner& scanner, grammar::Workspace& workspace, Arena& scratch) {
  return Parser(scanner, workspace, scratch).parse();
}

}  // namespace guideway::lark
