#pragma once

#include <cstddef>

namespace guideway {

// What one Compiler and its constraints may use. Work is counted in elementary steps, never in
// time. Past a limit, a call throws Error with ErrorCode::limit_exceeded and the limit's name.
struct Limits {
  // The size of one schema, regex or grammar.
  std::size_t source_bytes = std::size_t{32} << 20;
  // How deep a source may nest: brackets, groups, and references that must be followed at once.
  std::size_t nesting = 256;
  // The work of one compile.
  std::size_t compile_work = 25'000'000;
  // The work of one call on a Matcher.
  std::size_t step_work = 20'000'000;
  // The shared index and the states of all constraints. Past it they are dropped and rebuilt on
  // demand, which changes no mask. The rebuilding has limits of its own.
  std::size_t cache_bytes = std::size_t{256} << 20;
  // The compiled constraints that a Compiler keeps for equal requests. Past either limit, the least
  // recently requested is dropped. The bytes are set aside from cache_bytes, up to half of it.
  std::size_t cached_constraints = 32;
  std::size_t cached_constraint_bytes = std::size_t{32} << 20;
  // The memory that a constraint may take in one compile or one call on a Matcher, in its own
  // states and in the shared index.
  std::size_t constraint_bytes = std::size_t{512} << 20;
};

}  // namespace guideway
