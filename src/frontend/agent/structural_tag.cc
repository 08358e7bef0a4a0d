#include "frontend/agent/structural_tag.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "frontend/agent/sources.h"
#include "frontend/agent/tag_controls.h"
#include "frontend/agent/tag_styles.h"
#include "frontend/compose/markers.h"
#include "frontend/compose/prefix_set.h"
#include "frontend/ebnf/ebnf.h"
#include "frontend/lark/lark.h"
#include "frontend/regex/regex.h"
#include "support/sorted.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::agent {

using composition::choice;
using composition::free_text;
using composition::FreeText;
using composition::literal;
using composition::Markers;
using composition::Opening;
using composition::optional;
using composition::Part;
using composition::PrefixSet;
using composition::repeat;
using composition::separated;
using composition::sequence;
using composition::tokens;

namespace {

constexpr std::uint32_t kAny = regular::kUnbounded;
constexpr std::string_view kControlTokens = "control_tokens_in_text";

// What a format's free text must know of the formats around it, which own these lists.
struct Scope {
  std::span<const std::string> ends;    // Those of the innermost tag: free text holds none of them.
  std::span<const TokenId> end_tokens;  // Likewise for free tokens.
  // What comes right after the format starts with one of these. Empty if that is not known.
  std::span<const std::string> next_prefixes;
  // The innermost tag has no line break between two of its own tags. Its model then writes none
  // around values either, and its parser would take one for part of the value.
  bool is_compact = false;

  Scope before(std::span<const std::string> texts) const {
    return {ends, end_tokens, texts, is_compact};
  }
};

// The ways in which a tag may end.
struct Endings {
  Part part = {};
  std::vector<std::string> texts = {};
  std::vector<TokenId> ids = {};
  bool may_be_open = false;  // One of them has no text.

  Scope inside(const Scope& outer) const {
    if (texts.empty() && ids.empty()) return outer.before({});
    return {texts, ids, may_be_open ? std::span<const std::string>() : texts};
  }
};

// A tag whose `begin` is a token has that token at the start of its rest, and no text.
struct Tag {
  Field begin;
  Opening opening;
  std::vector<std::string> ends;
};

// All that decides how a json_schema format is written. The tags of a list share one Notation.
struct NotationKey {
  std::string style;
  bool is_compact;
  bool is_string;  // Such a schema has no parameters, whose parser would reserve anything.
  bool any_order;
  std::size_t max_whitespace;
  std::vector<std::string> excludes;
  std::vector<std::string> ends;

  bool operator<(const NotationKey& other) const {
    return std::tie(style, is_compact, is_string, any_order, max_whitespace, excludes, ends) <
           std::tie(other.style, other.is_compact, other.is_string, other.any_order,
                    other.max_whitespace, other.excludes, other.ends);
  }
};

class TagReader {
 public:
  TagReader(const JsonSchemaOptions& options, const Vocabulary& vocabulary)
      : options_(options), markers_(vocabulary) {}

  Part root(const Field& field) {
    if (const std::optional<Field> type = field.find("type");
        type && type->text() != "structural_tag") {
      type->fail(ErrorCode::syntax, R"(expected "structural_tag")");
    }
    read_control_tokens(field);
    if (field.find("structures")) return legacy(field);
    field.allow_only({"type", "format", kControlTokens});
    return format(field.at("format"), {});
  }

 private:
  using Type = std::pair<std::string_view, Part (TagReader::*)(const Field&, const Scope&)>;

  Part format(const Field& field, const Scope& scope) {
    static constexpr Type kTypes[] = {
        {"const_string", &TagReader::const_string},
        {"json_schema", &TagReader::json_schema},
        {"qwen_xml_parameter", &TagReader::json_schema},
        {"grammar", &TagReader::source},
        {"regex", &TagReader::source},
        {"any_text", &TagReader::any_text},
        {"sequence", &TagReader::in_order},
        {"or", &TagReader::one_of},
        {"optional", &TagReader::repeated},
        {"plus", &TagReader::repeated},
        {"star", &TagReader::repeated},
        {"repeat", &TagReader::repeated},
        {"tag", &TagReader::single_tag},
        {"triggered_tags", &TagReader::triggered_tags},
        {"tags_with_separator", &TagReader::tags_with_separator},
        {"dispatch", &TagReader::dispatch},
        {"token", &TagReader::single_token},
        {"exclude_token", &TagReader::exclude_token},
        {"any_tokens", &TagReader::any_tokens},
        {"token_triggered_tags", &TagReader::token_triggered_tags},
        {"token_dispatch", &TagReader::token_dispatch},
    };
    const Nested nested;
    const auto* known = std::ranges::find(kTypes, type_of(field), &Type::first);
    if (known == std::end(kTypes)) {
      field.at("type").fail(ErrorCode::unsupported,
                            "the format type " + quote(type_of(field)) + " is not supported");
    }
    return (this->*known->second)(field, scope);
  }

