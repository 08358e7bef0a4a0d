#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace guideway::schema::reader {

// The JSON text of a schema for a type as other languages write it, in any case: "int32",
// "VARCHAR(20)", "Optional[List[str]]". Nothing if a name in it is unknown or has several meanings.
// The schema means the same in every draft.
std::optional<std::string> schema_of_type(std::string_view type);

}  // namespace guideway::schema::reader
