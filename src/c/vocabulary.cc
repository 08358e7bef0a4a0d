#include "c/boundary.h"

using namespace guideway;
using namespace guideway::c;

namespace {

VocabularyOptions vocabulary_options_of(const guideway_vocabulary_options* options) {
  VocabularyOptions result;
  if (options == nullptr) return result;
  result.eos_token_ids = optional_ids_of(checked(options).eos_token_ids, "eos_token_ids");
  result.control_token_ids = ids_of(options->control_token_ids, "control_token_ids");
  result.added_token_ids = ids_of(options->added_token_ids, "added_token_ids");
  result.size = count_of(options->size);
  if (options->strips_leading_space >= 0) {
    result.strips_leading_space = options->strips_leading_space != 0;
  }
  return result;
}

}  // namespace

guideway_status guideway_vocabulary_options_init(guideway_vocabulary_options* options,
                                                 size_t size) {
  return initialize(options, size, [](guideway_vocabulary_options& defaults) {
    defaults.size = GUIDEWAY_UNSET;
    defaults.strips_leading_space = -1;
  });
}

guideway_status guideway_vocabulary_from_tokens(guideway_texts tokens,
                                                const guideway_vocabulary_options* options,
                                                guideway_vocabulary** vocabulary) {
  return create(vocabulary, [&] {
    return Vocabulary::from_tokens(strings_of(tokens, "a token"), vocabulary_options_of(options));
  });
}

guideway_status guideway_vocabulary_from_file(const char* path,
                                              const guideway_vocabulary_options* options,
                                              guideway_vocabulary** vocabulary) {
  return create(vocabulary, [&] {
    return Vocabulary::from_file(view_of(guideway_text_of(path), "the path"),
                                 vocabulary_options_of(options));
  });
}

guideway_status guideway_vocabulary_from_json(guideway_text text,
                                              const guideway_vocabulary_options* options,
                                              guideway_vocabulary** vocabulary) {
  return create(vocabulary, [&] {
    return Vocabulary::from_json(view_of(text, "the text"), vocabulary_options_of(options));
  });
}

void guideway_vocabulary_free(guideway_vocabulary* vocabulary) { delete vocabulary; }

guideway_status guideway_vocabulary_describe(const guideway_vocabulary* vocabulary,
                                             guideway_vocabulary_info* info) {
  return answer(info, [&] {
    const std::vector<TokenId>& stops = need(vocabulary, "the vocabulary").eos_token_ids();
    return guideway_vocabulary_info{vocabulary->size(),
                                    vocabulary->mask_words(),
                                    {stops.data(), stops.size()},
                                    vocabulary->strips_leading_space()};
  });
}

guideway_status guideway_vocabulary_describe_token(const guideway_vocabulary* vocabulary,
                                                   guideway_token token,
                                                   guideway_token_info* info) {
  return answer(info, [&] {
    const Vocabulary& tokens = need(vocabulary, "the vocabulary");
    return guideway_token_info{text_of(tokens.token_bytes(token)),
                               text_of(tokens.token_name(token)), tokens.is_control(token)};
  });
}

guideway_status guideway_vocabulary_find_token(const guideway_vocabulary* vocabulary,
                                               guideway_text name, guideway_token* token) {
  return answer(token, [&] {
    return need(vocabulary, "the vocabulary").find_token(view_of(name, "the name")).value_or(-1);
  });
}
