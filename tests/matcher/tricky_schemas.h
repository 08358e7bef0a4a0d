#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "guideway/json_options.h"

namespace guideway::matcher_test {

// Schemas whose masks depend on the text so far, or on several readings of it.
inline constexpr auto kTrickySchemas = std::to_array<std::string_view>({
    R"({})",
    R"({"type":"object","propertyNames":{"pattern":"a.{9}$"},"additionalProperties":{"const":1}})",
    R"({"type":"object","additionalProperties":{"type":"integer"}})",
    R"({"type":"object","additionalProperties":{"enum":[1,2]},"minProperties":2,"maxProperties":3})",
    R"({"type":"object","additionalProperties":{"type":"object","additionalProperties":{"const":1}}})",
    R"({"type":"object","properties":{"a":{"type":"integer"},"b":{"type":"string"}}})",
    R"({"type":"object","properties":{"b":{"const":1},"a":false},"required":["b","ab"]})",
    R"({"type":"object","propertyNames":{"enum":["a","b","ab",""]},"additionalProperties":{"const":1}})",
    R"({"type":"object","propertyNames":{"pattern":"^[ab]{1,2}$"},"additionalProperties":{"const":1}})",
    R"({"type":"object","propertyNames":{"maxLength":1},"additionalProperties":{"const":1}})",
    R"({"type":"object","patternProperties":{"^a":{"const":1},"^[bc]$":{"const":2}},"additionalProperties":false})",
    R"({"type":"object","dependentRequired":{"a":["b"]},"additionalProperties":{"const":1}})",
    R"({"type":"array","uniqueItems":true,"items":{"enum":["a","b",1,2,true]}})",
    R"({"type":"array","uniqueItems":true,"items":{"type":"string"}})",
    R"({"type":"array","uniqueItems":true,"items":{"type":"string","pattern":"^[ab]$"}})",
    R"({"type":"array","uniqueItems":true,"items":{"type":"integer","minimum":1,"maximum":12}})",
    R"({"type":"array","uniqueItems":true,"items":{"type":"number"}})",
    R"({"type":"array","uniqueItems":true,"items":{"type":"object"}})",
    R"({"type":"array","uniqueItems":true})",
    R"({"type":"array","uniqueItems":true,"items":{"type":"array","maxItems":2,"items":{"type":"string","maxLength":0}}})",
    R"({"type":"array","uniqueItems":true,"items":{"type":"object","maxProperties":1,"additionalProperties":{"enum":[1,2]}}})",
    R"({"type":"array","contains":{"const":1},"maxContains":2,"items":{"enum":[1,2,"a"]}})",
    R"({"type":"object","oneOf":[{"required":["a"]},{"required":["b"]}],"additionalProperties":{"const":1}})",
    R"({"type":"array","items":{"oneOf":[{"type":"integer"},{"minimum":2},{"type":"string"}]}})",
    R"({"anyOf":[{"type":"object","additionalProperties":{"const":1}},{"type":"object","properties":{"a":{"$ref":"#"}}}]})",
});

// Each layout, and each way to treat keys. They are lenient, so that a schema which cannot be
// enforced in full still has masks to compare.
inline std::vector<JsonSchemaOptions> tricky_options() {
  std::vector<JsonSchemaOptions> all(5);
  for (JsonSchemaOptions& options : all) {
    options.lenient = true;
    options.close_objects = false;
  }
  all[0].max_whitespace = 2;
  all[1].whitespace = all[2].whitespace = Whitespace::compact;
  all[1].key_order = KeyOrder::declared;
  all[2].key_order = KeyOrder::any;
  all[3].whitespace = Whitespace::spaced;
  all[3].close_objects = true;
  all[4].whitespace = Whitespace::indented;
  return all;
}

}  // namespace guideway::matcher_test
