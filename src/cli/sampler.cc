#include "cli/sampler.h"

#include <cctype>
#include <string_view>

namespace guideway::cli {
namespace {

constexpr std::uint16_t kTextless = 256;
constexpr std::uint16_t kStop = 257;

// Letters and digits fill the text, and what closes a string or a bracket ends it soon.
std::uint64_t weight_of(std::size_t group) {
  if (group == kTextless || group == kStop) return 1500;
  const auto byte = static_cast<char>(group);
  if (group >= 0x7F || (group < ' ' && byte != '\n')) return 1;
  if (byte == '"') return 1500;
  if (std::string_view("{[(,)]}").find(byte) != std::string_view::npos) return 400;
  if (std::islower(byte) != 0 || std::isdigit(byte) != 0) return 400;
  return std::isupper(byte) != 0 ? 100 : 30;
}

}  // namespace

Sampler::Sampler(const Vocabulary& vocabulary, std::uint64_t seed)
    : random_(seed), group_of_(vocabulary.size()) {
  for (TokenId token = 0; std::cmp_less(token, group_of_.size()); ++token) {
    const std::string_view bytes = vocabulary.token_bytes(token);
    group_of_[token] = bytes.empty() ? kTextless : static_cast<unsigned char>(bytes[0]);
  }
  for (const TokenId token : vocabulary.eos_token_ids()) group_of_[token] = kStop;
}

TokenId Sampler::draw(const Mask& mask) {
  for (std::vector<TokenId>& group : allowed_) group.clear();
  std::uint64_t total = 0;
  mask.for_each([&](TokenId token) {
    std::vector<TokenId>& group = allowed_[group_of_[token]];
    if (group.empty()) total += weight_of(group_of_[token]);
    group.push_back(token);
  });
  if (total == 0) {
    throw Error(ErrorCode::unsatisfiable, "no token of this vocabulary can continue the output");
  }
  std::uint64_t ticket = random_() % total;
  for (std::size_t group = 0;; ++group) {
    const std::vector<TokenId>& tokens = allowed_[group];
    const std::uint64_t weight = tokens.empty() ? 0 : weight_of(group);
    if (ticket < weight) return tokens[random_() % tokens.size()];
    ticket -= weight;
  }
}

}  // namespace guideway::cli
