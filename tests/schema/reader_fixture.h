#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "frontend/schema/reader/reader.h"
#include "guideway/error.h"
#include "support/predicate_evaluator.h"
#include "support/work.h"

namespace guideway::test {

// A schema that has been read, with the memory that its predicates need.
class ReadSchema {
 public:
  explicit ReadSchema(const json::Value& root, const JsonSchemaOptions& options = {}) {
    read(root, options);
  }
  explicit ReadSchema(std::string_view text, const JsonSchemaOptions& options = {}) {
    read(json::parse(text, arena_, limits_.nesting), options);
  }

  bool accepts(const json::Value& value) {
    return PredicateEvaluator(expressions_, numbers_).holds(predicate_, value);
  }
  bool accepts(std::string_view text) {
    return accepts(json::parse(text, arena_, limits_.nesting));
  }

  const schema::Predicate* predicate() const { return predicate_; }
  const std::vector<Unenforced>& unenforced() const { return unenforced_; }

 private:
  static Vocabulary unused_vocabulary() {
    VocabularyOptions options;
    options.eos_token_ids = {1};
    return Vocabulary::from_tokens(std::vector<std::string>{"a", "</s>"}, options);
  }

  void read(const json::Value& root, const JsonSchemaOptions& options) {
    grammar::Workspace workspace{arena_, expressions_, numbers_, terminals_, vocabulary_, limits_};
    WorkScope scope("compile_work", limits_.compile_work, limits_.nesting);
    schema::SetNotes sets;
    predicate_ = schema::read_schema(root, options, workspace, sets);
    unenforced_ = workspace.unenforced;
  }

  Limits limits_;
  regular::Store expressions_;
  number::Store numbers_;
  terminal::Store terminals_{expressions_, numbers_};
  Vocabulary vocabulary_ = unused_vocabulary();
  Arena arena_;
  const schema::Predicate* predicate_ = nullptr;
  std::vector<Unenforced> unenforced_;
};

}  // namespace guideway::test
