#include "api/constraint_impl.h"

#include <utility>

#include "support/serial.h"

namespace guideway {
namespace {

bool is_current(const std::shared_ptr<runtime::Program>& program) {
  return program != nullptr && !program->cache().is_retired();
}

}  // namespace

WorkScope compile_scope(const Limits& limits, const std::atomic<bool>* cancelled) {
  check_cancellation(cancelled);
  return {"compile_work", limits.compile_work, limits.nesting, limits.constraint_bytes, cancelled};
}

Constraint::Impl::Impl(std::shared_ptr<CompilerCore> compiler, runtime::Recipe recipe,
                       std::optional<std::vector<Unenforced>> notes)
    : compiler_(std::move(compiler)),
      recipe_(std::move(recipe)),
      serial_(next_serial()),
      lease_(compiler_->leases()) {
  if (notes) {
    unenforced_ = std::move(*notes);
    return;
  }
  const runtime::Lease::Use use(lease_);
  use.programs().current = build(compiler_->cache());
  unenforced_ = use.programs().current->unenforced();
}

std::shared_ptr<runtime::Program> Constraint::Impl::program(const std::atomic<bool>* cancelled) {
  std::shared_ptr<runtime::Cache> cache = compiler_->cache();
  const std::lock_guard lock(mutex_);
  const runtime::Lease::Use use(lease_);
  std::shared_ptr<runtime::Program>& program = use.programs().current;
  if (is_current(program)) return program;
  program.reset();
  const Limits& limits = compiler_->limits();
  WorkScope scope = compile_scope(limits, cancelled);
  // The first compile may have found much in the cache. Even so, it must not buy endless work now.
  if (compiled_bytes_ != 0) scope.extend(limits.compile_work, limits.constraint_bytes / 2);
  program = build(std::move(cache));
  return program;
}

std::shared_ptr<runtime::Program> Constraint::Impl::program_in_turn() {
  {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) return nullptr;
    const runtime::Lease::Use use(lease_);
    if (is_current(use.programs().current)) return use.programs().current;
  }
  return compiler_->may_recompile(weight()) ? program() : nullptr;
}

std::shared_ptr<runtime::Program> Constraint::Impl::build(std::shared_ptr<runtime::Cache> cache) {
  auto program = std::make_shared<runtime::Program>(std::move(cache), recipe_);
  compiled_bytes_ = program->essential().bytes();
  return program;
}

}  // namespace guideway
