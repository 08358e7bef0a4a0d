#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "regular/store.h"

namespace guideway::regular {

// Every string of up to `longest` letters, shortest first and then in the letters' order.
inline std::vector<std::string> all_strings(const std::vector<std::string>& letters, int longest) {
  std::vector<std::string> strings{""};
  for (std::size_t done = 0; longest-- > 0;) {
    for (const std::size_t end = strings.size(); done < end; ++done) {
      for (const std::string& letter : letters) strings.push_back(strings[done] + letter);
    }
  }
  return strings;
}

// The state after an ASCII prefix, or null if no string starts with it.
inline const Expr* after(Store& store, const Expr* expr, std::string_view prefix) {
  if (store.is_empty(expr)) return nullptr;
  for (const char c : prefix) {
    const Expr* next = nullptr;
    for (const Transition& move : store.transitions(expr)) {
      if (move.chars->contains(c)) next = move.target;
    }
    if (next == nullptr) return nullptr;
    expr = next;
  }
  return expr;
}

// The states that can be reached, breadth first, until there are at least `enough`.
inline std::vector<const Expr*> reachable(Store& store, const Expr* expr, std::size_t enough) {
  std::vector<const Expr*> states{expr};
  std::unordered_set<const Expr*> seen{expr};
  for (std::size_t i = 0; i < states.size() && states.size() < enough; ++i) {
    for (const Transition& move : store.transitions(states[i])) {
      if (seen.insert(move.target).second) states.push_back(move.target);
    }
  }
  return states;
}

// The first of the shortest strings of ASCII transitions, if the language has any.
inline std::optional<std::string> shortest(Store& store, const Expr* expr) {
  std::vector<std::pair<const Expr*, std::string>> queue{{expr, ""}};
  std::set<const Expr*> seen{expr};
  for (std::size_t i = 0; i < queue.size(); ++i) {
    const auto [state, text] = queue[i];
    if (accepts_empty(state)) return text;
    for (const Transition& move : store.transitions(state)) {
      if (!seen.insert(move.target).second) continue;
      queue.emplace_back(move.target, text + static_cast<char>(move.chars->ranges[0].first));
    }
  }
  return std::nullopt;
}

// A syntax tree with the textbook meaning of each operator. Its sets tell apart only 'a', 'b' and
// all other characters, for which '\0' stands.
struct Model {
  enum Op : std::uint8_t {
    chars,
    empty_string,
    anything,
    sequence,
    either,
    repeat,
    both,
    complement,
    followed_by,
    preceded_by
  };

  Op op;
  std::vector<Model> operands = {};
  unsigned members = 0;  // Bits for 'a', 'b' and the others.
  std::uint32_t min = 0;
  std::uint32_t max = 0;

  // Uses the operators up to `last_op`, and counts up to twice `scale`.
  static Model random(std::mt19937& rng, int depth, Op last_op, std::uint32_t scale = 2) {
    if (depth == 0 || rng() % 10 == 0) {
      const unsigned pick = rng() % 12;
      if (pick < 2) return {pick == 0 ? empty_string : anything};
      return {chars, {}, pick < 9 ? pick - 1 : pick - 8};
    }
    const auto draw = [&](Op last) { return Op(sequence + rng() % (last - sequence + 1)); };
    Model model{draw(rng() % 3 == 0 ? repeat : last_op)};
    model.min = rng() % (scale + 1);
    model.max = rng() % 3 == 0 ? kUnbounded : model.min + rng() % (scale + 1);
    const bool is_binary = model.op == sequence || model.op == either || model.op == both;
    for (int i = 0; i < (is_binary ? 2 : 1); ++i) {
      model.operands.push_back(random(rng, depth - 1, last_op, scale));
    }
    if (model.op == both && rng() % 2 == 0) {
      model.operands[1] = {repeat, {{chars, {}, 7}}, 0, model.min, model.max};
    }
    if (model.op == preceded_by && rng() % 2 == 0) {
      model.operands[0] = {sequence, {{anything}, model.operands[0]}};
    }
    return model;
  }

  // For each start in `text`, which is under 64 bytes, a bit for each end of a match.
  std::vector<std::uint64_t> spans(std::string_view text) const {
    const std::size_t size = text.size();
    const auto a = operands.empty() ? std::vector<std::uint64_t>() : operands[0].spans(text);
    const auto b = operands.size() < 2 ? a : operands[1].spans(text);
    const auto extend = [&](std::uint64_t starts) {
      std::uint64_t ends = 0;
      for (std::size_t i = 0; i <= size; ++i) ends |= (starts >> i & 1) != 0 ? b[i] : 0;
      return ends;
    };
    std::vector<std::uint64_t> ends(size + 1);
    for (std::size_t i = 0; i <= size; ++i) {
      const std::uint64_t here = std::uint64_t{1} << i;
      const std::uint64_t onwards = (std::uint64_t{2} << size) - here;
      const unsigned member = i == size ? 0 : text[i] == 'a' ? 1 : text[i] == 'b' ? 2 : 4;
      if (op == chars && (members & member) != 0) ends[i] = here << 1;
      if (op == empty_string) ends[i] = here;
      if (op == anything) ends[i] = onwards;
      if (op == sequence) ends[i] = extend(a[i]);
      if (op == either) ends[i] = a[i] | b[i];
      if (op == both) ends[i] = a[i] & b[i];
      if (op == complement) ends[i] = onwards & ~a[i];
      if (op == followed_by && (a[i] >> size & 1) != 0) ends[i] = here;
      if (op == preceded_by && (a[0] & here) != 0) ends[i] = here;
      std::uint64_t reached = here;
      for (std::size_t round = 0; op == repeat && round <= max && round <= min + size; ++round) {
        if (round >= min) ends[i] |= reached;
        reached = extend(reached);
      }
    }
    return ends;
  }

  bool matches(std::string_view text) const { return (spans(text)[0] >> text.size() & 1) != 0; }

  const Expr* build(Store& store) const {
    const Expr* a = operands.empty() ? nullptr : operands[0].build(store);
    const Expr* b = operands.size() < 2 ? nullptr : operands[1].build(store);
    switch (op) {
      case chars: {
        const bool negated = (members & 4) != 0;
        std::vector<CharRange> listed;
        if (((members & 1) != 0) != negated) listed.push_back({'a', 'a'});
        if (((members & 2) != 0) != negated) listed.push_back({'b', 'b'});
        return store.chars(listed, negated);
      }
      case empty_string:
        return store.empty_string();
      case anything:
        return store.anything();
      case sequence:
        return store.sequence(a, b);
      case either:
        return store.either(a, b);
      case repeat:
        return store.repeat(a, min, max);
      case both:
        return store.both(a, b);
      case complement:
        return store.complement(a);
      case followed_by:
        return store.followed_by(a);
      default:
        return store.preceded_by(a);
    }
  }
};

}  // namespace guideway::regular
