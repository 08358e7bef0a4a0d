#pragma once

#include <span>
#include <string>

#include "frontend/schema/schema.h"
#include "frontend/style/style.h"

namespace guideway::style {

// The root's values that a style can write: as its parameters, or else as one value.
//
// A key or a string that the schema asks for and the style cannot write is a fault, and so is a set
// whose items the style cannot keep distinct. A fault throws unsupported with its pointer, or is
// added to the workspace's notes if the flag for its kind is set.
struct Leniency {
  bool text = false;
  bool sets = false;
};
schema::Shape* writable(const schema::Root& root, const schema::Predicate& predicate,
                        const Style& style, bool as_parameters, Leniency leniency);

// The root's values in which no key and no string holds one of the texts, which are not empty.
schema::Shape* without_texts(const schema::Root& root, std::span<const std::string> texts);

}  // namespace guideway::style
