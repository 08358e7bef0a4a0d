#include "guideway/vocabulary.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <functional>
#include <random>
#include <set>

#include "guideway/error.h"

namespace guideway {
namespace {

using Ids = std::vector<TokenId>;
using Texts = std::vector<std::string>;

constexpr std::string_view kByteLevelTokenizer = R"({
  "added_tokens": [{"id": 5, "content": "<|end|>", "special": true},
                   {"id": 7, "content": "<Ġ▁>", "special": false},
                   {"id": 8, "content": "é", "special": false}],
  "decoder": {"type": "ByteLevel", "add_prefix_space": true},
  "model": {"type": "BPE", "unk_token": null,
            "vocab": {"a": 0, "ĠaĊ": 1, "Ã©": 2, "ÿĀġŃ": 3, "Ġ中": 4}}})";

constexpr std::string_view kByteFallbackTokenizer = R"({
  "added_tokens": [{"id": 1, "content": "</s>", "special": true},
                   {"id": 5, "content": "▁▁", "special": false}],
  "decoder": {"type": "Sequence", "decoders": [
    {"type": "Replace", "pattern": {"String": "▁"}, "content": " "}, {"type": "ByteFallback"},
    {"type": "Fuse"}, {"type": "Strip", "content": " ", "start": 1, "stop": 0}]},
  "model": {"type": "BPE", "unk_token": "<unk>",
            "vocab": {"<unk>": 0, "</s>": 1, "<0xFF>": 2, "▁a▁é": 3, "<0xZZ>": 4, "▁▁": 5}}})";

VocabularyOptions stopping_at(Ids ids) {
  VocabularyOptions options;
  options.eos_token_ids = std::move(ids);
  return options;
}

Texts all_token_bytes(const Vocabulary& vocabulary) {
  Texts texts;
  while (texts.size() < vocabulary.size()) {
    texts.emplace_back(vocabulary.token_bytes(static_cast<TokenId>(texts.size())));
  }
  return texts;
}

void expect_failure(const std::function<void()>& call, ErrorCode code, std::string_view part) {
  try {
    call();
    ADD_FAILURE() << "no error with " << part;
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), code) << error.what();
    EXPECT_NE(std::string_view(error.what()).find(part), std::string_view::npos) << error.what();
  }
}

TEST(Vocabulary, ControlTokensHaveANameAndNoText) {
  VocabularyOptions options = stopping_at({4, 2, 4});
  options.control_token_ids = {3};
  const Vocabulary vocabulary = Vocabulary::from_tokens({"a", "", "<e>", "<c>", "<e>"}, options);
  EXPECT_EQ(all_token_bytes(vocabulary), (Texts{"a", "", "", "", ""}));
  EXPECT_EQ(vocabulary.eos_token_ids(), (Ids{2, 4}));
  EXPECT_FALSE(vocabulary.is_control(1));
  EXPECT_TRUE(vocabulary.is_control(2));
  EXPECT_EQ(vocabulary.token_name(3), "<c>");
  EXPECT_EQ(vocabulary.token_name(0), "");
  EXPECT_EQ(vocabulary.find_token("<e>"), 2);
  EXPECT_EQ(vocabulary.find_token("a"), std::nullopt);
}

TEST(Vocabulary, SizePadsOrCuts) {
  VocabularyOptions options = stopping_at({0});
  options.control_token_ids = {2};
  options.size = 33;
  const Vocabulary padded = Vocabulary::from_tokens({"<e>", "a", "<c>"}, options);
  EXPECT_EQ(padded.mask_words(), 2U);
  EXPECT_EQ(padded.token_bytes(32), "");
  options.size = 2;
  const Vocabulary cut = Vocabulary::from_tokens({"<e>", "a", "<c>"}, options);
  EXPECT_EQ(all_token_bytes(cut), (Texts{"", "a"}));
  EXPECT_EQ(cut.find_token("<c>"), std::nullopt);
}

TEST(Vocabulary, RefusesBadArguments) {
  constexpr ErrorCode kCode = ErrorCode::invalid_argument;
  const Texts tokens = {"a", "b"};
  expect_failure([&] { Vocabulary::from_tokens(tokens, {}); }, kCode, "give eos_token_ids");
  expect_failure([&] { Vocabulary::from_tokens(tokens, stopping_at({2})); }, kCode, "stop token 2");
  expect_failure([&] { Vocabulary::from_tokens(Texts(), stopping_at({})); }, kCode, "not 0");
  VocabularyOptions options = stopping_at({});
  const Vocabulary vocabulary = Vocabulary::from_tokens(tokens, options);
  expect_failure([&] { vocabulary.token_bytes(-1); }, kCode, "token -1 is outside");
  expect_failure([&] { vocabulary.token_name(2); }, kCode, "token 2 is outside");
  options.control_token_ids = {-1};
  expect_failure([&] { Vocabulary::from_tokens(tokens, options); }, kCode, "control token -1");
  options.size = std::size_t{1} << 30;
  expect_failure([&] { Vocabulary::from_tokens(tokens, options); }, kCode, "holds 1 to");
}