  // A format may go without its type if a member shows what it is.
  static std::string type_of(const Field& field) {
    static constexpr std::pair<std::string_view, const char*> kShownBy[] = {
        {"begin", "tag"},
        {"value", "const_string"},
        {"json_schema", "json_schema"},
        {"elements", "sequence"},
        {"triggers", "triggered_tags"},
        {"separator", "tags_with_separator"},
        {"pattern", "regex"},
        {"grammar", "grammar"}};
    if (const std::optional<Field> type = field.find("type")) return type->text();
    for (const auto& [member, type] : kShownBy) {
      if (field.find(member)) return type;
    }
    return field.at("type").text();
  }

  void read_control_tokens(const Field& root) {
    std::vector<TokenId> left_out;
    if (const auto given = root.find(kControlTokens); given && given->is(json::Kind::object)) {
      given->allow_only({"except"});
      for (const Field& item : given->list("except")) left_out.push_back(token_id(item));
    } else if (!root.flag(kControlTokens)) {
      return;
    }
    controls_.emplace(markers_, left_out);
  }

  Part const_string(const Field& field, const Scope& /*scope*/) {
    field.allow_only({"type", "value"});
    return markers_.marked(field.at("value").text());
  }

  Part json_schema(const Field& field, const Scope& scope) {
    field.allow_only(
        {"type", "json_schema", "style", "any_order", "max_whitespace_cnt", "excludes"});
    const std::optional<Field> style = field.find("style");
    const std::optional<Field> whitespace = field.find("max_whitespace_cnt");
    const Field schema = field.at("json_schema");
    const json::Value* type = schema.value().find("type");
    NotationKey key{style                             ? style->text()
                    : type_of(field) == "json_schema" ? "json"
                                                      : "qwen_xml",
                    scope.is_compact,
                    type != nullptr && type->text() == "string",
                    field.flag("any_order"),
                    whitespace ? whitespace->count() : options_.max_whitespace,
                    {},
                    {scope.ends.begin(), scope.ends.end()}};
    for (const Field& item : field.list("excludes")) key.excludes.push_back(item.nonempty_text());
    std::shared_ptr<const Notation>& notation = notations_[key];
    if (notation == nullptr) notation = notation_of(key, style.value_or(field));
    return schema_source(schema, notation);
  }

  std::shared_ptr<const Notation> notation_of(const NotationKey& key, const Field& style) const {
    Notation notation{.options = options_, .notes_sets = true, .excludes = key.excludes};
    if (key.any_order) notation.options.key_order = KeyOrder::any;
    notation.options.max_whitespace = key.max_whitespace;
    // A string that is written as JSON holds a text such as \n by having the character.
    for (const std::string& text : key.excludes) {
      Arena arena;
      const json::Value* meant = json::try_parse('"' + text + '"', arena);
      if (meant != nullptr && meant->text() != text) notation.excludes.emplace_back(meant->text());
    }
    if (key.style == "json") return std::make_shared<Notation>(std::move(notation));
    const std::optional<TagStyle> known = tag_style(key.style, key.is_compact);
    if (!known)
      style.fail(ErrorCode::unsupported, "the style " + quote(key.style) + " is not supported");
    if (!key.is_string)
      notation.excludes.insert(notation.excludes.end(), known->reserved.begin(),
                               known->reserved.end());
    const auto make = [&](const style::ValueTemplates& values, std::vector<std::string> ends) {
      return std::make_shared<style::Style>(known->parameter, values, markers_, std::move(ends));
    };
    if (!known->has_brackets) notation.parameters = make(known->values, known->reserved);
    notation.value = known->has_brackets ? make(known->values, {}) : make({}, key.ends);
    notation.may_start_with_space = true;
    return std::make_shared<Notation>(std::move(notation));
  }

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): it is in the table of types
  Part source(const Field& field, const Scope& /*scope*/) {
    if (type_of(field) == "regex") {
      field.allow_only({"type", "pattern"});
      return text_source(field.at("pattern"), regex::compile);
    }
    field.allow_only({"type", "grammar", "syntax"});
    const std::optional<Field> syntax = field.find("syntax");
    const std::string name = syntax ? syntax->text() : "ebnf";
    if (name != "ebnf" && name != "lark") {
      field.at("syntax").fail(ErrorCode::unsupported,
                              "the syntax " + quote(name) + " is not supported");
    }
    return text_source(field.at("grammar"), name == "lark" ? lark::compile : ebnf::compile);
  }

