#include "frontend/lark/grammar_list.h"

#include <string>
#include <utility>

#include "support/text.h"

namespace guideway::lark {

GrammarList::GrammarList(std::string_view source, grammar::Workspace& workspace,
                         regex::Patterns& patterns, Arena& scratch)
    : workspace_(workspace), patterns_(patterns), scratch_(scratch) {
  const std::size_t start = source.find_first_not_of(" \t\r\n");
  if (start == std::string_view::npos || source[start] != '{') {
    first_ = &parse(*scratch.make<Source>(source), workspace, patterns, scratch);
    return;
  }
  // Schemas must lie in the workspace's arena.
  const json::Value& document = json::parse(source, workspace.arena, workspace.limits.nesting);
  const json::Value* list = document.find("grammars");
  if (list == nullptr || list->items().empty()) {
    throw Error(ErrorCode::syntax, "a Lark source in JSON needs a list \"grammars\"",
                locate(source, start));
  }
  if (const json::Value* most = document.find("max_tokens");
      most != nullptr && most->kind != json::Kind::null) {
    workspace.unenforced.push_back({"/max_tokens", "give max_tokens to the Matcher"});
  }
  for (const json::Value& member : list->items()) {
    try {
      const Syntax& syntax = read(member);
      if (first_ == nullptr) first_ = &syntax;
      const json::Value* name = member.find("name");
      if (name == nullptr || name->kind != json::Kind::string) continue;
      if (!names_.insert(name->text())) {
        throw Error(ErrorCode::syntax, "two grammars have the name " + quote(name->text()));
      }
      named_.push_back(&syntax);
    } catch (const Error& error) {
      Location location = error.location();
      location.pointer = json::pointer_to(document, member);
      throw Error(error.code(), error.message(), std::move(location));
    }
  }
}

const Syntax& GrammarList::read(const json::Value& member) {
  const json::Value* text = member.find("lark_grammar");
  if (text != nullptr && text->kind == json::Kind::string) {
    return parse(*scratch_.make<Source>(text->text()), workspace_, patterns_, scratch_);
  }
  const json::Value* schema = member.find("json_schema");
  if (schema == nullptr) {
    throw Error(ErrorCode::syntax,
                R"(a grammar needs a string "lark_grammar", or a "json_schema")");
  }
  Syntax& syntax = *scratch_.make<Syntax>(scratch_.make<Source>(""));
  syntax.names.insert("start");
  syntax.definitions.push_back(
      {.name = "start", .body = {.kind = Item::Kind::json, .schema = schema}});
  return syntax;
}

const Syntax* GrammarList::find(std::string_view name) const {
  const std::optional<std::uint32_t> number = names_.find(name);
  return number ? named_[*number] : nullptr;
}

}  // namespace guideway::lark