TEST(TokenizerJson, ByteLevel) {
  const Vocabulary vocabulary = Vocabulary::from_json(kByteLevelTokenizer, stopping_at({}));
  EXPECT_EQ(all_token_bytes(vocabulary), (Texts{"a", " a\n", "é", std::string("\xFF\0\x7F\xAD", 4),
                                                "Ġ中", "", "", "<Ġ▁>", "é"}));
  EXPECT_TRUE(vocabulary.is_control(5));
  EXPECT_FALSE(vocabulary.is_control(7));
  EXPECT_EQ(vocabulary.find_token("<Ġ▁>"), 7);
  EXPECT_FALSE(vocabulary.strips_leading_space());
}

TEST(TokenizerJson, ByteFallback) {
  VocabularyOptions options = stopping_at({1});
  const Vocabulary vocabulary = Vocabulary::from_json(kByteFallbackTokenizer, options);
  EXPECT_EQ(all_token_bytes(vocabulary), (Texts{"", "", "\xFF", " a é", "<0xZZ>", "  "}));
  EXPECT_EQ(vocabulary.find_token("<unk>"), 0);
  EXPECT_EQ(vocabulary.token_name(5), "▁▁");
  EXPECT_TRUE(vocabulary.strips_leading_space());
  options.strips_leading_space = false;
  EXPECT_FALSE(Vocabulary::from_json(kByteFallbackTokenizer, options).strips_leading_space());
}

TEST(TokenizerJson, Unigram) {
  const Vocabulary vocabulary = Vocabulary::from_json(
      R"({"decoder": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"},
          "model": {"unk_id": 1, "vocab": [["▁a", -1.5], ["<unk>", 0], ["<0x41>", -2]]}})",
      stopping_at({}));
  EXPECT_EQ(all_token_bytes(vocabulary), (Texts{" a", "", "<0x41>"}));
  EXPECT_TRUE(vocabulary.strips_leading_space());
}

TEST(TokenizerJson, RefusesWhatItCannotRead) {
  const auto check = [](const std::string& decoder, const std::string& vocab, ErrorCode code,
                        std::string_view part) {
    const std::string text = R"({"decoder":)" + decoder + R"(,"model":{"vocab":)" + vocab + "}}";
    expect_failure([&] { Vocabulary::from_json(text, stopping_at({})); }, code, part);
  };
  check(R"({"type":"WordPiece"})", "{}", ErrorCode::unsupported, "\"WordPiece\" is not supported");
  check("null", "{}", ErrorCode::unsupported, "no \"decoder\"");
  check(R"({"type":"Replace","pattern":{"Regex":"a"}})", "{}", ErrorCode::unsupported, "regex");
  check(R"({"type":"Strip","content":" ","start":1,"stop":0})", "{}", ErrorCode::unsupported,
        "\"Strip\"");
  const std::string decoder = R"({"type":"ByteLevel"})";
  for (const std::string id : {"-1", "1.5", "99999999999999999999", "16777216", "\"1\""}) {
    check(decoder, R"({"a":)" + id + "}", ErrorCode::syntax, "at /model/vocab/a");
  }
  check(decoder, R"({"a":0,"b":0})", ErrorCode::syntax, "same id");
  check(decoder, "[[]]", ErrorCode::syntax, "at /model/vocab/0");
  check(decoder, "null", ErrorCode::syntax, "\"vocab\" is missing");
  check(decoder, "{", ErrorCode::syntax, "tokenizer.json: invalid JSON");
}

class ModelFolder : public testing::Test {
 protected:
  ModelFolder() {
    std::filesystem::create_directories(folder_);
    write("tokenizer.json", "\xEF\xBB\xBF" + std::string(kByteLevelTokenizer) + "\r\n");
  }
  ~ModelFolder() override { std::filesystem::remove_all(folder_); }

