#include "frontend/lark/syntax.h"

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "frontend/lark/item_reader.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::lark {
namespace {

struct LibraryTerminal {
  std::string_view name;
  std::string_view pattern;
};

// Their \d is ASCII.
constexpr auto kCommon = std::to_array<LibraryTerminal>({
    {"DIGIT", R"(\d)"},
    {"HEXDIGIT", R"([0-9A-Fa-f])"},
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
    {"CNAME", R"([A-Za-z_][A-Za-z0-9_]*)"},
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

constexpr auto kUnicode = std::to_array<LibraryTerminal>({
    {"WS_INLINE", R"([ \t\xA0]+)"},
    {"WS", R"([ \t\xA0\f\r\n]+)"},
});

// Throws unless each name in the items of one definition is defined, and has the right arguments.
class NameChecker {
 public:
  NameChecker(const Syntax& syntax, const Definition& owner)
      : syntax_(syntax), in_(syntax.source->in), owner_(owner) {}

  void check(const Item& item) const {
    const Nested nested;
    spend(1 + owner_.parameters.size());
    if (item.kind == Item::Kind::conditional) require_parameter(item);
    if (item.kind == Item::Kind::rule || item.kind == Item::Kind::terminal) check_use(item);
    for (const Item& part : item.parts) check(part);
  }

 private:
  [[gnu::noinline]] void check_use(const Item& use) const {
    const Definition parameter;
    const bool is_parameter = std::ranges::count(owner_.parameters, use.text) != 0;
    const Definition* used = is_parameter ? &parameter : syntax_.find(use.text);
    if (used == nullptr) in_.fail_undefined(use.text, use.offset);
    if (used->parameters.size() != use.parts.size()) {
      in_.fail(use.offset, quote(use.text) + " takes " + std::to_string(used->parameters.size()) +
                               " arguments in braces, and has " + std::to_string(use.parts.size()));
    }
    if (used->is_parametric != (use.argument != nullptr)) {
      in_.fail(use.offset, quote(use.text) + (used->is_parametric ? " needs" : " takes no") +
                               " \"::\" and argument");
    }
    if (use.argument != nullptr && !use.argument->is_constant()) require_parameter(use);
  }

  [[gnu::noinline]] void require_parameter(const Item& item) const {
    if (owner_.is_parametric) return;
    in_.fail(item.offset, "only a rule whose name ends in \"::_\" has a parameter to use here");
  }

  const Syntax& syntax_;
  const frontend::Scanner& in_;
  const Definition& owner_;
};

// Reads the statements of one grammar, one to a line.
class Parser {
 public:
  Parser(Source& source, grammar::Workspace& workspace, regex::Patterns& patterns, Arena& scratch)
      : in_(source.in),
        workspace_(workspace),
        scratch_(scratch),
        items_(source, workspace, patterns, scratch,
               [&] {
                 return &scratch.make<Parser>(source, workspace, patterns, scratch)->parse(true);
               }),
        syntax_(*scratch.make<Syntax>(&source)) {}

  // A nested grammar ends before a closing brace.
  const Syntax& parse(bool is_nested) {
    const std::size_t start = in_.offset();
    const auto at_end = [&] { return in_.at_end() || (is_nested && in_.peek() == '}'); };
    for (items_.skip_blank_lines(); !at_end(); items_.skip_blank_lines()) {
      if (in_.peek() == '%') {
        read_directive();
      } else {
        define(read_definition());
      }
      if (!at_end() && in_.peek() != '\n' && in_.peek() != '\r') {
        in_.fail_expecting("the end of the line");
      }
    }
    check(start);
    return syntax_;
  }

 private:
  [[gnu::noinline]] void check(std::size_t start) const {
    for (const Definition& definition : syntax_.definitions) {
      const NameChecker checker(syntax_, definition);
      checker.check(definition.body);
      if (definition.options.marker != nullptr) checker.check(*definition.options.marker);
    }
    for (const Item& ignored : syntax_.ignored) NameChecker(syntax_, {}).check(ignored);
    const Definition* root = syntax_.find("start");
    if (root == nullptr) in_.fail(start, "the grammar has no rule \"start\" to start from");
    if (root->is_parametric || !root->parameters.empty()) {
      in_.fail(root->offset, "the rule \"start\" can have no parameters");
    }
  }

  void define(const Definition& definition) {
    spend(4);
    const auto [number, is_new] = syntax_.names.number(definition.name);
    if (!is_new) {
      in_.fail_redefined(definition.name, definition.offset, syntax_.definitions[number].offset);
    }
    syntax_.definitions.push_back(definition);
  }

  // The prefixes ? and ! only shape the parse tree.
  Definition read_definition() {
    spend(16);
    in_.take("!");
    in_.take("?");
    Definition definition{.name = {}, .offset = in_.offset()};
    definition.name = items_.read_name();
    read_head(definition);
    definition.body = items_.read_choice();
    return definition;
  }

  // All from the name to the colon.
  [[gnu::noinline]] void read_head(Definition& definition) {
    const std::size_t start = in_.offset();
    if (in_.take("::=")) {
      in_.fail(definition.offset, "a Lark rule is defined with \":\"; \"::=\" is GBNF");
    }
    definition.is_parametric = items_.take("::");
    if (definition.is_parametric) items_.expect("_");
    if (items_.take("{")) {
      std::vector<std::string_view> parameters;
      do parameters.push_back(items_.read_name());
      while (items_.take(","));
      items_.expect("}");
      definition.parameters = scratch_.copy(parameters);
    }
    if (in_.peek() == '[') read_options(definition);
    if (in_.offset() != start && frontend::is_capitalised(definition.name)) {
      in_.fail(start, "only a rule (in lower case) can have parameters or options");
    }
    if (items_.take(".")) {
      const bool is_negative = in_.take("-");
      definition.priority = std::int64_t{in_.read_number()} * (is_negative ? -1 : 1);
      items_.skip_space();
    }
    items_.expect(":");
  }

  void read_options(Definition& rule) {
    const std::size_t start = in_.offset();
    RuleOptions& options = rule.options;
    bool has_marker = false;
    items_.expect("[");
    while (in_.peek() != ']') {
      const std::size_t offset = in_.offset();
      const std::string_view option = items_.read_name();
      if (option == "lazy") {
        options.lazy = true;
      } else if (option == "capture") {
        options.capture = in_.peek() == '=' ? read_capture_name() : rule.name;
      } else if (option == "stop_capture") {
        options.stop_capture = read_capture_name();
      } else if (option == "stop" || option == "suffix") {
        if (std::exchange(has_marker, true))
          in_.fail(offset, "a rule has one stop or suffix at most");
        options.is_stop = option == "stop";
        options.marker = read_marker();
        options.lazy |= options.marker != nullptr || !options.is_stop;
      } else if (option == "max_tokens" || option == "max_chars") {
        items_.expect("=");
        (option == "max_tokens" ? options.max_tokens : options.max_chars) = in_.read_number();
      } else if (option == "temperature") {
        skip_temperature();
        options.has_temperature = true;
        syntax_.place(offset).note(workspace_, "a mask cannot set a temperature");
      } else {
        in_.refuse(offset, "the rule option " + quote(option));
      }
      items_.skip_space();
      if (!items_.take(",")) break;
    }
    items_.expect("]");
    if (!options.stop_capture.empty() && !has_marker) {
      in_.fail(start, "stop_capture needs a stop or a suffix");
    }
  }

  std::string_view read_capture_name() {
    items_.expect("=");
    return items_.read_string();
  }

  const Item* read_marker() {
    items_.expect("=");
    const std::optional<Item> value = items_.read_atom();
    if (!value) in_.fail_expecting("a string or a regex");
    const bool is_empty = value->kind == Item::Kind::string && value->text.empty();
    return is_empty ? nullptr : scratch_.make<Item>(*value);
  }

  void skip_temperature() {
    items_.expect("=");
    if (!frontend::is_digit(in_.peek())) in_.fail_expecting("a number");
    in_.advance(std::min(in_.rest().find_first_not_of("0123456789.eE+-"), in_.rest().size()));
  }

  void read_directive() {
    const std::size_t start = in_.offset();
    in_.expect("%");
    while (frontend::is_letter(in_.peek()) || in_.peek() == '_') in_.advance();
    const std::string_view directive = in_.since(start);
    items_.skip_space();
    if (directive == "%ignore") {
      syntax_.ignored.push_back(items_.read_choice());
    } else if (directive == "%import") {
      read_import();
    } else if (directive == "%llguidance" || directive == "%grammar_options") {
      read_settings();
    } else if (directive == "%declare") {
      read_declarations();
    } else if (directive == "%override" || directive == "%extend") {
      redefine(read_definition(), directive == "%extend");
    } else {
      in_.refuse(start, "the directive " + std::string(directive));
    }
  }

  // Only a post-lexer could make such a terminal, so no text matches it.
  void read_declarations() {
    do {
      const std::size_t start = in_.offset();
      define({items_.read_name(), start, items_.make(Item::Kind::choice, {}, start)});
    } while (items_.starts_name());
  }

  void redefine(const Definition& change, bool extends) {
    const std::optional<std::uint32_t> number = syntax_.names.find(change.name);
    if (!number) in_.fail(change.offset, quote(change.name) + " is not defined before this line");
    Definition& old = syntax_.definitions[*number];
    if (!extends) {
      old = change;
    } else if (std::ranges::equal(old.parameters, change.parameters) &&
               old.is_parametric == change.is_parametric) {
      old.body = items_.make(Item::Kind::choice, std::array{old.body, change.body}, old.offset);
    } else {
      in_.fail(change.offset, quote(change.name) + " was defined with other parameters");
    }
  }

  void read_import() {
    const std::size_t start = in_.offset();
    const std::string_view library = in_.peek() == '.' ? "" : items_.read_name();
    if (library != "common" && library != "unicode") {
      in_.refuse(start, R"(an import from anywhere but "common" and "unicode")");
    }
    if (items_.take(".")) return import_terminal(library);
    in_.expect("(");
    do {
      items_.skip_blank_lines();
      import_terminal(library);
      items_.skip_blank_lines();
    } while (in_.take(","));
    items_.expect(")");
  }

  void import_terminal(std::string_view library) {
    using Terminals = std::span<const LibraryTerminal>;
    const Terminals terminals = library == "common" ? Terminals(kCommon) : Terminals(kUnicode);
    const std::size_t start = in_.offset();
    std::string_view name = items_.read_name();
    const auto found = std::ranges::find(terminals, name, &LibraryTerminal::name);
    if (found == terminals.end())
      in_.fail(start, quote(library) + " has no terminal " + quote(name));
    if (items_.take("->")) name = items_.read_name();
    if (!frontend::is_capitalised(name)) in_.fail(start, "a terminal's name must be in capitals");
    // A terminal may be imported twice.
    spend(32);
    if (!imports_.emplace(name, found->pattern).second) return;
    define({name, start, items_.pattern(found->pattern, {.ascii = true}, start)});
  }

  void read_settings() {
    const std::size_t start = in_.offset();
    for (const json::Member& setting : items_.read_object(scratch_).members()) {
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
  Syntax& syntax_;
  std::set<std::pair<std::string_view, std::string_view>> imports_;
};

}  // namespace

const Syntax& parse(Source& source, grammar::Workspace& workspace, regex::Patterns& patterns,
                    Arena& scratch) {
  return Parser(source, workspace, patterns, scratch).parse(false);
}

}  // namespace guideway::lark
