#include "frontend/lark/json_items.h"

#include <algorithm>
#include <string>
#include <vector>

#include "frontend/regex/char_class.h"
#include "frontend/schema/schema.h"
#include "frontend/substring/substring.h"
#include "regular/quote_source.h"
#include "support/metered.h"

namespace guideway::lark {
namespace {

void append_chars(std::string_view text, MeteredVector<char32_t>& chars) {
  spend(1 + text.size() / 16);
  for (std::size_t offset = 0; offset < text.size();) {
    chars.push_back(read_utf8(text, offset).value_or(0));
  }
}

// llguidance's words: runs of white space, of word characters, and of all others.
MeteredVector<std::size_t> cuts_between_runs(std::span<const char32_t> chars) {
  static const regex::Ranges spaces =
      regex::unicode_property("White_Space").value_or(regex::Ranges());
  const auto kind_of = [](char32_t c) {
    const auto is_in = [c](const regex::Ranges& ranges) {
      const auto range = std::ranges::lower_bound(ranges, c, {}, &regular::CharRange::last);
      return range != ranges.end() && range->first <= c;
    };
    return std::pair(is_in(spaces), is_in(regex::unicode_word_chars()));
  };
  MeteredVector<std::size_t> cuts;
  spend(chars.size() / 4);
  for (std::size_t i = 1; i < chars.size(); ++i) {
    if (kind_of(chars[i]) != kind_of(chars[i - 1])) cuts.push_back(i);
  }
  return cuts;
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
  MeteredVector<char32_t> chars;
  MeteredVector<std::size_t> cuts;
  if (key == "substring_words") {
    append_chars(text_of(value), chars);
    cuts = cuts_between_runs(chars);
  } else if (key == "substring_chunks" && value.kind == json::Kind::array) {
    for (const json::Value& chunk : value.items()) {
      append_chars(text_of(chunk), chars);
      cuts.push_back(chars.size());
    }
  } else {
    fail();
  }
  if (chars.size() > regular::CutText::kLongest) {
    throw_limit_exceeded("source_bytes", regular::CutText::kLongest);
  }
  regular::CutText text({chars.data(), chars.size()});
  for (const std::size_t cut : cuts) text.cut(cut);
  return store.quotes(text);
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
    place.source->in.fail_within(place.offset, error);
  }
}

}  // namespace guideway::lark
