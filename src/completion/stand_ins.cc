#include "completion/stand_ins.h"

#include <algorithm>
#include <string>
#include <utility>

#include "support/work.h"

namespace guideway::completion {

using grammar::Guess;

StandIns::StandIns(const SearchContext& context, Tails& tails, Realize realize)
    : context_(context), tails_(tails), realize_(std::move(realize)), lists_(context.arena) {}

StandIns::Result StandIns::of(const parser::ScanItem& item, const FilterState& filter,
                              bool is_at_start) {
  const Guess& guess = *item.edge->guess;
  if (guess.promise == Guess::Promise::copy) {
    GUIDEWAY_DCHECK(guess.isolated && is_at_start);
    return {Ending{&kCopyMark, {}}, false};
  }
  if (guess.promise != Guess::Promise::fresh) return {};

  const TerminalSpot spot{item.terminal, item.cursor, filter, item.edge->escapes};
  ValueList& list = *lists_.get({guess.values, spot, guess.isolated},
                                [&] { return context_.arena.make<ValueList>(guess.values); });
  // Under a ban the values may end in many states of the filter. If no run has enough by now, the
  // answer is left unknown, which is always safe.
  const std::size_t most_listed = 2 * std::size_t{guess.taken} + 16;
  while (list.by_count.size() <= guess.taken && list.size < most_listed &&
         list.status == ValueList::Status::open) {
    grow(list, item, filter);
  }
  if (guess.taken < list.by_count.size() && list.by_count[guess.taken].listed <= most_listed) {
    return {list.by_count[guess.taken].choice, context_.filter() != nullptr && !guess.isolated};
  }
  const bool is_used_up = guess.is_exact && is_at_start && list.size <= guess.taken &&
                          list.status == ValueList::Status::complete;
  return {std::nullopt, !is_used_up};
}

// Lists one more value, or finds that there is none.
void StandIns::grow(ValueList& list, const parser::ScanItem& item, const FilterState& filter) {
  using Status = ValueList::Status;
  if (item.terminal != nullptr) {
    const std::span<const Ending> values = tails_.distinct(item, filter, list.size + 1);
    if (values.size() > list.size) return add(list, values[list.size]);
    list.status = Status::complete;
    return;
  }
  if (list.rest == nullptr) {
    list.status = Status::complete;
    return;
  }

  // A value may hold a set of such values, whose search comes back here. It finds the list closed.
  // That loses nothing, since a value that holds the next one is longer than the next one.
  struct Growing {
    Status& status;
    Status after = Status::open;
    ~Growing() { status = after; }
  };
  Growing growing{list.status};
  list.status = Status::growing;
  const Nested nested;
  const Completion value = realize_(list.rest->rule(), filter);
  if (!value.is_known()) {
    growing.after = value.kind() == Completion::Kind::none ? Status::complete : Status::stuck;
    return;
  }
  const std::u32string symbols = symbols_of(value.text());
  grammar::ValueSet* rest = context_.with_grammar(
      [&] { return list.rest->excluding(std::string(symbols.begin(), symbols.end())); });
  add(list, {&value.text(), filter_after(value.text(), *item.edge, filter)});
  list.rest = rest;
}

// If it throws, the list is as it was.
void StandIns::add(ValueList& list, const Ending& value) {
  spend(4 + list.runs.size() / 8);
  const auto run = std::ranges::find_if(
      list.runs, [&](const ValueList::Run& known) { return known.all.filter == value.filter; });
  ValueList::Run longer{value, 1};
  if (run != list.runs.end()) {
    longer = {{choice(context_.arena, value.text, run->all.text), value.filter}, run->size + 1};
  }
  if (list.by_count.size() == list.by_count.capacity()) list.by_count.reserve(2 * longer.size);
  if (run != list.runs.end()) {
    *run = longer;
  } else {
    list.runs.push_back(longer);
  }
  ++list.size;
  if (longer.size > list.by_count.size()) list.by_count.push_back({longer.all, list.size});
}

FilterState StandIns::filter_after(const Text& value, const grammar::Edge& call,
                                   FilterState filter) const {
  if (call.guess->isolated) return {};
  for (const char32_t symbol : symbols_of(value)) {
    const std::optional<FilterState> next =
        context_.next(filter, static_cast<std::uint8_t>(symbol), call.escapes);
    GUIDEWAY_DCHECK(next.has_value());
    filter = next.value_or(filter);
  }
  return filter;
}

}  // namespace guideway::completion
