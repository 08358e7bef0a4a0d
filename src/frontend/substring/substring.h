#pragma once

// Quotes: the pieces of a source text. regular/store.h describes how they are matched.

#include <span>
#include <string_view>

#include "grammar/workspace.h"
#include "guideway/substring_options.h"
#include "regular/store.h"

namespace guideway::substring {

// The quotes of the source, "" among them. Throws an Error with its line and column unless the
// source is UTF-8.
const regular::Expr* language(regular::Store& store, std::string_view source, SubstringUnit unit);

// The runs of neighbouring chunks, "" among them. Each chunk must be UTF-8.
const regular::Expr* runs_of(regular::Store& store, std::span<const std::string_view> chunks);

// The frontend for a quote alone: one terminal.
grammar::RuleState* compile(std::string_view source, const SubstringOptions& options,
                            grammar::Workspace& workspace);

}  // namespace guideway::substring