  const std::filesystem::path& folder() const { return folder_; }
  void write(const char* name, std::string_view text) { std::ofstream(folder_ / name) << text; }
  Ids stops() const { return Vocabulary::from_file(folder_ / "tokenizer.json").eos_token_ids(); }

 private:
  std::filesystem::path folder_ =
      testing::TempDir() + "modèle " + std::to_string(std::random_device()());
};

TEST_F(ModelFolder, StopTokensAreNeverGuessed) {
  write("tokenizer_config.json", R"({"eos_token": null})");
  expect_failure([&] { stops(); }, ErrorCode::invalid_argument, "give eos_token_ids");
  EXPECT_EQ(Vocabulary::from_file(folder(), stopping_at({5})).eos_token_ids(), Ids{5});
}

TEST_F(ModelFolder, NewerFilesOverrideOlderOnes) {
  write("special_tokens_map.json", R"({"eos_token": "ĠaĊ"})");
  EXPECT_EQ(stops(), Ids{1});
  write("tokenizer_config.json", R"({"eos_token": {"content": "<|end|>"}})");
  EXPECT_EQ(stops(), Ids{5});
  write("config.json", R"({"text_config": {"eos_token_id": 2}})");
  EXPECT_EQ(stops(), (Ids{2, 5}));
  write("generation_config.json", R"({"eos_token_id": [7, 5]})");
  EXPECT_EQ(stops(), (Ids{5, 7}));
  EXPECT_EQ(Vocabulary::from_file(folder(), stopping_at({0})).eos_token_ids(), Ids{0});
}

TEST_F(ModelFolder, AConfigMayHavePythonsNumbers) {
  write("config.json", R"({"limit": [-Infinity,Infinity], "a": NaN, "NaN": 1, "eos_token_id": 2})");
  EXPECT_EQ(stops(), Ids{2});
}

TEST_F(ModelFolder, OtherTokenizerFilesGetAdvice) {
  for (const char* name : {"tokenizer.model", "tokenizer.model.v3", "a.tiktoken", "tekken.json"}) {
    expect_failure([&] { Vocabulary::from_file(folder() / name); }, ErrorCode::unsupported,
                   "from_transformers");
  }
  expect_failure([&] { Vocabulary::from_file(folder() / "model.gguf"); }, ErrorCode::unsupported,
                 "make_vocabulary");
}

TEST_F(ModelFolder, ErrorsNameTheFile) {
  expect_failure([&] { Vocabulary::from_file(folder() / "absent.json"); },
                 ErrorCode::invalid_argument, "absent.json: No such file");
  write("tokenizer_config.json", R"({"eos_token": "</s>"})");
  expect_failure([&] { stops(); }, ErrorCode::invalid_argument, "lacks the stop token \"</s>\"");
  write("config.json", "{");
  expect_failure([&] { stops(); }, ErrorCode::syntax, "/config.json: invalid JSON");
}

TEST(TokenizerJson, PublishedTokenizers) {
  struct Facts {
    const char* name;
    std::size_t size;
    TokenId stop;
    int controls;
    std::size_t longest;
  };
  const std::filesystem::path data = GUIDEWAY_TEST_DATA;
  if (data.empty()) GTEST_SKIP() << "GUIDEWAY_TEST_DATA is not set";
  for (const Facts& facts :
       {Facts{"qwen3", 151669, 151645, 14, 128}, Facts{"llama3", 128256, 128009, 256, 128},
        Facts{"deepseek_v3", 128815, 1, 804, 128}, Facts{"gptoss", 200019, 200002, 21, 128},
        Facts{"gemma3", 262145, 106, 9, 48}, Facts{"llama2", 32000, 2, 3, 25}}) {
    SCOPED_TRACE(facts.name);
    const Vocabulary vocabulary = Vocabulary::from_file(data / "tokenizers" / facts.name);
    const Texts texts = all_token_bytes(vocabulary);
    std::set<char> single_bytes;
    for (const std::string& text : texts) {
      if (text.size() == 1) single_bytes.insert(text[0]);
    }
    EXPECT_EQ(vocabulary.size(), facts.size);
    EXPECT_EQ(vocabulary.eos_token_ids(), Ids{facts.stop});
    EXPECT_EQ(std::ranges::count(texts, ""), facts.controls);
    EXPECT_EQ(std::ranges::max(texts, {}, &std::string::size).size(), facts.longest);
    EXPECT_EQ(single_bytes.size(), 256U);
    EXPECT_EQ(vocabulary.strips_leading_space(), facts.name == std::string_view("llama2"));
  }
}

}  // namespace
}  // namespace guideway
