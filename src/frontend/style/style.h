#pragma once

// A *style* is how a family of models writes a tool's arguments, where that is not as JSON: between
// tags, as Gemma's bare keys and delimited strings, or as Python's keyword arguments.
//
// A style is data: a ToolFormat's `parameter` and `values` (docs/formats.md). Style checks them,
// and three parts then follow it:
//
//   writable.h   narrows a schema to the values that the style can write
//   rules.h      makes the grammar of those values, over the same forms that JSON's states walk
//   reader.h     turns such text back into JSON as it arrives, with expected.h to settle its types
//
// Every text of the grammar is read back as a value that is valid under the schema.

#include <bitset>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/schema/predicate.h"
#include "frontend/style/template.h"
#include "regular/escaping.h"

namespace guideway::style {

using ValueTemplates = std::map<std::string, std::vector<std::string>>;

// One way to write a member of an object: a template with ${key}, ${value} and perhaps ${key}
// again.
class MemberForm {
 public:
  // `escaped` has the characters that keys write as XML entities.
  MemberForm(std::string_view source, std::string_view role, const composition::Markers& markers,
             std::string escaped);

  Segments head() const { return text_.before(1); }
  Segments before_key() const { return text_.between(0); }
  Segments after_key() const { return text_.between(1); }  // It starts with fixed text.
  Segments tail() const { return text_.between(2); }

  // Whether nothing comes before its key.
  bool is_bare() const { return before_key().empty(); }
  bool repeats_key() const { return repeats_key_; }

  // The size of the key that a text starts with, as it is written.
  std::size_t key_size(std::string_view text) const;
  // The offset of the key that a text ends with, as it is written.
  std::size_t start_of_last_key(std::string_view text) const;

  std::string write_key(std::string_view key) const;
  std::string read_key(std::string_view written) const;
  bool can_write(std::string_view key) const;

  // The keys that it can write though no schema names them. Each is written as it is.
  const regular::Expr* other_keys(regular::Store& store) const;
  bool has_other_keys() const;

  // Leaves out of other_keys() the key, if any, with which a member looks like an array's item.
  void tell_from(Segments item);

 private:
  Template text_;
  std::string escaped_;
  std::string stops_;            // No written key has one of these.
  std::bitset<256> needs_care_;  // The stops, the escaped, and what no key may start with.
  bool repeats_key_ = false;
  std::string reserved_key_;
};

// One way to write the values of some types.
struct ValueForm {
  std::string source;
  Template text;
  schema::Types types = 0;
  bool is_for_sets = false;  // It takes the place of the other forms for arrays with uniqueItems.

  Segments before() const { return text.between(0); }
  Placeholder body() const { return text.placeholder(0); }
  Segments after() const { return text.between(1); }
  bool writes(json::Kind kind) const { return (types & schema::type_bit(kind)) != 0; }

  // Whether a ${newline} lies just before or after the body. That is never part of a string.
  bool has_newline_before() const;
  bool has_newline_after() const;
  // The fixed text that ends a bare string, when `tail` follows the form. It may be empty.
  std::string closer(Segments tail) const;
};

// It is immutable. Its faults are invalid_argument.
struct Style {
  // No bare string holds one of `ends`, which are what may follow a value that stands alone.
  Style(std::string_view parameter_source, const ValueTemplates& sources,
        const composition::Markers& names, std::vector<std::string> ends = {});

  // Throws unless ParameterReader can tell the forms apart.
  void check_readable() const;

  bool has(Placeholder body) const;
  bool has_form_for_sets() const;
  // If this is false, the text is among bare_strings().
  bool may_clash(std::string_view text) const;

  // The strings that can be written as ${text}. It is every string if no form has that.
  const regular::Expr* bare_strings(regular::Store& store) const;

  MemberForm parameter;
  std::vector<MemberForm> members;  // For the objects inside the parameters.
  Template item;
  Template separator;
  std::vector<ValueForm> values;
  std::vector<std::string> closers;  // What may follow a bare string.
  std::vector<std::string> markers;  // What a bare string cannot hold.
};

// The escapes of a JSON string, which are also those of Python's between double quotes.
const std::vector<regular::Escape>& json_escapes();

}  // namespace guideway::style
