#pragma once

#include <llama-cpp.h>

#include <cstdint>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

// Plain llama.cpp: a loaded model and its context. Nothing here is particular to Guideway.
class ChatModel {
 public:
  ChatModel(const std::string& path, const llama_context_params& parameters) {
    llama_log_set(print_errors, nullptr);
    ggml_backend_load_all();
    model_.reset(llama_model_load_from_file(path.c_str(), llama_model_default_params()));
    if (model_) context_.reset(llama_init_from_model(model_.get(), parameters));
    if (!context_) throw std::runtime_error("cannot load the model " + path);
  }

  const llama_vocab* vocab() const { return llama_model_get_vocab(model_.get()); }
  llama_context* context() const { return context_.get(); }

  // The conversation in the model's chat template, up to the start of the next reply.
  std::vector<llama_token> tokenize_chat(const std::vector<llama_chat_message>& messages) const {
    const char* const format = llama_model_chat_template(model_.get(), nullptr);
    const std::int32_t length =
        llama_chat_apply_template(format, messages.data(), messages.size(), true, nullptr, 0);
    if (length < 0) throw std::runtime_error("llama.cpp does not know the model's chat template");
    std::string text(length, '\0');
    llama_chat_apply_template(format, messages.data(), messages.size(), true, text.data(), length);

    const std::int32_t count =
        -llama_tokenize(vocab(), text.data(), length, nullptr, 0, true, true);
    std::vector<llama_token> tokens(count);
    llama_tokenize(vocab(), text.data(), length, tokens.data(), count, true, true);
    return tokens;
  }

  std::string detokenize(const std::vector<llama_token>& tokens) const {
    const auto write = [&](std::string& text) {
      return llama_detokenize(vocab(), tokens.data(), static_cast<std::int32_t>(tokens.size()),
                              text.data(), static_cast<std::int32_t>(text.size()), false, true);
    };
    std::string text;
    text.resize(-write(text));
    text.resize(write(text));
    return text;
  }

  void decode(const llama_batch& batch) const {
    if (static_cast<std::uint32_t>(batch.n_tokens) > llama_n_batch(context()) ||
        llama_decode(context(), batch) != 0) {
      throw std::runtime_error("the tokens do not fit in the model's context");
    }
  }

  // Appends the tokens to sequence 0.
  void decode(std::vector<llama_token> tokens) const {
    decode(llama_batch_get_one(tokens.data(), static_cast<std::int32_t>(tokens.size())));
  }

 private:
  static void print_errors(ggml_log_level level, const char* text, void* /*data*/) {
    if (level == GGML_LOG_LEVEL_ERROR) std::fputs(text, stderr);
  }

  llama_model_ptr model_;
  llama_context_ptr context_;
};
