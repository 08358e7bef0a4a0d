#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "frontend/ebnf/source.h"
#include "grammar/builder.h"
#include "support/metered.h"

namespace guideway::ebnf {

// What XGrammar puts in brackets after the name of a rule.
struct RuleOptions {
  std::size_t offset = 0;  // Of the opening bracket.
  std::optional<std::uint32_t> max_tokens;
  std::optional<std::uint32_t> max_chars;
  bool is_lazy = false;
  bool has_temperature = false;
  std::string capture;
  // The rest are what it prints for Lark's `suffix` and `stop`. Rules go by their places, from 0.
  std::string stop_capture;
  std::uint32_t suffix_bytes = 0;
  std::uint32_t stop_bytes = 0;
  std::optional<std::uint32_t> body_rule;
  std::optional<std::uint32_t> marker_rule;

  bool captures() const { return !capture.empty() || !stop_capture.empty() || stop_bytes != 0; }
};

// From the opening bracket to the closing one.
RuleOptions read_rule_options(Source& in, std::string_view rule_name);

// Gives rules the meanings of their options. Those depend on the rules' languages, and so wait
// until the whole grammar has been read.
class RuleOptionTable {
 public:
  RuleOptionTable(const Source& in, grammar::Workspace& workspace, grammar::Builder& builder)
      : in_(in), workspace_(workspace), builder_(builder) {}

  // Notes each definition, in order. A later one of the same rule takes an earlier one's place.
  void add(std::string_view name, grammar::Node* rule, grammar::Node* body,
           std::optional<RuleOptions> options);

  // Defines each rule that has options anew. Every rule must have been defined.
  void apply();

 private:
  struct Entry {
    std::string_view name;
    grammar::Node* body;
    RuleOptions options;
    bool is_started = false;
  };

  void apply(grammar::Node* rule, Entry& entry);
  grammar::Node* limited(grammar::Node* rule, const Entry& entry, const grammar::Clip& clip);
  const regular::Expr* language(grammar::Node* rule);
  const regular::Expr* language_at(std::optional<std::uint32_t> place, const Entry& user);
  void note_unenforced(const Entry& entry, std::string_view option, std::string_view reason);

  const Source& in_;
  grammar::Workspace& workspace_;
  grammar::Builder& builder_;
  MeteredVector<grammar::Node*> rules_;  // In the order of their definitions.
  std::unordered_map<grammar::Node*, Entry> entries_;
};

}  // namespace guideway::ebnf
