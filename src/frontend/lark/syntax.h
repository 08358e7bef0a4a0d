#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "frontend/lark/parameter.h"
#include "frontend/lark/source.h"
#include "frontend/regex/pattern.h"
#include "frontend/scanner.h"
#include "grammar/workspace.h"
#include "json/value.h"
#include "support/arena.h"
#include "support/flat_set.h"
#include "support/metered.h"

namespace guideway::lark {

struct Syntax;

// An expression as it is written.
struct Item {
  enum class Kind : std::uint8_t {
    string,
    pattern,  // A regex, a range, a string with flags, or %regex.
    terminal,
    rule,  // Its parts are the arguments of a template.
    tokens,
    json,
    nested,   // %lark { }
    grammar,  // @name
    sequence,
    choice,
    repeat,
    both,
    complement,
    conditional,  // Its part, where `condition` holds.
  };

  Kind kind = Kind::string;
  bool negated = false;  // Of tokens.
  std::size_t offset = 0;
  std::string_view text = {};  // A string's value, or a name.
  std::span<const Item> parts = {};
  std::span<const TokenId> tokens = {};
  frontend::Counts counts = {};
  const Argument* argument = nullptr;  // Of the use of a parametric rule.
  const Condition* condition = nullptr;
  const regex::Pattern* pattern = nullptr;
  const json::Value* schema = nullptr;
  const Syntax* nested = nullptr;
};

// What a rule says in brackets after its name.
struct RuleOptions {
  bool operator==(const RuleOptions&) const = default;

  bool lazy = false;
  const Item* marker = nullptr;  // Of `stop` or `suffix`, unless that is "".
  bool is_stop = false;
  bool has_temperature = false;
  std::optional<std::uint32_t> max_tokens = {};
  std::optional<std::uint32_t> max_chars = {};
  std::string_view capture = {};
  std::string_view stop_capture = {};
};

struct Definition {
  std::string_view name;
  std::size_t offset = 0;
  Item body = {};
  std::span<const std::string_view> parameters = {};  // Of a template.
  bool is_parametric = false;
  std::int64_t priority = 0;
  RuleOptions options = {};
};

// One grammar. Those that are nested in it have names and ignored text of their own.
struct Syntax {
  // Null if nothing has that name.
  const Definition* find(std::string_view name) const {
    const std::optional<std::uint32_t> number = names.find(name);
    return number ? &definitions[*number] : nullptr;
  }
  Place place(std::size_t offset) const { return {source, offset}; }

  const Source* source = nullptr;
  FlatSet<std::string_view> names = {};
  MeteredVector<Definition> definitions = {};  // By the numbers of their names.
  MeteredVector<Item> ignored = {};
  bool ignore_at_start = false;
  bool ignore_once = false;
};

// Reads a whole grammar. It has a rule `start`, and each name is defined and is used with the
// arguments that it takes. The result points into the source and `scratch`, but its schemas,
// arguments and conditions lie in the workspace's arena.
const Syntax& parse(Source& source, grammar::Workspace& workspace, regex::Patterns& patterns,
                    Arena& scratch);

}  // namespace guideway::lark
