// A decoding loop whose model is pure noise, and whose output is still a valid support ticket.
//
//   quickstart [tokenizer.json]

#include <guideway/guideway.h>

#include <algorithm>
#include <cstdint>
#include <exception>
#include <iostream>
#include <random>
#include <string>
#include <vector>

namespace {

constexpr const char* kTicketSchema = R"({
  "type": "object",
  "properties": {
    "id": {"type": "string", "pattern": "^T-[0-9]{5}$"},
    "summary": {"type": "string", "minLength": 10, "maxLength": 40},
    "category": {"enum": ["billing", "bug", "account", "other"]},
    "priority": {"enum": ["low", "normal", "high", "urgent"]},
    "affected_users": {"type": "integer", "minimum": 1, "maximum": 500},
    "due": {"type": "string", "format": "date"},
    "needs_reply": {"type": "boolean"}
  },
  "required": ["id", "summary", "category", "priority", "affected_users", "due", "needs_reply"],
  "additionalProperties": false
})";

guideway::Vocabulary small_vocabulary() {
  std::vector<std::string> tokens = {"<eos>",    "{\"",    "\": ",     "\", \"",  "true",  "false",
                                     " invoice", " login", " refund",  " fails",  " late", " the",
                                     " cannot",  " page",  " account", " export", " slow", " my"};
  for (const char c : std::string("abcdefghijklmnopqrstuvwxyzT0123456789 _-{}\":,")) {
    tokens.emplace_back(1, c);
  }
  guideway::VocabularyOptions options;
  options.eos_token_ids = std::vector<guideway::TokenId>{0};
  return guideway::Vocabulary::from_tokens(tokens, options);
}

std::string generate(const guideway::Constraint& constraint) {
  const guideway::Vocabulary& vocabulary = constraint.vocabulary();
  std::vector<std::uint32_t> mask(vocabulary.mask_words());
  std::vector<float> logits(vocabulary.size());
  std::mt19937 random(std::random_device{}());
  std::normal_distribution<float> noise;
  std::string text;

  guideway::Matcher matcher(constraint);  // One for each sequence.
  while (!matcher.is_finished()) {
    for (float& logit : logits) logit = noise(random);  // A model would run here.
    matcher.fill_mask(mask);
    guideway::apply_mask(mask, logits);  // Tokens that cannot lead to a ticket become -inf.
    const auto best = std::max_element(logits.begin(), logits.end());
    const auto token = static_cast<guideway::TokenId>(best - logits.begin());
    if (!matcher.accept(token)) throw std::runtime_error("the sampler chose a masked token");
    text += vocabulary.token_bytes(token);
  }
  return text;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
    std::cerr << "usage: quickstart [tokenizer.json]\n";
    return 2;
  }
  try {
    // One Compiler for each model: it keeps what it learns about the vocabulary.
    const guideway::Compiler compiler(argc == 2 ? guideway::Vocabulary::from_file(argv[1])
                                                : small_vocabulary());
    guideway::JsonSchemaOptions options;
    options.whitespace = guideway::Whitespace::spaced;
    std::cout << generate(compiler.json_schema(kTicketSchema, options)) << '\n';
  } catch (const std::exception& error) {
    std::cerr << "quickstart: " << error.what() << '\n';
    return 1;
  }
}
