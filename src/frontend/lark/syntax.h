#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "frontend/scanner.h"
#include "grammar/workspace.h"
#include "support/arena.h"
#include "support/metered.h"

namespace guideway::lark {

// An expression as it is written.
struct Item {
  enum class Kind : std::uint8_t {
    string,
    pattern,  // A regex, a range, or a string with flags.
    terminal,
    rule,
    tokens,
    json,
    sequence,
    choice,
    repeat,
    both,
    complement,
    shortest,  // Those of its part's strings that have no shorter one as a prefix.
  };

  Kind kind = Kind::string;
  bool negated = false;  // Of tokens.
  std::size_t offset = 0;
  std::string_view text = {};  // A string's value, a name, or a schema.
  const regular::Expr* pattern = nullptr;
  std::span<const TokenId> tokens = {};
  std::span<const Item> parts = {};
  frontend::Counts counts = {};
};

struct Definition {
  std::string_view name;
  std::size_t offset;
  Item body;
};

struct Syntax {
  MeteredVector<Definition> rules;
  MeteredVector<Definition> terminals;  // Imported ones too.
  MeteredVector<Item> ignored;
  bool ignore_at_start = false;
  bool ignore_once = false;
};

// Reads a whole grammar. The result points into the source and into `scratch`.
Syntax parse(frontend::Scanner& scanner, grammar::Workspace& workspace, Arena& scratch);

}  // namespace guideway::lark