  Part any_text(const Field& field, const Scope& scope) {
    field.allow_only({"type", "excludes", "max_tokens", "max_chars"});
    FreeText text = text_in(field, scope);
    if (const std::uint32_t most = field.bound("max_tokens"); most != kAny) text.max_tokens = most;
    text.max_chars = field.bound("max_chars");
    return text_part(std::move(text));
  }

  Part in_order(const Field& field, const Scope& scope) {
    field.allow_only({"type", "elements"});
    const std::vector<Field> elements = field.at("elements").items();
    std::vector<Part> parts;
    for (std::size_t i = 0; i < elements.size(); ++i) {
      const bool is_last = i + 1 == elements.size();
      parts.push_back(
          format(elements[i], is_last ? scope : scope.before(prefixes_of(elements[i + 1]))));
    }
    return sequence(std::move(parts));
  }

  // The fixed text that a format plainly starts with.
  static std::vector<std::string> prefixes_of(const Field& field) {
    const std::string type = type_of(field);
    if (type != "const_string" && type != "tag") return {};
    const Field start = field.at(type == "tag" ? "begin" : "value");
    return start.is(json::Kind::string) ? std::vector{start.text()} : std::vector<std::string>();
  }

  Part one_of(const Field& field, const Scope& scope) {
    field.allow_only({"type", "elements"});
    std::vector<Part> options;
    for (const Field& element : field.nonempty_list("elements"))
      options.push_back(format(element, scope));
    return choice(std::move(options));
  }

  Part repeated(const Field& field, const Scope& scope) {
    const std::string type = type_of(field);
    std::uint32_t min = type == "plus" ? 1 : 0;
    std::uint32_t max = type == "optional" ? 1 : kAny;
    if (type == "repeat") {
      field.allow_only({"type", "content", "min", "max"});
      min = field.at("min").count();
      max = field.bound("max");
      if (min > max) field.fail(ErrorCode::syntax, "min is greater than max");
    } else {
      field.allow_only({"type", "content"});
    }
    return repeat(format(field.at("content"), max > 1 ? scope.before({}) : scope), min, max);
  }

  Part single_tag(const Field& field, const Scope& scope) {
    const Tag one = tag(field, scope);
    return any_tag({&one, 1});
  }

  Tag tag(const Field& field, const Scope& outer) {
    const Endings endings = endings_of(field);
    Scope inside = endings.inside(outer);
    const std::string_view begin = field.at("begin").value().text();
    inside.is_compact =
        begin.find("><") != std::string_view::npos && begin.find('\n') == std::string_view::npos;
    return opened(field, format(field.at("content"), inside), endings);
  }

  // This and the next two are kept out of line so that the recursion does not hold their large
  // frames.
  [[gnu::noinline]] Endings endings_of(const Field& field) const {
    field.allow_only({"type", "begin", "content", "end"});
    if (type_of(field) != "tag") field.at("type").fail(ErrorCode::syntax, R"(expected "tag")");
    const Field end = field.at("end");
    Endings endings;
    std::vector<Part> options;
    for (const Field& ending :
         end.is(json::Kind::array) ? field.nonempty_list("end") : std::vector{end}) {
      const bool is_token = ending.is(json::Kind::object);
      if (is_token) endings.ids.push_back(token_in(ending));
      const std::string text =
          is_token ? markers_.free_spelling(endings.ids.back()) : ending.text();
      options.push_back(is_token ? tokens({endings.ids.back()}) : markers_.marked(text));
      endings.may_be_open |= text.empty();
      if (!text.empty()) endings.texts.push_back(text);
    }
    endings.part = choice(std::move(options));
    return endings;
  }

  [[gnu::noinline]] Tag opened(const Field& field, const Part& content,
                               const Endings& endings) const {
    Part rest = sequence({content, endings.part});
    const Field begin = field.at("begin");
    if (!begin.is(json::Kind::object))
      return {begin, {begin.text(), std::move(rest)}, endings.texts};
    return {begin, {"", sequence({tokens({token_in(begin)}), std::move(rest)})}, endings.texts};
  }

