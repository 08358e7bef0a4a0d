#include "frontend/lark/parts.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "support/flat_set.h"
#include "support/work.h"

namespace guideway::lark {
namespace {

using grammar::Node;

// Bounds on the joining of options. Stopping early changes no language of lexemes.
constexpr int kDeepestHead = 16;
constexpr int kLongestCommonStart = 64;
constexpr std::size_t kMostMergedOptions = 512;

// Makes the parts for the nodes. Nothing here recurses, since the input controls the graph's depth.
class PartMaker {
 public:
  PartMaker(std::span<Part* const> leaves, bool has_winners, Arena& arena)
      : leaves_(leaves), has_winners_(has_winners), arena_(arena) {}

  Part* make(const Node* root) {
    Part* result = part_of(root);
    for (std::uint32_t i = 0; i < nodes_.size(); ++i) fill(*made_[i], *nodes_[i]);
    for (std::size_t i = 0; has_winners_ && i < made_.size(); ++i) {
      for (Part* pair = made_[i]; pair->kind == Part::Kind::pair;) {
        Part* rest = pair->parts.back();
        open_loop(*pair);
        if (!rest->is_rest) break;
        pair = rest;
      }
    }
    while (!choices_.empty()) {
      const auto [choice, depth] = choices_.back();
      choices_.pop_back();
      if (has_winners_) merge_inner_choices(*choice);
      if (depth < kLongestCommonStart) join_options(*choice, depth);
    }
    return result;
  }

 private:
  Part* leaf(const Node* node) const {
    return node->kind == Node::Kind::embedded ? leaves_[node->id] : nullptr;
  }

  Part* add(Part part, std::span<Part* const> parts) {
    spend(2 + parts.size());
    part.parts = arena_.copy(parts);
    return arena_.make<Part>(part);
  }

  Part* part_of(const Node* node) {
    for (; node->kind == Node::Kind::rule; node = node->parts.front()) spend();
    if (leaf(node) != nullptr) return leaf(node);
    const auto [number, is_new] = nodes_.number(node);
    if (is_new) made_.push_back(add({}, {}));
    return made_[number];
  }

  // There must be at least one part.
  Part* chain(std::span<Part* const> parts) {
    Part* rest = parts.back();
    for (std::size_t i = parts.size() - 1; i-- > 0;) {
      rest = add({.kind = Part::Kind::pair, .is_rest = i > 0}, std::array{parts[i], rest});
    }
    return rest;
  }

  void fill(Part& part, const Node& node) {
    if (node.kind == Node::Kind::literal) return;
    const bool is_sequence = node.kind == Node::Kind::sequence;
    const Part* opening = leaf(node.parts.front());
    if (is_sequence && opening != nullptr && opening->kind == Part::Kind::capture) {
      part = *add(*opening, std::array{part_of(node.parts[1])});
      return;
    }
    std::vector<Part*> parts;
    for (const Node* inner : node.parts) {
      // With its gap beside it, a lexeme is read once however the gap ends.
      const bool has_gap = is_sequence && inner->kind == Node::Kind::sequence &&
                           inner->parts.size() == 2 && leaf(inner->parts.back()) != nullptr;
      if (has_gap) parts.push_back(part_of(inner->parts.front()));
      parts.push_back(part_of(has_gap ? inner->parts.back() : inner));
    }
    if (is_sequence) {
      if (parts.size() == 1) parts.push_back(add({}, {}));
      part = *chain(parts);
    } else if (node.kind == Node::Kind::choice) {
      part = *add({.kind = Part::Kind::choice}, parts);
      choices_.emplace_back(&part, 0);
    } else {
      part = *repeat(parts.front(), node.min, node.max);
    }
  }

  // A lazy lexeme at the start of a round must win over what follows, until the rounds run out.
  Part* repeat(Part* body, std::uint32_t min, std::uint32_t max) {
    const auto rounds = [&](std::uint32_t least, std::uint32_t most, bool may_go_on) {
      return add({.kind = Part::Kind::repeat, .may_go_on = may_go_on, .min = least, .max = most},
                 {&body, 1});
    };
    if (!has_winners_ || max == regular::kUnbounded || max == 1 || min == max) {
      return rounds(min, max, max == regular::kUnbounded);
    }
    return add({.kind = Part::Kind::choice},
               std::array{rounds(min, max - 1, true), rounds(max, max, false)});
  }

