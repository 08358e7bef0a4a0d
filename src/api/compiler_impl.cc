#include "api/compiler_impl.h"

#include <utility>

#include "support/work.h"

namespace guideway {

Compiler::Impl::Impl(Vocabulary vocabulary, const Limits& limits)
    : vocabulary_(std::move(vocabulary)),
      limits_(limits),
      lexicon_(std::make_shared<index::Lexicon>(vocabulary_)),
      cache_(make_cache()) {}

std::shared_ptr<matcher::Cache> Compiler::Impl::make_cache() const {
  auto cache = std::make_shared<matcher::Cache>(vocabulary_, lexicon_, limits_);
  cache->essential = cache->gauge.load();
  return cache;
}

void Compiler::Impl::check_source_size(std::size_t bytes) const {
  if (bytes > limits_.source_bytes) throw_limit_exceeded("source_bytes", limits_.source_bytes);
}

Constraint Compiler::Impl::compile(matcher::Recipe recipe) {
  auto constraint = std::make_shared<Constraint::Impl>(shared_from_this(), std::move(recipe));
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

Constraint::Impl::Impl(std::shared_ptr<Compiler::Impl> compiler, matcher::Recipe recipe)
    : compiler_(std::move(compiler)),
      recipe_(std::move(recipe)),
      program_(std::make_shared<matcher::Program>(compiler_->cache(), recipe_)),
      unenforced_(program_->unenforced()) {}

std::shared_ptr<matcher::Program> Constraint::Impl::program() {
  std::shared_ptr<matcher::Cache> cache = compiler_->cache();
  const std::lock_guard lock(mutex_);
  if (program_ == nullptr || program_->cache().retired) {
    program_ = std::make_shared<matcher::Program>(std::move(cache), recipe_);
  }
  return program_->cache().retired ? std::move(program_) : program_;
}

void Constraint::Impl::drop_retired_program() {
  const std::lock_guard lock(mutex_);
  if (program_ != nullptr && program_->cache().retired) program_.reset();
}

}  // namespace guideway