  [[gnu::noinline]] Part any_tag(std::span<const Tag> tags) const {
    std::vector<Opening> openings;
    openings.reserve(tags.size());
    for (const Tag& item : tags) openings.push_back(item.opening);
    return markers_.any_of(openings);
  }

  std::vector<Tag> tags_of(const Field& field, const Scope& scope) {
    std::vector<Tag> tags;
    for (const Field& item : field.nonempty_list("tags")) tags.push_back(tag(item, scope));
    return tags;
  }

  Part triggered_tags(const Field& field, const Scope& scope) {
    field.allow_only({"type", "triggers", "tags", "excludes", "at_least_one", "stop_after_first"});
    return triggered(field, tags_of(field, scope), scope);
  }

  Part legacy(const Field& field) {
    field.allow_only({"type", "structures", "triggers", "at_least_one", kControlTokens});
    const auto notation = std::make_shared<const Notation>(Notation{options_});
    std::vector<Tag> tags;
    for (const Field& item : field.at("structures").items()) {
      item.allow_only({"begin", "schema", "end"});
      const std::string end = item.at("end").text();
      Part rest = sequence({schema_source(item.at("schema"), notation), markers_.marked(end)});
      tags.push_back({item.at("begin"), {item.at("begin").text(), std::move(rest)}, {end}});
    }
    return triggered(field, tags, {});
  }

  Part triggered(const Field& field, const std::vector<Tag>& tags, const Scope& scope) {
    std::vector<std::string> triggers;
    for (const Field& item : field.at("triggers").items()) triggers.push_back(item.nonempty_text());
    FreeText::Exit exit{any_tag(tags), {}, !field.flag("stop_after_first")};
    const PrefixSet starts({triggers.begin(), triggers.end()});
    for (const Tag& item : tags) {
      if (!starts.has_prefix_of(exit.prefixes.emplace_back(item.opening.text))) {
        item.begin.fail(ErrorCode::syntax, "the tag's begin starts with none of the triggers");
      }
    }
    const bool at_least_one = field.flag("at_least_one");
    if (at_least_one && !exit.again) return exit.part;
    FreeText text = text_in(field, scope);
    text.markers.insert(text.markers.end(), triggers.begin(), triggers.end());
    if (controls_) add_signs(triggers, tags, text.markers);
    if (!tags.empty()) text.exits.push_back(exit);
    Part rest = text_part(std::move(text));
    return at_least_one ? sequence({exit.part, std::move(rest)}) : rest;
  }

  // A control token that ends a trigger, and is no part of a tag's end, is the sign of a call
  // whatever comes before it.
  void add_signs(std::span<const std::string> triggers, std::span<const Tag> tags,
                 std::vector<std::string>& markers) const {
    std::set<std::string_view> signs;
    for (std::string_view rest : triggers) {
      std::string_view last;
      for (; !rest.empty(); rest.remove_prefix(last.size())) last = markers_.first_piece(rest).text;
      if (markers_.control_token(last)) signs.insert(last);
    }
    for (const Tag& item : tags) {
      for (const std::string& end : item.ends) {
        spend(signs.size());
        std::erase_if(signs, [&](auto sign) { return end.find(sign) != std::string::npos; });
      }
    }
    markers.insert(markers.end(), signs.begin(), signs.end());
  }

  Part tags_with_separator(const Field& field, const Scope& scope) {
    field.allow_only({"type", "tags", "separator", "at_least_one", "stop_after_first"});
    Part list =
        separated(any_tag(tags_of(field, scope)), markers_.marked(field.at("separator").text()),
                  field.flag("stop_after_first"));
    return field.flag("at_least_one") ? list : optional(std::move(list));
  }

  Part dispatch(const Field& field, const Scope& scope) {
    field.allow_only({"type", "rules", "loop", "excludes"});
    FreeText text = text_in(field, scope);
    std::vector<std::string> prefixes;
    std::vector<Opening> openings;
    for (const Field& rule : field.nonempty_list("rules")) {
      const std::vector<Field> pair = pair_in(rule);
      prefixes.push_back(pair[0].nonempty_text());
      openings.push_back({prefixes.back(), format(pair[1], scope.before({}))});
    }
    text.markers.insert(text.markers.end(), prefixes.begin(), prefixes.end());
    text.exits.push_back(
        {markers_.any_of(openings), std::move(prefixes), field.flag("loop", true)});
    return text_part(std::move(text));
  }

