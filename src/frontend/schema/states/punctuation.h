#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "grammar/workspace.h"
#include "guideway/json_options.h"

namespace guideway::schema {

// The terminals between the values in a container, each with the whitespace around it.
class Punctuation {
 public:
  enum class Mark : std::uint8_t {
    open_array,
    open_object,
    first,        // Before the first member.
    separator,    // Between members.
    comma,        // The separator up to its comma, and
    after_comma,  // the rest of it.
    colon,
    close_array,
    close_object,
    close_empty_array,
    close_empty_object,
  };

  Punctuation(grammar::Workspace& workspace, const JsonLayout& layout)
      : workspace_(workspace), layout_(layout) {}

  // `depth` is that of the container.
  const terminal::DfaState* get(Mark mark, std::uint32_t depth);

  // The depth of a container's members. It stays zero unless the layout depends on it.
  std::uint32_t inside(std::uint32_t depth) const { return is_indented() ? depth + 1 : 0; }

  bool is_indented() const { return layout_.whitespace == Whitespace::indented; }
  bool demands_spaces() const { return is_indented() || layout_.whitespace == Whitespace::spaced; }

 private:
  const regular::Expr* language(Mark mark, std::uint32_t depth);
  const regular::Expr* gap(std::string_view fixed);
  const regular::Expr* line_break(std::uint32_t depth, std::string_view on_one_line);

  grammar::Workspace& workspace_;
  JsonLayout layout_;
  std::array<const terminal::DfaState*, static_cast<std::size_t>(Mark::close_empty_object) + 1>
      at_depth_zero_ = {};
};

}  // namespace guideway::schema
