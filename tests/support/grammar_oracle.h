#pragma once

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// A naive recogniser for context-free grammars. It shares no code with the library.
namespace guideway::test {

struct GrammarExpr {
  enum class Kind : std::uint8_t { literal, chars, token, rule, sequence, choice, repeat };
  static constexpr int kUnbounded = -1;

  Kind kind = Kind::literal;
  std::u32string literal = {};
  std::vector<std::pair<char32_t, char32_t>> ranges = {};
  bool negated = false;  // Of chars or a token. A negated token is any other token with text.
  int index = 0;         // Of a rule or a token.
  std::vector<GrammarExpr> parts = {};
  int min = 0;
  int max = 0;
};

// The bodies of the rules. The first is the root.
using TestGrammar = std::vector<GrammarExpr>;

// Earley's algorithm as textbooks give it, with a set of items after each byte. It assumes that
// every negated token has some token to match.
class GrammarOracle {
 public:
  explicit GrammarOracle(const TestGrammar& grammar) : productions_(grammar.size()) {
    for (std::size_t rule = 0; rule < grammar.size(); ++rule) {
      const int body = symbol_for(grammar[rule]);
      productions_[rule] = {{body}};
    }
    trim();
    std::vector<Item> first;
    for (std::size_t i = 0; i < productions_[0].size(); ++i) first.push_back({0, i, 0, 0});
    add_set(first);
  }

  // Reads one token, as its bytes or as a symbol. A control token has no bytes. One of
  // several bytes is only the symbol where it can be that.
  void push(int token, std::string_view bytes) {
    const std::size_t before = text_.size();
    boundaries_.push_back(before);
    std::vector<Item> as_symbol;
    scan(before, as_symbol, [&](const GrammarExpr& leaf) {
      return leaf.kind == GrammarExpr::Kind::token && !leaf.negated && leaf.index == token;
    });
    const bool is_text = bytes.size() == 1 || (!bytes.empty() && as_symbol.empty());
    const std::string_view spelled = is_text ? bytes : "\xFF";
    for (std::size_t i = 0; i < spelled.size(); ++i) {
      text_ += spelled[i];
      std::vector<Item> items;
      for (std::size_t length = 1; length <= std::min<std::size_t>(4, text_.size()); ++length) {
        const std::size_t start = text_.size() - length;
        if (size_of_char(text_[start]) != length) continue;
        scan(start, items, [&](const GrammarExpr& leaf) { return starts_member(start, leaf); });
      }
      if (i + 1 == spelled.size()) {
        scan(before, items, [&](const GrammarExpr& leaf) {
          if (leaf.kind != GrammarExpr::Kind::token) return false;
          return leaf.negated ? leaf.index != token && !bytes.empty() : leaf.index == token;
        });
      }
      add_set(items);
    }
  }

  void pop() {
    text_.resize(boundaries_.back());
    sets_.resize(text_.size() + 1);
    boundaries_.pop_back();
  }

  // Whether the tokens so far start some output.
  bool viable() const {
    std::vector<Item> items;
    for (std::size_t length = 1; length <= std::min<std::size_t>(3, text_.size()); ++length) {
      const std::size_t start = text_.size() - length;
      if (size_of_char(text_[start]) <= length) continue;
      scan(start, items, [&](const GrammarExpr& leaf) { return starts_member(start, leaf); });
    }
    return !items.empty() || !sets_.back().empty();
  }

  bool complete() const {
    return std::ranges::any_of(sets_.back(), [&](const Item& item) {
      return item.rule == 0 && item.origin == 0 && !next_symbol(item);
    });
  }

 private:
  // Symbols from 0 are rules, and ~symbol of the others is a leaf.
  using Production = std::vector<int>;

  struct Item {
    std::size_t rule;
    std::size_t production;
    std::size_t dot;
    std::size_t origin;
    bool operator==(const Item&) const = default;
    auto operator<=>(const Item&) const = default;
    Item advanced() const { return {rule, production, dot + 1, origin}; }
  };

  // The items that wait for each rule.
  using Callers = std::map<std::size_t, std::vector<Item>>;

  int add_rule(std::vector<Production> productions) {
    productions_.push_back(std::move(productions));
    return static_cast<int>(productions_.size()) - 1;
  }

  int add_leaf(GrammarExpr leaf) {
    leaves_.push_back(std::move(leaf));
    return -static_cast<int>(leaves_.size());
  }

  int symbol_for(const GrammarExpr& expr) {
    using Kind = GrammarExpr::Kind;
    if (expr.kind == Kind::rule) return expr.index;
    if (expr.kind == Kind::chars || expr.kind == Kind::token) return add_leaf(expr);
    Production symbols;
    for (const char32_t c : expr.literal) {
      symbols.push_back(add_leaf({.kind = Kind::chars, .ranges = {{c, c}}}));
    }
    for (const GrammarExpr& part : expr.parts) symbols.push_back(symbol_for(part));
    if (expr.kind == Kind::literal || expr.kind == Kind::sequence) return add_rule({symbols});
    std::vector<Production> options;
    if (expr.kind == Kind::choice) {
      for (const int symbol : symbols) options.push_back({symbol});
      return add_rule(options);
    }
    for (int count = expr.min; count <= std::max(expr.min, expr.max); ++count) {
      options.emplace_back(static_cast<std::size_t>(count), symbols[0]);
    }
    if (expr.max == GrammarExpr::kUnbounded) {
      options.push_back({static_cast<int>(productions_.size()), symbols[0]});
    }
    return add_rule(options);
  }