  Part single_token(const Field& field, const Scope& /*scope*/) {
    return tokens({token_in(field)});
  }

  Part exclude_token(const Field& field, const Scope& scope) {
    field.allow_only({"type", "exclude_tokens"});
    return other_token(field, scope, {});
  }

  Part any_tokens(const Field& field, const Scope& scope) {
    field.allow_only({"type", "exclude_tokens", "max_tokens"});
    return repeat(other_token(field, scope, {}), 0, field.bound("max_tokens"));
  }

  Part token_triggered_tags(const Field& field, const Scope& scope) {
    field.allow_only(
        {"type", "trigger_tokens", "tags", "exclude_tokens", "at_least_one", "stop_after_first"});
    std::vector<TokenId> triggers;
    for (const Field& item : field.nonempty_list("trigger_tokens"))
      triggers.push_back(token_id(item));
    const std::vector<Tag> tags = tags_of(field, scope);
    sort_distinct(triggers);
    for (const Tag& item : tags) {
      if (!item.begin.is(json::Kind::object) ||
          !std::ranges::binary_search(triggers, token_in(item.begin))) {
        item.begin.fail(ErrorCode::syntax, "the tag's begin is none of the trigger tokens");
      }
    }
    const Part one = any_tag(tags);
    const bool loops = !field.flag("stop_after_first");
    Part rest = among_tokens(one, other_token(field, scope, std::move(triggers)), loops);
    if (!field.flag("at_least_one")) return rest;
    return loops ? sequence({one, std::move(rest)}) : one;
  }

  Part token_dispatch(const Field& field, const Scope& scope) {
    field.allow_only({"type", "rules", "loop", "exclude_tokens"});
    std::vector<TokenId> triggers;
    std::vector<Part> options;
    for (const Field& rule : field.nonempty_list("rules")) {
      const std::vector<Field> pair = pair_in(rule);
      triggers.push_back(token_id(pair[0]));
      options.push_back(sequence({tokens({triggers.back()}), format(pair[1], scope.before({}))}));
    }
    return among_tokens(choice(std::move(options)), other_token(field, scope, std::move(triggers)),
                        field.flag("loop", true));
  }

  static Part among_tokens(Part tagged, Part other, bool loops) {
    if (loops) return repeat(choice({std::move(other), std::move(tagged)}), 0, kAny);
    return sequence({repeat(std::move(other), 0, kAny), optional(std::move(tagged))});
  }

  // A limit would start anew after a control token, so text with a limit holds none.
  Part text_part(FreeText text) {
    if (controls_ && !text.max_tokens && text.max_chars == kAny)
      text.exits.push_back(controls_->exit(text.markers));
    return free_text(std::move(text));
  }

  // Free text that may run to the end of the format.
  static FreeText text_in(const Field& field, const Scope& scope) {
    FreeText text{{scope.ends.begin(), scope.ends.end()},
                  {{literal(""), {scope.next_prefixes.begin(), scope.next_prefixes.end()}}}};
    for (const Field& item : field.list("excludes")) text.markers.push_back(item.nonempty_text());
    return text;
  }

  Part other_token(const Field& field, const Scope& scope, std::vector<TokenId> excluded) const {
    excluded.insert(excluded.end(), scope.end_tokens.begin(), scope.end_tokens.end());
    for (const Field& item : field.list("exclude_tokens")) excluded.push_back(token_id(item));
    const Part with_text = tokens(excluded, true);
    return controls_ ? choice({with_text, controls_->other_than(std::move(excluded))}) : with_text;
  }

  TokenId token_in(const Field& field) const {
    field.allow_only({"type", "token"});
    return token_id(field.at("token"));
  }

  TokenId token_id(const Field& field) const { return field.token(markers_.vocabulary()); }

  static std::vector<Field> pair_in(const Field& rule) {
    std::vector<Field> pair = rule.items();
    if (pair.size() != 2) rule.fail(ErrorCode::syntax, "expected a trigger and a format");
    return pair;
  }

  const JsonSchemaOptions& options_;
  Markers markers_;
  std::map<NotationKey, std::shared_ptr<const Notation>> notations_;
  std::optional<TagControls> controls_;  // Set if the tag asks for them.
};

}  // namespace

Part read_structural_tag(const Field& root, const JsonSchemaOptions& options,
                         const Vocabulary& vocabulary) {
  return TagReader(options, vocabulary).root(root);
}

}  // namespace guideway::agent
