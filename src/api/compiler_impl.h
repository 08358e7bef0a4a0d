#pragma once

#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "guideway/compiler.h"
#include "matcher/cache.h"
#include "matcher/program.h"

namespace guideway {

// Holds the current Cache, and replaces it when it is full.
class Compiler::Impl : public std::enable_shared_from_this<Impl> {
 public:
  Impl(Vocabulary vocabulary, const Limits& limits);

  const Vocabulary& vocabulary() const { return vocabulary_; }

  // Throws unless a source of this size is within the limit.
  void check_source_size(std::size_t bytes) const;

  Constraint compile(matcher::Recipe recipe);

  // The cache for new work.
  std::shared_ptr<matcher::Cache> cache();

 private:
  std::shared_ptr<matcher::Cache> make_cache() const;

  const Vocabulary vocabulary_;
  const Limits limits_;
  const std::shared_ptr<const index::Lexicon> lexicon_;
  std::mutex mutex_;  // Never held together with a constraint's.
  std::shared_ptr<matcher::Cache> cache_;
  // To be told when the cache is replaced, so that an idle constraint does not keep the old one.
  std::vector<std::weak_ptr<Constraint::Impl>> constraints_;
};

// A constraint's source, and its program in the current cache.
class Constraint::Impl {
 public:
  Impl(std::shared_ptr<Compiler::Impl> compiler, matcher::Recipe recipe);

  Compiler::Impl& compiler() const { return *compiler_; }
  const matcher::Recipe& recipe() const { return recipe_; }
  const std::vector<Unenforced>& unenforced() const { return unenforced_; }

  // Compiles again if the cache has been replaced.
  std::shared_ptr<matcher::Program> program();

  void drop_retired_program();

 private:
  const std::shared_ptr<Compiler::Impl> compiler_;
  const matcher::Recipe recipe_;
  std::mutex mutex_;
  std::shared_ptr<matcher::Program> program_;
  std::vector<Unenforced> unenforced_;
};

}  // namespace guideway
