#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "api/constraint_cache.h"
#include "api/request_key.h"
#include "guideway/compiler.h"
#include "matcher/cache.h"
#include "matcher/program.h"

namespace guideway {

// Holds the current Cache, and replaces it when it is full.
class Compiler::Impl : public std::enable_shared_from_this<Impl> {
 public:
  // A pointer for Compilers to share. Cached constraints own the Impl too, so the last copy of this
  // pointer drops them, which breaks the cycle.
  static std::shared_ptr<Impl> create(Vocabulary vocabulary, const Limits& limits);

  Impl(Vocabulary vocabulary, const Limits& limits);

  const Vocabulary& vocabulary() const { return vocabulary_; }
  const Limits& limits() const { return limits_; }

  // Throws unless a source of this size is within the limit.
  void check_source_size(std::size_t bytes) const;

  // If the notes are known already, the recipe is not run until the constraint is used.
  Constraint compile(matcher::Recipe recipe, std::optional<std::vector<Unenforced>> notes = {});

  // The constraint of an equal request, or else the result of make(), which may itself ask for
  // other keys.
  Constraint cached(RequestKey key, const std::function<Constraint()>& make) {
    return recent_.get(std::move(key).take(), make);
  }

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
  ConstraintCache recent_;
};

// A constraint's source, and its program in the current cache.
class Constraint::Impl {
 public:
  Impl(std::shared_ptr<Compiler::Impl> compiler, matcher::Recipe recipe,
       std::optional<std::vector<Unenforced>> notes);

  Compiler::Impl& compiler() const { return *compiler_; }
  const matcher::Recipe& recipe() const { return recipe_; }
  const std::vector<Unenforced>& unenforced() const { return unenforced_; }
  // No other constraint of this process has the same one.
  std::uint64_t serial() const { return serial_; }
  // The memory of its program before any matcher has used it.
  std::size_t compiled_bytes() const { return compiled_bytes_; }

  // Compiles again if the cache has been replaced.
  std::shared_ptr<matcher::Program> program();

  void drop_retired_program();

 private:
  const std::shared_ptr<Compiler::Impl> compiler_;
  const matcher::Recipe recipe_;
  const std::uint64_t serial_;
  std::size_t compiled_bytes_ = 0;
  std::mutex mutex_;
  std::shared_ptr<matcher::Program> program_;
  bool has_compiled_ = false;
  std::vector<Unenforced> unenforced_;
};

}  // namespace guideway
