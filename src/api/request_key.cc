#include "api/request_key.h"

#include "api/compiler_impl.h"

namespace guideway {

void RequestKey::add(const JsonSchemaOptions& options) {
  add(options.whitespace);
  add(options.max_whitespace);
  add(options.indent);
  add(options.key_order);
  add(options.assert_formats);
  add(options.close_objects);
  add(options.lenient);
  add(options.documents.size());
  for (const auto& [uri, document] : options.documents) {
    add(uri);
    add(document);
  }
}

void RequestKey::add(const Constraint& constraint) { add(constraint.impl()->serial()); }

}  // namespace guideway