  // X = A* B becomes X = A X | B if B may start as A does, so that the two can be joined.
  void open_loop(Part& pair) {
    const Part& loop = *pair.parts.front();
    Part* rest = pair.parts.back();
    if (loop.kind != Part::Kind::repeat || loop.is_gap || loop.min != 0 ||
        loop.max != regular::kUnbounded)
      return;
    const auto heads_of = [](Part* part) {
      std::vector<Part*> heads = {take_apart(part, nullptr)};
      if (part->kind != Part::Kind::choice) return heads;
      spend(part->parts.size());
      for (Part* option : part->parts) heads.push_back(take_apart(option, nullptr));
      return heads;
    };
    FlatSet<Part*> heads;
    for (Part* head : heads_of(loop.parts.front())) heads.insert(head);
    if (std::ranges::none_of(heads_of(rest),
                             [&](Part* head) { return heads.find(head).has_value(); }))
      return;
    std::vector<Part*> options = {rest};
    const std::span<Part*> rounds =
        loop.parts.front()->kind == Part::Kind::choice ? loop.parts.front()->parts : loop.parts;
    for (Part* round : rounds) options.push_back(chain(std::array{round, &pair}));
    pair = *add({.kind = Part::Kind::choice}, options);
    choices_.emplace_back(&pair, 0);
  }

  void merge_inner_choices(Part& choice) {
    FlatSet<Part*> seen;
    seen.insert(&choice);
    std::vector<Part*> options;
    for (std::uint32_t i = 0; i < seen.size(); ++i) {
      Part* part = seen[i];
      const bool fits = seen.size() + part->parts.size() <= kMostMergedOptions;
      if (i == 0 || (part->kind == Part::Kind::choice && fits)) {
        spend(part->parts.size());
        for (Part* option : part->parts) seen.insert(option);
      } else {
        options.push_back(part);
      }
    }
    choice.parts = arena_.copy(options);
  }

  // The option as its first part, and then the others if `rest` is given.
  static Part* take_apart(Part* option, std::vector<Part*>* rest) {
    for (int depth = 0; option->kind == Part::Kind::pair && depth < kDeepestHead; ++depth) {
      if (rest != nullptr) rest->insert(rest->begin(), option->parts.back());
      option = option->parts.front();
    }
    return option;
  }

  // A B | A C becomes A (B | C).
  void join_options(Part& choice, int depth) {
    FlatSet<Part*> heads;
    spend(choice.parts.size());
    for (Part* option : choice.parts) heads.insert(take_apart(option, nullptr));
    if (heads.size() == choice.parts.size()) return;
    std::vector<std::vector<Part*>> groups(heads.size());
    for (Part* option : choice.parts)
      groups[*heads.find(take_apart(option, nullptr))].push_back(option);
    std::vector<Part*> options;
    for (std::uint32_t i = 0; i < heads.size(); ++i) {
      if (std::ranges::count(groups[i], groups[i].front()) == std::ssize(groups[i])) {
        options.push_back(groups[i].front());
        continue;
      }
      for (Part*& option : groups[i]) {
        std::vector<Part*> rest;
        take_apart(option, &rest);
        option = rest.empty() ? add({}, {}) : chain(rest);
      }
      Part* rests = add({.kind = Part::Kind::choice}, groups[i]);
      choices_.emplace_back(rests, depth + 1);
      options.push_back(chain(std::array{heads[i], rests}));
    }
    choice.parts = arena_.copy(options);
  }

  std::span<Part* const> leaves_;
  bool has_winners_;
  Arena& arena_;
  FlatSet<const Node*> nodes_;
  MeteredVector<Part*> made_;                     // By the numbers of the nodes.
  MeteredVector<std::pair<Part*, int>> choices_;  // Not yet joined, each with its depth in a join.
};

// Works out what the parts start and end with, each fact as a least fixed point.
class PartFacts {
 public:
  PartFacts(Part* root, Lexicon& lexicon, IdSets& sets) : lexicon_(lexicon), sets_(sets) {
    root->is_listed = true;
    for (MeteredVector<std::pair<Part*, std::size_t>> path = {{root, 0}}; !path.empty();) {
      Part* part = path.back().first;
      if (path.back().second == part->parts.size()) {
        order_.push_back(part);
        path.pop_back();
      } else if (Part* inner = part->parts[path.back().second++]; !inner->is_listed) {
        inner->is_listed = true;
        path.emplace_back(inner, 0);
      }
    }
  }

