#include "api/compiler_impl.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "support/work.h"

namespace guideway {
namespace {

// The part of cache_bytes that is set aside for cached constraints.
std::size_t constraint_share(const Limits& limits) {
  if (limits.cached_constraints == 0) return 0;
  return std::min(limits.cached_constraint_bytes, limits.cache_bytes / 2);
}

std::uint64_t next_serial() {
  static std::atomic<std::uint64_t> count = 0;
  return count.fetch_add(1, std::memory_order_relaxed);
}

}  // namespace

std::shared_ptr<Compiler::Impl> Compiler::Impl::create(Vocabulary vocabulary,
                                                       const Limits& limits) {
  const auto impl = std::make_shared<Impl>(std::move(vocabulary), limits);
  return {impl.get(), [impl](Impl* /*same*/) { impl->recent_.close(); }};
}

Compiler::Impl::Impl(Vocabulary vocabulary, const Limits& limits)
    : vocabulary_(std::move(vocabulary)),
      limits_(limits),
      lexicon_(std::make_shared<index::Lexicon>(vocabulary_)),
      cache_(make_cache()),
      recent_(limits.cached_constraints, constraint_share(limits)) {}

std::shared_ptr<matcher::Cache> Compiler::Impl::make_cache() const {
  Limits limits = limits_;
  limits.cache_bytes -= constraint_share(limits_);
  auto cache = std::make_shared<matcher::Cache>(vocabulary_, lexicon_, limits);
  cache->essential = cache->gauge.load();
  return cache;
}

void Compiler::Impl::check_source_size(std::size_t bytes) const {
  if (bytes > limits_.source_bytes) throw_limit_exceeded("source_bytes", limits_.source_bytes);
}

Constraint Compiler::Impl::compile(matcher::Recipe recipe,
                                   std::optional<std::vector<Unenforced>> notes) {
  auto constraint =
      std::make_shared<Constraint::Impl>(shared_from_this(), std::move(recipe), std::move(notes));
  {
    const std::lock_guard lock(mutex_);
    if (constraints_.size() == constraints_.capacity()) {
      std::erase_if(constraints_, [](const auto& known) { return known.expired(); });
      constraints_.reserve(2 * constraints_.size());
    }
    constraints_.push_back(constraint);
  }
  constraint->drop_retired_program();
  return Constraint(std::move(constraint));
}

std::shared_ptr<matcher::Cache> Compiler::Impl::cache() {
  std::unique_lock lock(mutex_);
  if (!cache_->is_full()) return cache_;
  const std::vector<std::weak_ptr<Constraint::Impl>> constraints = constraints_;
  std::shared_ptr<matcher::Cache> fresh = make_cache();
  const std::shared_ptr<matcher::Cache> old = std::exchange(cache_, fresh);
  old->retired = true;
  lock.unlock();
  for (const std::weak_ptr<Constraint::Impl>& known : constraints) {
    if (const auto constraint = known.lock()) constraint->drop_retired_program();
  }
  return fresh;
}

Constraint::Impl::Impl(std::shared_ptr<Compiler::Impl> compiler, matcher::Recipe recipe,
                       std::optional<std::vector<Unenforced>> notes)
    : compiler_(std::move(compiler)), recipe_(std::move(recipe)), serial_(next_serial()) {
  if (notes) {
    unenforced_ = std::move(*notes);
    return;
  }
  program_ = std::make_shared<matcher::Program>(
      compiler_->cache(),
      [&](grammar::Workspace& space) {
        grammar::State* start = recipe_(space);
        compiled_bytes_ = space.arena.bytes();
        return start;
      },
      compiler_->limits().compile_work);
  has_compiled_ = true;
  unenforced_ = program_->unenforced();
}

std::shared_ptr<matcher::Program> Constraint::Impl::program() {
  std::shared_ptr<matcher::Cache> cache = compiler_->cache();
  const std::lock_guard lock(mutex_);
  if (program_ == nullptr || program_->cache().retired) {
    // An empty cache means more work, which must not fail a constraint that has been accepted.
    const std::size_t work = has_compiled_ ? kAnyWork : compiler_->limits().compile_work;
    program_ = std::make_shared<matcher::Program>(std::move(cache), recipe_, work);
    has_compiled_ = true;
  }
  return program_->cache().retired ? std::move(program_) : program_;
}

void Constraint::Impl::drop_retired_program() {
  const std::lock_guard lock(mutex_);
  if (program_ != nullptr && program_->cache().retired) program_.reset();
}

}  // namespace guideway