  // Drops the productions that derive nothing, so that every item can be finished.
  void trim() {
    std::vector<bool> productive(productions_.size());
    const auto derives = [&](const Production& production) {
      return std::ranges::all_of(production, [&](int symbol) {
        if (symbol >= 0) return static_cast<bool>(productive[symbol]);
        const GrammarExpr& leaf = leaves_[~symbol];
        return leaf.kind == GrammarExpr::Kind::token || has_member(leaf, 0, 0x10FFFF);
      });
    };
    for (std::size_t round = 0; round < productions_.size(); ++round) {
      for (std::size_t rule = 0; rule < productions_.size(); ++rule) {
        productive[rule] = std::ranges::any_of(productions_[rule], derives);
      }
    }
    for (std::vector<Production>& options : productions_) {
      std::erase_if(options, [&](const Production& production) { return !derives(production); });
    }
  }

  std::optional<int> next_symbol(const Item& item) const {
    const Production& production = productions_[item.rule][item.production];
    return item.dot < production.size() ? std::optional(production[item.dot]) : std::nullopt;
  }

  template <typename Matches>
  void scan(std::size_t position, std::vector<Item>& items, Matches&& matches) const {
    for (const Item& item : sets_[position]) {
      const std::optional<int> symbol = next_symbol(item);
      if (symbol && *symbol < 0 && matches(leaves_[~*symbol])) items.push_back(item.advanced());
    }
  }

  // Appends the closure of the items under prediction and completion.
  void add_set(const std::vector<Item>& items) {
    const std::size_t here = sets_.size();
    std::vector<Item>& set = sets_.emplace_back();
    callers_.resize(here);
    Callers& callers = callers_.emplace_back();
    std::set<Item> seen;
    std::set<std::size_t> matched_empty;
    const auto add = [&](const Item& item) {
      if (seen.insert(item).second) set.push_back(item);
    };
    for (const Item& item : items) add(item);
    for (std::size_t done = 0; done < set.size();) {
      const Item item = set[done++];
      const std::optional<int> symbol = next_symbol(item);
      if (!symbol) {
        if (item.origin == here) matched_empty.insert(item.rule);
        for (const Item& caller : callers_[item.origin][item.rule]) add(caller.advanced());
      } else if (*symbol >= 0) {
        const auto rule = static_cast<std::size_t>(*symbol);
        callers[rule].push_back(item);
        for (std::size_t i = 0; i < productions_[rule].size(); ++i) add({rule, i, 0, here});
        if (matched_empty.contains(rule)) add(item.advanced());
      }
    }
  }

  // 0 if no character starts with the byte.
  static std::size_t size_of_char(char lead) {
    const auto byte = static_cast<unsigned char>(lead);
    if (byte < 0x80) return 1;
    if (byte < 0xC0 || byte >= 0xF8) return 0;
    return byte < 0xE0 ? 2 : (byte < 0xF0 ? 3 : 4);
  }

  // Whether the text from `start` is all or the beginning of a character in the class.
  bool starts_member(std::size_t start, const GrammarExpr& leaf) const {
    if (leaf.kind != GrammarExpr::Kind::chars) return false;
    const std::size_t size = size_of_char(text_[start]);
    char32_t low = static_cast<unsigned char>(text_[start]) & (size == 1 ? 0x7FU : 0x7FU >> size);
    char32_t high = low;
    for (std::size_t i = start + 1; i < start + size; ++i) {
      const bool known = i < text_.size();
      if (known && (text_[i] & 0xC0) != 0x80) return false;
      low = low << 6 | (known ? text_[i] & 0x3F : 0);
      high = high << 6 | (known ? text_[i] & 0x3F : 0x3F);
    }
    const std::u32string least = {0, 0, 0x80, 0x800, 0x10000};
    return has_member(leaf, std::max(low, least[size]), std::min<char32_t>(high, 0x10FFFF));
  }

  // If there is a member from `low` to `high`, the least one is at the edge of some range.
  static bool has_member(const GrammarExpr& leaf, char32_t low, char32_t high) {
    const auto fits = [&](char32_t c) {
      const auto holds = [&](auto range) { return range.first <= c && c <= range.second; };
      return low <= c && c <= high && (c < 0xD800 || c > 0xDFFF) &&
             std::ranges::any_of(leaf.ranges, holds) != leaf.negated;
    };
    return fits(low) || fits(0xE000) || std::ranges::any_of(leaf.ranges, [&](auto range) {
             return fits(range.first) || fits(range.second + 1);
           });
  }

  std::vector<std::vector<Production>> productions_;
  std::vector<GrammarExpr> leaves_;
  std::string text_;  // A control token stands in it as a byte that no character has.
  std::vector<std::size_t> boundaries_;
  std::vector<std::vector<Item>> sets_;
  std::vector<Callers> callers_;  // Of each set.
};

}  // namespace guideway::test
