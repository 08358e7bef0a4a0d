#include "frontend/schema/reader/subschema.h"

#include <vector>

#include "support/work.h"

namespace guideway::schema::reader {
namespace {

using Visit = Subschema::Visit;

bool is_alias(const Predicate* predicate) {
  return predicate != nullptr && predicate->kind == Predicate::Kind::all &&
         predicate->parts.size() == 1;
}

// All that the subschema applies is finished, so one hop reaches the end of a chain of references.
void finish(Subschema& subschema, std::size_t rank) {
  subschema.visit = Visit::finished;
  subschema.rank = rank;
  Predicate* predicate = subschema.placeholder;
  if (is_alias(predicate) && is_alias(predicate->parts.front()))
    predicate->parts = predicate->parts.front()->parts;
}

}  // namespace

void rank_applications(Subschema& start, std::size_t& next_rank, const Diagnostics& diagnostics) {
  struct Frame {
    Subschema* subschema;
    const Application* next;
  };
  std::vector<Frame> path;
  auto descend = [&](Subschema& subschema) {
    if (subschema.applications == nullptr) return finish(subschema, next_rank++);
    subschema.visit = Visit::started;
    path.push_back({&subschema, subschema.applications});
  };
  if (start.visit == Visit::none) descend(start);
  while (!path.empty()) {
    spend();
    const Application* application = path.back().next;
    if (application == nullptr) {
      finish(*path.back().subschema, next_rank++);
      path.pop_back();
      continue;
    }
    path.back().next = application->next;
    Subschema* target = application->target;
    if (target == nullptr || target->visit == Visit::finished) continue;
    if (target->visit == Visit::started) {
      diagnostics.fail(ErrorCode::syntax, *application->source,
                       "a schema refers back to itself without descending into a member or item");
    }
    descend(*target);
  }
}

}  // namespace guideway::schema::reader
