#include "frontend/substring/substring.h"

#include "frontend/substring/words.h"
#include "regular/quote_source.h"
#include "support/metered.h"
#include "support/text.h"
#include "support/work.h"

namespace guideway::substring {

const regular::Expr* language(regular::Store& store, std::string_view source, SubstringUnit unit) {
  if (source.size() > regular::CutText::kLongest) {
    throw_limit_exceeded("source_bytes", regular::CutText::kLongest);
  }
  require_utf8(source);
  spend(source.size() / 16);
  MeteredVector<char32_t> chars;
  chars.reserve(source.size());
  for (std::size_t offset = 0; offset < source.size();) {
    chars.push_back(read_utf8(source, offset).value_or(0));
  }
  regular::CutText text({chars.data(), chars.size()});
  if (unit == SubstringUnit::word) {
    cut_between_words(text);
  } else {
    for (std::size_t i = 0; i < chars.size(); ++i) text.cut(i);
    text.cuts_follow_text = true;
  }
  return store.quotes(text);
}

const regular::Expr* runs_of(regular::Store& store, std::span<const std::string_view> chunks) {
  MeteredVector<char32_t> chars;
  MeteredVector<std::size_t> cuts;
  for (const std::string_view chunk : chunks) {
    spend(1 + chunk.size() / 16);
    for (std::size_t i = 0; i < chunk.size();) chars.push_back(read_utf8(chunk, i).value_or(0));
    cuts.push_back(chars.size());
  }
  if (chars.size() > regular::CutText::kLongest) {
    throw_limit_exceeded("source_bytes", regular::CutText::kLongest);
  }
  regular::CutText text({chars.data(), chars.size()});
  for (const std::size_t cut : cuts) text.cut(cut);
  return store.quotes(text);
}

grammar::RuleState* compile(std::string_view source, const SubstringOptions& options,
                            grammar::Workspace& workspace) {
  const terminal::DfaState* text = workspace.terminals.text(
      language(workspace.expressions, source, options.unit), terminal::Encoding::utf8);
  return workspace.state({grammar::Edge::read(text, workspace.final_state())});
}

}  // namespace guideway::substring
