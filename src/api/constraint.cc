#include "guideway/constraint.h"

#include <utility>

#include "api/arguments.h"
#include "api/constraint_impl.h"
#include "runtime/precompute.h"

namespace guideway {

Constraint::Constraint(std::shared_ptr<Impl> impl) : impl_(std::move(impl)) {}

const Vocabulary& Constraint::vocabulary() const { return impl()->compiler().vocabulary(); }

const std::vector<Unenforced>& Constraint::unenforced() const { return impl()->unenforced(); }

std::size_t Constraint::precompute(std::size_t limit) const { return precompute(limit, {}); }

std::size_t Constraint::precompute(std::size_t limit, const Cancellation& cancellation) const {
  const std::atomic<bool>* cancelled = cancellation.flag_.get();
  return runtime::precompute(*impl()->program(cancelled), limit, cancelled);
}

const std::shared_ptr<Constraint::Impl>& Constraint::impl() const {
  if (impl_ == nullptr) throw_invalid_argument("the constraint has been moved from");
  return impl_;
}

}  // namespace guideway
