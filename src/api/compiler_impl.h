#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "api/compiler_core.h"
#include "api/constraint_impl.h"
#include "api/request_key.h"
#include "guideway/compiler.h"
#include "support/work.h"

namespace guideway {

// One caller's way into a CompilerCore: it meters the compiles, and knows what cancels them.
class Compiler::Impl {
 public:
  using Flag = std::shared_ptr<const std::atomic<bool>>;

  explicit Impl(std::shared_ptr<CompilerCore> core, Flag cancelled = nullptr)
      : core_(std::move(core)), cancelled_(std::move(cancelled)) {}

  const std::shared_ptr<CompilerCore>& core() const { return core_; }
  const Vocabulary& vocabulary() const { return core_->vocabulary(); }
  const Limits& limits() const { return core_->limits(); }

  // Throws unless a source of this size is within the limit.
  void check_source_size(std::size_t bytes) const;
  void check_documents(const JsonSchemaOptions& options) const;

  // The allowance of one compile. Throws if it has been cancelled already.
  WorkScope scope() const { return compile_scope(limits(), cancelled_.get()); }

  // The constraint of an equal request, or else the result of make(), which runs in a scope().
  Constraint cached(RequestKey key, const std::function<Constraint()>& make) const;

  // Needs a scope(), unless the notes are known already: then the recipe is not run until the
  // constraint is used.
  Constraint compile(runtime::Recipe recipe,
                     std::optional<std::vector<Unenforced>> notes = {}) const;

 private:
  const std::shared_ptr<CompilerCore> core_;
  const Flag cancelled_;
};

}  // namespace guideway
