#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "frontend/schema/reader/common_steps.h"
#include "frontend/schema/reader/keyword_context.h"

namespace guideway::schema::reader {

// Reads the keywords that hold no subschema: the specification's validation vocabulary, and
// `format`. Each read_...() checks the keywords' values and adds their predicates to the context.
class ValidationKeywords {
 public:
  explicit ValidationKeywords(KeywordContext& context)
      : context_(context),
        factory_(context.factory),
        expressions_(context.expressions),
        numbers_(context.numbers) {}

  // `type`, and the keywords about numbers and strings. Each group becomes one predicate.
  void read_scalars(const Keywords& keywords);
  // minProperties, maxProperties, minItems and maxItems.
  void read_sizes(const Keywords& keywords);
  // `enum` or `const`.
  void read_values(Keyword keyword, const json::Value& value);
  void read_required(const json::Value& value);
  void read_unique(const json::Value& value);

  // If the parts say only {"type": "integer"}, one predicate for all such subschemas, so that they
  // share their states as the other bare types do. Otherwise null.
  const Predicate* shared_conjunction(PredicateList parts);

  // Once every subschema is read: refuses the multipleOf values that cannot be combined with the
  // others for the same number, or in a lenient read leaves them out.
  void leave_out_excess_steps(const Predicate& root);

  // These read one value and add nothing. The applicators use them too.

  // A list of keys, in the arena.
  std::span<const std::string_view> names(Keyword keyword, const json::Value& value);
  // The strings in which a pattern matches. Null if a lenient read leaves the pattern out.
  const regular::Expr* pattern(std::string_view text, const json::Value& where);
  // A whole number that is not negative.
  std::uint64_t count(const Keywords& keywords, Keyword keyword, std::uint64_t if_absent);

 private:
  bool read_type(const json::Value& value);
  void read_number(const Keywords& keywords, bool integer);
  const number::Set* number_set(const Keywords& keywords, Keyword keyword);
  void read_string(const Keywords& keywords);
  const regular::Expr* format(const json::Value& value);
  void read_counts(const Keywords& keywords, Keyword min, Keyword max, Predicate::Kind kind);

  KeywordContext& context_;
  PredicateFactory& factory_;
  regular::Store& expressions_;
  number::Store& numbers_;
  std::vector<StepPredicate> steps_;
  std::uint64_t unique_count_ = 0;           // How many uniqueItems keywords have been numbered.
  const Predicate* integers_ = nullptr;      // If the value is a number, it is an integer.
  const Predicate* bare_integer_ = nullptr;  // The value is an integer.
};

}  // namespace guideway::schema::reader
