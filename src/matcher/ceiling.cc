#include "matcher/ceiling.h"

#include <algorithm>

#include "matcher/coverage.h"
#include "matcher/parts.h"
#include "number/completion_bound.h"
#include "support/work.h"

namespace guideway::matcher {
namespace {

std::uint64_t unbarred_tail_bound(Cache& cache, const terminal::DfaState& state) {
  if (state.number() != nullptr) return number::completion_bound(state.number());
  if (state.expr() == nullptr) return Text::kLongest;
  const bool is_json = state.encoding() != terminal::Encoding::utf8;
  const std::uint64_t rest_of_character_and_quote =
      is_json ? 10 : 3;  // After \uD8, or a lead byte.
  if (regular::limits_only_length(state.expr())) {
    return regular::least_length(state.expr()) + rest_of_character_and_quote;
  }
  const std::uint32_t characters = cache.expressions.completion_bound(state.expr());
  // The form does not tell whether some prefix forces a rare byte.
  if (characters == regular::kUnbounded || coverage_of(cache) != Coverage::complete) {
    return Text::kLongest;
  }
  const std::uint64_t longest_character = is_json ? 6 : 4;  // \u001f
  return longest_character * characters + rest_of_character_and_quote;
}

std::uint64_t longest_tail(Program& program, const std::vector<Part>& parts) {
  std::uint64_t longest = 0;
  for (const Part& part : parts) {
    longest = std::max(longest, bytes_of(program.cache(), program.closer().tail(part.thread)));
  }
  return longest;
}

// Searches only where the form gives no bound.
std::uint64_t longest_tail(Program& program, const Survey::Scan& scan) {
  Cache& cache = program.cache();
  if (const std::uint64_t bound = tail_bound(cache, scan); bound < Text::kLongest) return bound;
  if (has_unknown_bars(scan)) return Text::kLongest;
  std::uint64_t unbarred = unbarred_tail_bound(cache, *scan.thread.terminal);
  if (unbarred >= Text::kLongest) unbarred = longest_tail(program, unbarred_parts(cache, scan));
  return std::max(unbarred, longest_tail(program, barred_parts(cache, scan)));
}

std::uint64_t find_ceiling(Program& program, const Survey& survey) {
  Closer& closer = program.closer();
  const auto bytes_from = [&](const Point& point) {
    spend(2);
    return bytes_of(program.cache(), *closer.from(point, {}));
  };
  std::uint64_t most = 0;
  for (const Survey::Scan& scan : survey.scans) {
    most = std::max(most, longest_tail(program, scan) +
                              bytes_from({scan.thread.edge->next, scan.thread.stack}));
  }
  for (const Survey::Named& named : survey.named) most = std::max(most, bytes_from(named.point));
  for (const Thread& thread : survey.word_threads) {
    most = std::max(most, bytes_of(program.cache(), closer.dearest_word(thread)));
  }
  return most;
}

}  // namespace

bool has_unknown_bars(const Survey::Scan& scan) {
  return scan.thread.edge->unsure_end &&
         scan.thread.terminal->encoding() != terminal::Encoding::utf8;
}

std::uint64_t tail_bound(Cache& cache, const Survey::Scan& scan) {
  const terminal::DfaState& state = *scan.thread.terminal;
  if (!scan.thread.words.at && !has_unknown_bars(scan)) return unbarred_tail_bound(cache, state);
  // One more character takes a free string off every barred word.
  constexpr std::uint64_t kDetour = 4;
  const bool is_free = state.expr() == cache.expressions.anything();
  return is_free ? kDetour + unbarred_tail_bound(cache, state) : Text::kLongest;
}

std::uint64_t ceiling(Path& path) {
  Program& program = path.program();
  if (program.screen() != nullptr) return path.verdict().ceiling;
  const Position& position = path.position();
  std::uint64_t known = position.ceiling.load(std::memory_order_relaxed);
  if (known == 0) {
    known = 1 + find_ceiling(program, program.survey(position));
    position.ceiling.store(known, std::memory_order_relaxed);
  }
  return known - 1;
}

}  // namespace guideway::matcher
