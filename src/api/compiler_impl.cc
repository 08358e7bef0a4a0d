#include "api/compiler_impl.h"

#include <utility>

namespace guideway {

void Compiler::Impl::check_source_size(std::size_t bytes) const {
  if (bytes > limits().source_bytes) throw_limit_exceeded("source_bytes", limits().source_bytes);
}

void Compiler::Impl::check_documents(const JsonSchemaOptions& options) const {
  for (const auto& [uri, document] : options.documents) check_source_size(document.size());
}

Constraint Compiler::Impl::cached(RequestKey key, const std::function<Constraint()>& make) const {
  const std::size_t source_bytes = key.weight();
  const auto metered = [&] {
    const WorkScope work = scope();
    Constraint constraint = make();
    constraint.impl()->set_source_bytes(source_bytes);
    return constraint;
  };
  return core_->recent().get(std::move(key).take(), metered, cancelled_.get());
}

Constraint Compiler::Impl::compile(runtime::Recipe recipe,
                                   std::optional<std::vector<Unenforced>> notes) const {
  return Constraint(std::make_shared<Constraint::Impl>(core_->shared_from_this(), std::move(recipe),
                                                       std::move(notes)));
}

}  // namespace guideway