  void find() {
    settle(order_.begin(), order_.end(), &PartFacts::update_start);
    settle(order_.rbegin(), order_.rend(), &PartFacts::pass_followers);
    lexicon_.find_rivals();
    for (Part* part : order_) {
      part->rivals_offered = lexicon_.rivals_among(part->firsts);
      part->rivals_at_start = lexicon_.rivals_of(part->firsts);
    }
    settle(order_.begin(), order_.end(), &PartFacts::update_end);
  }

 private:
  template <typename Iterator>
  void settle(Iterator first, Iterator last, bool (PartFacts::*update)(Part&)) {
    for (bool changed = true; std::exchange(changed, false);) {
      for (Iterator part = first; part != last; ++part) {
        spend(1 + (*part)->parts.size() / 2);
        changed |= (this->*update)(**part);
      }
    }
  }

  // The union of a set of each of the parts.
  IdSet united(std::span<Part* const> parts, IdSet Part::*set) {
    if (parts.empty()) return IdSet::none;
    if (parts.size() <= 2) return sets_.either(parts.front()->*set, parts.back()->*set);
    std::vector<LexemeId> all;
    for (const Part* part : parts) sets_.append(part->*set, all);
    return sets_.of(std::move(all));
  }

  bool update_start(Part& part) {
    if (part.kind == Part::Kind::lexeme) {
      if (part.firsts != IdSet::none) return false;
      part.firsts = sets_.of({part.lexeme});
      part.initials = lexicon_[part.lexeme].initials;
      return true;
    }
    const bool is_pair = part.kind == Part::Kind::pair;
    const std::span<Part*> leading =
        is_pair && !part.parts.front()->nullable ? part.parts.first(1) : part.parts;
    const bool nullable = part.kind == Part::Kind::choice
                              ? std::ranges::any_of(part.parts, &Part::nullable)
                              : std::ranges::all_of(part.parts, &Part::nullable) ||
                                    (part.kind == Part::Kind::repeat && part.min == 0);
    const bool has_capture =
        part.kind == Part::Kind::capture || std::ranges::any_of(part.parts, &Part::has_capture);
    const IdSet firsts = united(leading, &Part::firsts);
    if (firsts == part.firsts && nullable == part.nullable && has_capture == part.has_capture) {
      return false;
    }
    for (const Part* inner : leading) part.initials |= inner->initials;
    part.firsts = firsts;
    part.nullable = nullable;
    part.has_capture = has_capture;
    return true;
  }

  bool pass_followers(Part& part) {
    if (part.kind == Part::Kind::lexeme) lexicon_[part.lexeme].followers = part.followers;
    bool changed = false;
    for (std::size_t i = 0; i < part.parts.size(); ++i) {
      Part& inner = *part.parts[i];
      Initials followers = part.followers;
      if (part.kind == Part::Kind::pair && i == 0) {
        const Part& rest = *part.parts.back();
        followers = rest.nullable ? rest.initials | followers : rest.initials;
      } else if (part.kind == Part::Kind::repeat && part.max > 1) {
        followers |= inner.initials;
      }
      followers |= inner.followers;
      changed |= std::exchange(inner.followers, followers) != followers;
    }
    return changed;
  }

  bool update_end(Part& part) {
    const bool is_pair = part.kind == Part::Kind::pair;
    IdSet rivals = is_pair && !part.parts.back()->nullable
                       ? part.parts.back()->rivals_at_end
                       : united(part.parts, &Part::rivals_at_end);
    if (is_pair ? part.parts.back()->nullable : part.kind == Part::Kind::repeat && part.max > 1) {
      rivals = sets_.either(rivals, part.parts.back()->rivals_at_start);
    }
    return std::exchange(part.rivals_at_end, rivals) != rivals;
  }

  Lexicon& lexicon_;
  IdSets& sets_;
  MeteredVector<Part*> order_;  // But for cycles, each part comes after its own parts.
};

}  // namespace

const Part* make_parts(const Node* root, std::span<Part* const> leaves, Lexicon& lexicon,
                       IdSets& sets, Arena& arena) {
  Part* start = PartMaker(leaves, lexicon.has_winners(), arena).make(root);
  PartFacts(start, lexicon, sets).find();
  return start;
}

}  // namespace guideway::lark
