#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "number/store.h"

// Every number text within small limits, with its exact value. Shares no code with the library.
namespace guideway::number::oracle {

// A value in units of 10^-15.
__extension__ using Value = __int128;
inline constexpr int kUnitPlaces = 15;

inline Value power_of_ten(int exponent) {
  Value power = 1;
  for (int i = 0; i < exponent + kUnitPlaces; ++i) power *= 10;
  return power;
}

inline Value value_of(std::string_view text) {
  const std::size_t e = text.find_first_of("eE");
  int exponent = e == text.npos ? 0 : std::stoi(std::string(text.substr(e + 1)));
  Value digits = 0;
  bool in_fraction = false;
  for (const char c : text.substr(0, e)) {
    in_fraction = in_fraction || c == '.';
    if (c == '.' || c == '-') continue;
    digits = digits * 10 + (c - '0');
    exponent -= in_fraction ? 1 : 0;
  }
  return (text.front() == '-' ? -digits : digits) * power_of_ten(exponent);
}

// The digits of a value from the first to the last that is not zero, and the place of the last.
struct Digits {
  std::string text;
  int last_place = -kUnitPlaces;

  explicit Digits(Value value) {
    if (value < 0) value = -value;
    for (; value != 0 && value % 10 == 0; value /= 10) ++last_place;
    for (; value != 0; value /= 10) text.insert(text.begin(), static_cast<char>('0' + value % 10));
  }
};

// A trie of all the texts that the limits' digit counts allow.
class Texts {
 public:
  struct Node {
    std::array<std::uint32_t, kAlphabet.size()> children{};  // 0 for none.
    int value = -1;                                          // In values(), if it is a number.
    bool plain = false;
    bool is_scaled = false;  // It has several digits before any point, and an exponent.
  };

  explicit Texts(const SpellingLimits& limits) : nodes_(1) {
    std::vector<std::string> texts;
    for (const std::string& mantissa : mantissas(limits.digits)) {
      for (const std::string& exponent : exponents()) {
        texts.push_back(mantissa + exponent);
        texts.push_back("-" + texts.back());
      }
    }
    for (const std::string& text : texts) values_.push_back(value_of(text));
    std::ranges::sort(values_);
    values_.erase(std::unique(values_.begin(), values_.end()), values_.end());
    for (const std::string& text : texts) add(text);
  }

  const Node& node(std::uint32_t index) const { return nodes_[index]; }
  const std::vector<Value>& values() const { return values_; }

 private:
  static std::vector<std::string> mantissas(int digits) {
    std::vector<std::string> result{"0"};
    for (int zeros = 1; zeros <= digits; ++zeros) result.push_back("0." + std::string(zeros, '0'));
    for (int n = 1; std::ssize(std::to_string(n)) <= digits; ++n) {
      const std::string text = std::to_string(n);
      result.push_back(text);
      for (std::size_t i = 1; i < text.size(); ++i) {
        result.push_back(text.substr(0, i) + "." + text.substr(i));
      }
      for (int zeros = 0; zeros <= digits; ++zeros) {
        result.push_back("0." + std::string(zeros, '0') + text);
      }
    }
    return result;
  }

  // One digit long. The library treats "E" as "e", which the walk checks.
  static std::vector<std::string> exponents() {
    std::vector<std::string> result{""};
    for (const std::string start : {"e", "e+", "e-"}) {
      for (char digit = '0'; digit <= '9'; ++digit) result.push_back(start + digit);
    }
    return result;
  }

  void add(const std::string& text) {
    std::uint32_t index = 0;
    for (const char byte : text) {
      const std::size_t letter = kAlphabet.find(byte);
      if (nodes_[index].children[letter] == 0) {
        nodes_[index].children[letter] = static_cast<std::uint32_t>(nodes_.size());
        nodes_.emplace_back();
      }
      index = nodes_[index].children[letter];
    }
    nodes_[index].value =
        static_cast<int>(std::ranges::lower_bound(values_, value_of(text)) - values_.begin());
    nodes_[index].plain = text.find_first_of(".e") == text.npos && text != "-0";
    const std::size_t integer_digits = text.find_first_of(".e") - (text.front() == '-' ? 1 : 0);
    nodes_[index].is_scaled = text.find('e') != text.npos && integer_digits > 1;
  }

  std::vector<Node> nodes_;
  std::vector<Value> values_;
};

}  // namespace guideway::number::oracle
