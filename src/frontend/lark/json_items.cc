#include "frontend/lark/json_items.h"

#include <string>
#include <utility>
#include <vector>

#include "frontend/regex/unicode.h"
#include "frontend/schema/schema.h"
#include "frontend/substring/substring.h"
#include "support/metered.h"

namespace guideway::lark {
namespace {

// llguidance's words: runs of white space, of word characters, and of all others.
MeteredVector<std::string_view> words_of(std::string_view text) {
  static const regex::Ranges spaces =
      regex::unicode_property("White_Space").value_or(regex::Ranges());
  MeteredVector<std::string_view> words;
  std::pair<bool, bool> last_kind;
  spend(text.size() / 4);
  for (std::size_t start = 0, end = 0; end < text.size();) {
    const std::size_t offset = end;
    const char32_t c = read_utf8(text, end).value_or(0);
    const std::pair kind(regex::is_among(spaces, c),
                         regex::is_among(regex::unicode_word_chars(), c));
    if (std::exchange(last_kind, kind) != kind || words.empty()) {
      start = offset;
      words.emplace_back();
    }
    words.back() = text.substr(start, end - start);
  }
  return words;
}

bool is_set(const json::Value* option, bool otherwise) {
  return option != nullptr && option->kind == json::Kind::boolean ? option->boolean : otherwise;
}

JsonSchemaOptions read_guidance(const json::Value& guidance, std::vector<Unenforced>& unenforced) {
  const auto text_of = [&](std::string_view key, std::string_view otherwise) {
    const json::Value* option = guidance.find(key);
    return option != nullptr ? option->text() : otherwise;
  };
  const std::string_view comma = text_of("item_separator", ",");
  const std::string_view colon = text_of("key_separator", ":");
  const bool is_spaced = comma == ", " && colon == ": ";
  const bool has_layout = is_spaced || (comma == "," && colon == ":");
  JsonSchemaOptions options;
  options.lenient = is_set(guidance.find("lenient"), false);
  if (is_spaced) {
    options.whitespace = Whitespace::spaced;
  } else if (!is_set(guidance.find("whitespace_flexible"), true)) {
    options.whitespace = Whitespace::compact;
  }
  for (const auto& [key, value] : guidance.members()) {
    // The last two only let llguidance do what Guideway always does.
    const bool is_obeyed = key == "lenient" || key == "whitespace_flexible" ||
                           (has_layout && (key == "item_separator" || key == "key_separator")) ||
                           key == "coerce_one_of" || key == "json_allow_general_unicode_escapes";
    if (is_obeyed || value.kind == json::Kind::null) continue;
    unenforced.push_back({"/x-guidance", "the option " + quote(key) + " has no effect"});
  }
  return options;
}

}  // namespace

const regular::Expr* substrings(const json::Value& item, Place place, regular::Store& store) {
  const auto fail = [&] {
    place.source->in.fail(place.offset,
                          "%regex takes one of \"substring_chars\" and \"substring_words\", with a "
                          "string, or \"substring_chunks\", with a list of strings");
  };
  const auto text_of = [&](const json::Value& value) {
    if (value.kind != json::Kind::string) fail();
    return value.text();
  };
  if (item.members().size() != 1) fail();
  const auto& [key, value] = item.members().front();
  if (key == "substring_chars") {
    return substring::language(store, text_of(value), SubstringUnit::character);
  }
  if (key == "substring_words") return substring::runs_of(store, words_of(text_of(value)));
  if (key != "substring_chunks" || value.kind != json::Kind::array) fail();
  MeteredVector<std::string_view> chunks;
  for (const json::Value& chunk : value.items()) chunks.push_back(text_of(chunk));
  return substring::runs_of(store, chunks);
}

grammar::RuleState* compile_schema(const json::Value& schema, Place place,
                                   grammar::Workspace& workspace) {
  const json::Value* guidance = schema.find("x-guidance");
  try {
    return schema::compile(
        schema,
        guidance != nullptr ? read_guidance(*guidance, workspace.unenforced) : JsonSchemaOptions{},
        workspace);
  } catch (const Error& error) {
    if (place.source->text.empty()) throw;  // It is a member of a list, with no Lark around it.
    place.source->in.fail_within(place.offset, error);
  }
}

}  // namespace guideway::lark
