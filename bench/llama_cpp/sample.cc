// The llama.cpp half of bench/validity.py. Reads a job as JSON, and prints its outputs as JSON.
//
//   llama_sample MODEL_GGUF THREADS < job.json

#include <guideway/guideway.h>
#include <guideway/llama_cpp.h>

#include <exception>
#include <iostream>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "chat_model.h"

namespace {

using nlohmann::json;

guideway::Constraint compile_job(const json& source, const guideway::Compiler& compiler) {
  // Schemas come as text, since this JSON type would sort their keys.
  if (source.contains("request")) return compiler.request(source["request"].get<std::string>());
  if (source.contains("ban")) {
    return compiler.ban_words(source["ban"].get<std::vector<std::string>>(),
                              {.ignore_case = source.at("ignore_case").get<bool>()});
  }
  return compiler.tools(source.at("tools").get<std::string>(),
                        guideway::ToolFormat::named(source.at("format").get<std::string>()));
}

struct Sample {
  llama_sampler_ptr chain;
  llama_sampler* guide = nullptr;  // In the chain, if there is a constraint.
  std::vector<llama_token> tokens;
  std::int32_t row = -1;  // Of its logits. All start from the prompt's last.
  bool finished = false;
};

std::vector<Sample> start_samples(const json& job, const ChatModel& model) {
  std::optional<guideway::Constraint> constraint;
  if (!job.at("constraint").is_null()) {
    const guideway::Compiler compiler(guideway::llama_cpp::make_vocabulary(model.vocab()));
    constraint = compile_job(job["constraint"], compiler);
  }
  guideway::MatcherOptions options;
  options.max_tokens = job.at("max_tokens").get<std::size_t>();
  std::vector<Sample> samples(job.at("samples").get<std::size_t>());
  std::uint32_t seed = 0;
  for (Sample& sample : samples) {
    sample.chain.reset(llama_sampler_chain_init(llama_sampler_chain_default_params()));
    const auto add = [&](llama_sampler* next) {
      llama_sampler_chain_add(sample.chain.get(), next);
    };
    if (constraint) add(sample.guide = guideway::llama_cpp::make_sampler(*constraint, options));
    add(llama_sampler_init_top_k(job.at("top_k").get<std::int32_t>()));
    add(llama_sampler_init_temp(job.at("temperature").get<float>()));
    add(llama_sampler_init_dist(seed++));
  }
  return samples;
}

// Decodes the prompt once, and shares its cache between the sequences.
llama_pos decode_prompt(const json& job, const ChatModel& model, llama_seq_id sequences) {
  const auto text = [](const json& value) { return value.get_ref<const std::string&>().c_str(); };
  std::vector<llama_chat_message> messages;
  for (const json& message : job.at("messages")) {
    messages.push_back({text(message.at("role")), text(message.at("content"))});
  }
  const std::vector<llama_token> prompt = model.tokenize_chat(messages);
  model.decode(prompt);
  for (llama_seq_id sequence = 1; sequence < sequences; ++sequence) {
    llama_memory_seq_cp(llama_get_memory(model.context()), 0, sequence, -1, -1);
  }
  return static_cast<llama_pos>(prompt.size());
}

// Samples a token for each unfinished sequence, and decodes them as one batch.
void step(const ChatModel& model, std::vector<Sample>& samples, llama_pos position) {
  std::vector<llama_token> tokens;
  std::vector<llama_seq_id> sequences;
  for (Sample& sample : samples) {
    if (sample.finished) continue;
    const llama_token token = llama_sampler_sample(sample.chain.get(), model.context(), sample.row);
    sample.finished = llama_vocab_is_eog(model.vocab(), token);
    if (sample.finished) continue;
    sample.row = static_cast<std::int32_t>(tokens.size());
    sample.tokens.push_back(token);
    tokens.push_back(token);
    sequences.push_back(static_cast<llama_seq_id>(&sample - samples.data()));
  }
  if (tokens.empty()) return;
  std::vector<llama_pos> positions(tokens.size(), position);
  std::vector<std::int32_t> ones(tokens.size(), 1);
  std::vector<std::int8_t> wants_logits(tokens.size(), 1);
  std::vector<llama_seq_id*> owners;
  owners.reserve(sequences.size());
  for (llama_seq_id& sequence : sequences) owners.push_back(&sequence);
  model.decode({static_cast<std::int32_t>(tokens.size()), tokens.data(), nullptr, positions.data(),
                ones.data(), owners.data(), wants_logits.data()});
}

json run_job(const std::string& path, std::int32_t threads, const json& job) {
  constexpr std::int32_t kLongestPrompt = 512;
  const auto count = job.at("samples").get<std::int32_t>();
  const auto max_tokens = job.at("max_tokens").get<std::int32_t>();
  llama_context_params parameters = llama_context_default_params();
  parameters.n_ctx = kLongestPrompt + count * max_tokens;
  parameters.n_seq_max = count;
  parameters.kv_unified = true;
  parameters.n_threads = parameters.n_threads_batch = threads;
  const ChatModel model(path, parameters);

  std::vector<Sample> samples = start_samples(job, model);
  const llama_pos start = decode_prompt(job, model, count);
  for (llama_pos position = start; position < start + max_tokens; ++position) {
    step(model, samples, position);
  }
  json outputs = json::array();
  for (const Sample& sample : samples) {
    if (sample.guide != nullptr) guideway::llama_cpp::throw_if_failed(sample.guide);
    outputs.push_back({model.detokenize(sample.tokens), sample.finished});
  }
  return outputs;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: llama_sample MODEL_GGUF THREADS < JOB_JSON\n";
    return 2;
  }
  try {
    const json outputs = run_job(argv[1], std::stoi(argv[2]), json::parse(std::cin));
    std::cout << outputs.dump(-1, ' ', true, json::error_handler_t::replace) << '\n';
  } catch (const std::exception& error) {
    std::cerr << "llama_sample: " << error.what() << '\n';
    return 1;
  }
}
