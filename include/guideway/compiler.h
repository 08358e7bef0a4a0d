#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "guideway/constraint.h"
#include "guideway/json_options.h"
#include "guideway/limits.h"
#include "guideway/vocabulary.h"

namespace guideway {

// Turns sources into Constraints. Keep one for each model: it owns the index that all of its
// constraints share. Copies share that index. Any number of threads may use one at once.
//
// Sources are UTF-8. Each call throws Error if its source is malformed, cannot be enforced, or
// allows no output. A request equal to a recent one returns the same Constraint.
class Compiler {
 public:
  explicit Compiler(Vocabulary vocabulary, const Limits& limits = {});
  // Moving copies, so that no Compiler is ever empty.
  Compiler(const Compiler&) = default;
  Compiler& operator=(const Compiler&) = default;

  // JSON text that is valid under the schema.
  Constraint json_schema(std::string_view schema, const JsonSchemaOptions& options = {}) const;

  // Any JSON value, or any object.
  Constraint json(const JsonOptions& options = {}) const;

  // Text that the pattern matches in full.
  Constraint regex(std::string_view pattern) const;

  // Text that the rule `root` of a GBNF grammar derives.
  Constraint ebnf(std::string_view grammar) const;

  // Text that the rule `start` of a Lark grammar derives.
  Constraint lark(std::string_view grammar) const;

  // Exactly one of the texts.
  Constraint choice(const std::vector<std::string>& texts) const;

  const Vocabulary& vocabulary() const;

  class Impl;

 private:
  std::shared_ptr<Impl> impl_;
};

}  // namespace guideway
