#include "guideway/constraint.h"

#include <utility>

#include "api/compiler_impl.h"

namespace guideway {

Constraint::Constraint(std::shared_ptr<Impl> impl) : impl_(std::move(impl)) {}

const Vocabulary& Constraint::vocabulary() const { return impl_->compiler().vocabulary(); }

const std::vector<Unenforced>& Constraint::unenforced() const { return impl_->unenforced(); }

}  // namespace guideway
