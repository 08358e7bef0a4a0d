#include "frontend/ebnf/macros.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "frontend/compose/free_text.h"
#include "frontend/regex/regex.h"
#include "frontend/schema/schema.h"
#include "frontend/substring/substring.h"
#include "support/arena.h"
#include "support/work.h"

namespace guideway::ebnf {

using grammar::Node;

// The arguments of TagDispatch or TokenTagDispatch.
template <typename Trigger>
struct Macros::Dispatch {
  MeteredVector<std::pair<Trigger, Node*>> rules;
  MeteredVector<Trigger> excludes;
  bool loops = true;
};

Node* Macros::read(std::string_view name) {
  if (in_.peek() != '(') return nullptr;
  const auto is = [&](std::string_view macro) { return name == macro && !in_.defines(name); };
  if (is("Token") || is("ExcludeToken")) return read_tokens(name != "Token");
  if (is("Regex")) return read_regex();
  if (is("JsonSchema")) return read_json_schema();
  if (is("Substring")) return read_substring();
  if (is("TagDispatch")) return read_tag_dispatch();
  return is("TokenTagDispatch") ? read_token_dispatch() : nullptr;
}

template <typename ReadItem>
void Macros::read_list(ReadItem read_item) {
  in_.expect_word("(");
  while (in_.peek() != ')') {
    spend();
    read_item();
    in_.skip_space();
    if (!in_.take_word(",")) break;
  }
  in_.expect(")");
}

bool Macros::take_argument(std::string_view name) {
  if (!in_.take_word(name)) return false;
  in_.expect_word("=");
  return true;
}

bool Macros::read_boolean() {
  if (in_.take("true")) return true;
  if (!in_.take("false")) in_.fail_expecting("true or false");
  return false;
}

Node* Macros::read_tokens(bool negated) {
  MeteredVector<TokenId> tokens;
  const Vocabulary& vocabulary = workspace_.vocabulary;
  bool has_controls = false;
  read_list([&] {
    if (negated && take_argument("control_tokens")) {
      has_controls = read_boolean();
    } else {
      tokens.push_back(in_.read_token_id(vocabulary));
    }
  });
  Node* const plain = builder_.tokens(tokens, negated);
  if (!has_controls) return plain;
  tokens.insert(tokens.end(), vocabulary.eos_token_ids().begin(), vocabulary.eos_token_ids().end());
  std::ranges::sort(tokens);
  MeteredVector<TokenId> controls;
  for (const TokenId token : vocabulary.control_token_ids()) {
    if (!std::ranges::binary_search(tokens, token)) controls.push_back(token);
  }
  return builder_.choice(std::array{plain, builder_.tokens(controls, false)});
}

Node* Macros::read_regex() {
  std::size_t start = in_.offset();
  std::optional<std::string> pattern;
  std::string flags = "s";  // Until flags are given, a dot is any character.
  bool is_json_string = false;
  read_list([&] {
    if (take_argument("flags")) {
      flags = in_.read_literal();
    } else if (take_argument("json_string")) {
      is_json_string = read_boolean();
    } else if (!pattern) {
      start = in_.offset();
      pattern = in_.read_literal();
    } else {
      in_.fail_expecting("flags or json_string");
    }
  });
  if (!pattern) in_.fail(start, "Regex needs a pattern");
  regex::Flags options = in_.regex_flags(flags, start);
  options.only_line_feed = true;
  regular::Store& store = workspace_.expressions;
  const regular::Expr* language = nullptr;
  try {
    language = regex::full_match(store, *pattern, options);
  } catch (const Error& error) {
    in_.fail_in_regex(start, *pattern, error);
  }
  if (!is_json_string) return builder_.text(language);
  constexpr std::array<regular::CharRange, 3> kEscaped{{{0, 0x1F}, {'"', '"'}, {'\\', '\\'}}};
  return builder_.text(
      store.both(language, store.repeat(store.chars(kEscaped, true), 0, regular::kUnbounded)));
}

Node* Macros::read_json_schema() {
  in_.expect_word("(");
  const std::size_t start = in_.offset();
  const std::string_view text = workspace_.arena.copy_text(in_.read_literal());
  in_.skip_space();
  in_.expect(")");
  try {
    return builder_.embed(schema::compile(text, {}, workspace_));
  } catch (const Error& error) {
    // The literal's escapes shift the schema's own lines and columns.
    in_.fail_within(start, Error(error.code(), error.message(), {error.location().pointer}));
  }
}

Node* Macros::read_substring() {
  Arena texts;
  MeteredVector<std::string_view> chunks;
  read_list([&] { chunks.push_back(texts.copy_text(in_.read_literal())); });
  return builder_.text(substring::runs_of(workspace_.expressions, chunks));
}

template <typename Trigger, typename ReadTrigger>
Macros::Dispatch<Trigger> Macros::read_dispatch(ReadTrigger read_trigger) {
  Dispatch<Trigger> dispatch;
  read_list([&] {
    if (take_argument("loop_after_dispatch")) {
      dispatch.loops = read_boolean();
    } else if (take_argument("excludes")) {
      dispatch.excludes.clear();
      read_list([&] { dispatch.excludes.push_back(read_trigger()); });
    } else {
      if (!in_.take_word("("))
        in_.fail_expecting("(trigger, rule), loop_after_dispatch or excludes");
      Trigger trigger = read_trigger();
      in_.skip_space();
      in_.expect_word(",");
      const std::size_t start = in_.offset();
      const std::string_view name = in_.read_name();
      if (name.empty()) in_.fail_expecting("the name of a rule");
      dispatch.rules.emplace_back(std::move(trigger), rules_.use(name, start));
      in_.skip_space();
      in_.take_word(",");
      in_.expect(")");
    }
  });
  return dispatch;
}

Node* Macros::read_tag_dispatch() {
  const Dispatch<std::string> dispatch = read_dispatch<std::string>([&] {
    const std::size_t start = in_.offset();
    std::string text(in_.read_literal());
    if (text.empty()) in_.fail(start, "a tag or an excluded text cannot be empty");
    return text;
  });
  std::vector<std::string_view> markers(dispatch.excludes.begin(), dispatch.excludes.end());
  for (const auto& [tag, rule] : dispatch.rules) markers.emplace_back(tag);
  const composition::FreeTextLanguage free_text(workspace_.expressions, std::move(markers));

  // Tags that may follow the same texts share one terminal for those.
  FlatSet<const regular::Expr*> languages;
  std::vector<std::vector<Node*>> calls;
  for (const auto& call : dispatch.rules) {
    const std::string_view tag = call.first;
    spend(dispatch.excludes.size() * (1 + tag.size() / 16));
    const auto is_in_tag = [&](std::string_view text) {
      return tag.find(text) != std::string_view::npos;
    };
    if (std::ranges::any_of(dispatch.excludes, is_in_tag)) continue;
    const auto [number, is_new] = languages.number(free_text.before({&tag, 1}));
    if (is_new) calls.emplace_back();
    calls[number].push_back(builder_.sequence(builder_.marked_literal(tag), call.second));
  }
  std::vector<Node*> rounds;
  for (std::uint32_t i = 0; i < calls.size(); ++i) {
    rounds.push_back(
        builder_.sequence(builder_.free_text(languages[i]), builder_.choice(calls[i])));
  }
  Node* last_text = builder_.free_text(free_text.alone());
  if (rounds.empty()) return last_text;
  Node* round = builder_.choice(rounds);
  return dispatch.loops
             ? builder_.sequence(builder_.repeat(round, 0, regular::kUnbounded), last_text)
             : builder_.choice(std::array{round, last_text});
}

Node* Macros::read_token_dispatch() {
  const Dispatch<TokenId> dispatch =
      read_dispatch<TokenId>([&] { return in_.read_token_id(workspace_.vocabulary); });
  std::vector<TokenId> taken(dispatch.excludes.begin(), dispatch.excludes.end());
  std::vector<Node*> calls;
  for (const auto& [token, rule] : dispatch.rules) {
    taken.push_back(token);
    calls.push_back(builder_.sequence(builder_.tokens({&token, 1}), rule));
  }
  Node* free_token = builder_.tokens(taken, true);
  if (!dispatch.loops && !calls.empty()) {
    return builder_.sequence(builder_.repeat(free_token, 0, regular::kUnbounded),
                             builder_.repeat(builder_.choice(calls), 0, 1));
  }
  calls.push_back(free_token);
  return builder_.repeat(builder_.choice(calls), 0, regular::kUnbounded);
}

}  // namespace guideway::ebnf
