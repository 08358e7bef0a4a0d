#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/schema/normal/normal_form.h"

namespace guideway::style {

// What a schema allows at one place of a value. Where a style does not show a value's type, as in
// <parameter=zip>10115</parameter>, that settles how its text is read.
class Expected {
 public:
  // The JSON texts that some text could stand for, the likeliest first. There is at least one.
  using Readings = std::vector<std::string>;

  // With no shapes, anything is allowed.
  Expected(schema::NormalForm& normal, std::vector<schema::Shape*> shapes);

  // False only if no value of the kind is allowed.
  bool may_be(json::Kind kind) const;

  Expected member(std::string_view key) const;
  Expected item(std::size_t index) const;

  // Those of the readings that are allowed. If none is, the best of them.
  Readings allowed(Readings readings) const;

  // Whether what one member of an object may hold depends on the others.
  bool joins_members() const;

  // Leaves each member one reading, so that the object is allowed if it can be.
  struct Member {
    std::string key;
    Readings readings;
  };
  void settle(std::span<Member> members) const;

 private:
  const json::Value& parsed(std::string_view text) const;
  // The satisfiable ones among the shapes, once they are refined.
  std::vector<schema::Shape*> refined(std::span<schema::Shape* const> shapes,
                                      const schema::Predicate& predicate) const;
  std::vector<schema::Shape*> with(std::span<schema::Shape* const> shapes, std::string_view key,
                                   std::string_view reading) const;

  schema::NormalForm* normal_;
  std::vector<schema::Shape*> shapes_;
};

}  // namespace guideway::style
