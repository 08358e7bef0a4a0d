#include "frontend/ebnf/rule_options.h"

#include <algorithm>
#include <utility>

#include "frontend/rule_limits.h"
#include "support/format.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::ebnf {
namespace {

using grammar::Node;
using regular::Expr;

void read_option(Source& in, std::string_view rule_name, RuleOptions& options) {
  const std::size_t start = in.offset();
  const std::string_view name = in.read_name();
  if (name.empty()) in.fail_expecting("a rule option");
  in.skip_blanks();
  const auto value = [&]() -> Source& {
    in.expect_word("=");
    return in;
  };
  const auto capture_name = [&] {
    std::string text(value().read_literal());
    if (text.empty()) in.fail(start, "the name of a capture cannot be empty");
    return text;
  };
  if (name == "lazy") {
    options.is_lazy = true;
  } else if (name == "capture") {
    options.capture = in.peek() == '=' ? capture_name() : std::string(rule_name);
  } else if (name == "stop_capture") {
    options.stop_capture = capture_name();
  } else if (name == "max_tokens") {
    options.max_tokens = value().read_number();
  } else if (name == "max_chars") {
    options.max_chars = value().read_number();
  } else if (name == "capture_hidden_suffix_bytes") {
    options.suffix_bytes = value().read_number();
  } else if (name == "capture_hidden_stop_bytes") {
    options.stop_bytes = value().read_number();
  } else if (name == "capture_hidden_body_rule_id") {
    options.body_rule = value().read_number();
  } else if (name == "capture_hidden_marker_rule_id") {
    options.marker_rule = value().read_number();
  } else if (name == "temperature") {
    value().skip_real();
    options.has_temperature = true;
  } else {
    in.refuse(start, "the rule option " + quote(name));
  }
}

}  // namespace

RuleOptions read_rule_options(Source& in, std::string_view rule_name) {
  RuleOptions options;
  options.offset = in.offset();
  in.expect_word("[");
  do {
    spend();
    read_option(in, rule_name, options);
    in.skip_blanks();
  } while (in.take_word(","));
  in.expect_word("]");
  return options;
}

void RuleOptionTable::add(std::string_view name, Node* rule, Node* body,
                          std::optional<RuleOptions> options) {
  rules_.push_back(rule);
  if (options) {
    spend(16);
    entries_.insert_or_assign(rule, Entry{name, body, std::move(*options)});
  } else if (!entries_.empty()) {
    entries_.erase(rule);
  }
}

void RuleOptionTable::apply() {
  for (std::size_t i = 0; !entries_.empty() && i < rules_.size(); ++i) {
    const auto found = entries_.find(rules_[i]);
    if (found != entries_.end()) apply(found->first, found->second);
  }
}

void RuleOptionTable::apply(Node* rule, Entry& entry) {
  if (std::exchange(entry.is_started, true)) return;
  const Nested nested;
  const RuleOptions& options = entry.options;
  if (options.has_temperature) note_unenforced(entry, "temperature", "a mask cannot set it");
  const grammar::Clip clip{.name = options.capture,
                           .suffix_bytes = std::max(options.suffix_bytes, options.stop_bytes),
                           .suffix = language_at(options.marker_rule, entry),
                           .body = language_at(options.body_rule, entry),
                           .suffix_name = options.stop_capture,
                           .hides_suffix = options.stop_bytes != 0};
  const bool is_limited = options.is_lazy || options.max_tokens || options.max_chars;
  Node* body = is_limited ? limited(rule, entry, clip) : entry.body;
  builder_.define(rule, options.captures() ? builder_.capture(clip, body) : body);
}

// A limit ends the rule at the first place from there on where it can end.
Node* RuleOptionTable::limited(Node* rule, const Entry& entry, const grammar::Clip& clip) {
  constexpr std::string_view kIrregular =
      "it needs a rule of regular text, with no captures inside";
  const RuleOptions& options = entry.options;
  regular::Store& store = workspace_.expressions;
  const Expr* text = language(rule);
  if (text == nullptr) {
    if (options.is_lazy) {
      in_.refuse(options.offset, "a lazy rule that nests, reads tokens or has a capture inside");
    }
    if (options.max_chars) note_unenforced(entry, "max_chars", kIrregular);
    if (!options.max_tokens) return entry.body;
    if (Node* tokens = builder_.first_tokens(rule, *options.max_tokens)) return tokens;
    note_unenforced(entry, "max_tokens", kIrregular);
    return entry.body;
  }
  if (options.is_lazy) text = frontend::ending_at_first(store, text, text);
  const bool is_elastic = frontend::may_end_anywhere(store, text);
  const std::optional<std::uint32_t> max_chars = options.max_tokens == 0U ? 0 : options.max_chars;
  if (max_chars) text = frontend::within_chars(store, text, *max_chars, options.is_lazy, clip.body);
  if (options.max_tokens > 0U) {
    if (is_elastic && frontend::fits_one_token(store, text))
      return builder_.free_text(text, *options.max_tokens);
    note_unenforced(entry, "max_tokens",
                    "it needs a rule that can end after any character, and within one byte");
  }
  return builder_.text(text);
}

// Any rule that this one uses gets its options first. A terminal could not keep that rule's
// capture.
const Expr* RuleOptionTable::language(Node* rule) {
  return builder_.language(rule, [&](Node* used) {
    const auto found = entries_.find(used);
    if (found == entries_.end() || used == rule) return true;
    apply(used, found->second);
    return !found->second.options.captures();
  });
}

const Expr* RuleOptionTable::language_at(std::optional<std::uint32_t> place, const Entry& user) {
  if (!place) return nullptr;
  const Expr* text = *place < rules_.size() ? language(rules_[*place]) : nullptr;
  if (text == nullptr) {
    in_.fail(user.options.offset, fmt::format("no rule of regular text has the id {}", *place));
  }
  return text;
}

void RuleOptionTable::note_unenforced(const Entry& entry, std::string_view option,
                                      std::string_view reason) {
  workspace_.unenforced.push_back(
      {"", fmt::format("{} on the rule {}: {}", option, quote(entry.name), reason)});
}

}  // namespace guideway::ebnf
