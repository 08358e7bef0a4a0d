// llama.cpp's tokens per second with no constraint, with Guideway and with its own grammar sampler,
// and the share of each token that goes on the constraint.
//
//   llama_speed MODEL_GGUF [ROUNDS]
//
// It decodes on one thread and reads that thread's CPU clock, so other programs disturb it little.

#include <fmt/core.h>
#include <guideway/guideway.h>
#include <guideway/llama_cpp.h>

#include <cmath>
#include <cstdlib>
#include <ctime>
#include <exception>
#include <string>
#include <vector>

#include "chat_model.h"

namespace {

// Both samplers get this grammar.
constexpr const char* kTicketGrammar = R"(
root ::= "{\"category\": " category ", \"urgent\": " bool ", \"users\": " int ", \"summary\": " string "}"
category ::= "\"billing\"" | "\"bug\"" | "\"account\"" | "\"other\""
bool ::= "true" | "false"
int ::= [1-9] [0-9]{0,3}
string ::= "\"" ([^"\\\x00-\x1f] | "\\" ["\\/bfnrt])* "\""
)";
constexpr const char* kTicketPrompt =
    "Triage this ticket as JSON, with a category, urgent, users and a summary of one sentence: "
    "Since this morning, 12 of us cannot log in, and the password reset page shows an error.";
constexpr int kLongestOutput = 64;

double thread_seconds() {
  timespec now = {};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

// One way to constrain, and its running totals.
struct Method {
  const char* name;
  llama_sampler_ptr constraint;
  // Sample freely, and mask only if that token is refused. llama.cpp's own programs do this.
  bool checks_first = false;
  int tokens = 0;
  double seconds = 0;
  double constraint_seconds = 0;

  template <typename Call, typename Argument>
  void timed(Call call, Argument argument) {
    if (!constraint) return;
    const double start = thread_seconds();
    call(constraint.get(), argument);
    constraint_seconds += thread_seconds() - start;
  }
};

class Generator {
 public:
  explicit Generator(const ChatModel& model)
      : model_(model),
        prompt_(model.tokenize_chat({{"user", kTicketPrompt}})),
        records_(llama_vocab_n_tokens(model.vocab())) {
    model_.decode(std::vector<llama_token>(prompt_.begin(), prompt_.end() - 1));
  }

  void generate(Method& method, std::uint32_t seed) {
    const llama_sampler_ptr chain(llama_sampler_chain_init(llama_sampler_chain_default_params()));
    llama_sampler_chain_add(chain.get(), llama_sampler_init_top_k(40));
    llama_sampler_chain_add(chain.get(), llama_sampler_init_temp(0.7F));
    llama_sampler_chain_add(chain.get(), llama_sampler_init_dist(seed));
    llama_memory_seq_rm(llama_get_memory(model_.context()), 0,
                        static_cast<llama_pos>(prompt_.size() - 1), -1);
    if (method.constraint) llama_sampler_reset(method.constraint.get());

    const double start = thread_seconds();
    llama_token token = prompt_.back();
    for (int step = 0; step < kLongestOutput; ++step) {
      model_.decode(llama_batch_get_one(&token, 1));
      token = pick(chain.get(), method, !method.checks_first);
      if (method.checks_first && !allows(method, token)) token = pick(chain.get(), method, true);
      method.timed(llama_sampler_accept, token);
      ++method.tokens;
      if (llama_vocab_is_eog(model_.vocab(), token)) break;
    }
    method.seconds += thread_seconds() - start;
  }

 private:
  llama_token pick(llama_sampler* chain, Method& method, bool masks) {
    const float* const logits = llama_get_logits_ith(model_.context(), -1);
    for (std::size_t id = 0; id < records_.size(); ++id) {
      records_[id] = {static_cast<llama_token>(id), logits[id], 0};
    }
    llama_token_data_array candidates = {records_.data(), records_.size(), -1, false};
    if (masks) method.timed(llama_sampler_apply, &candidates);
    llama_sampler_apply(chain, &candidates);
    return candidates.data[candidates.selected].id;
  }

  static bool allows(Method& method, llama_token token) {
    llama_token_data record = {token, 1, 0};
    llama_token_data_array one = {&record, 1, -1, false};
    method.timed(llama_sampler_apply, &one);
    return !std::isinf(record.logit);
  }

  const ChatModel& model_;
  std::vector<llama_token> prompt_;
  std::vector<llama_token_data> records_;
};

std::vector<Method> make_methods(const llama_vocab* vocab) {
  const guideway::Vocabulary vocabulary = guideway::llama_cpp::make_vocabulary(vocab);
  // Each has its own Compiler, so that each starts cold.
  const auto ours = [&](const guideway::MatcherOptions& options = {}) {
    return llama_sampler_ptr(guideway::llama_cpp::make_sampler(
        guideway::Compiler(vocabulary).ebnf(kTicketGrammar), options));
  };
  const auto theirs = [&] {
    return llama_sampler_ptr(llama_sampler_init_grammar(vocab, kTicketGrammar, "root"));
  };
  guideway::MatcherOptions budget;
  budget.max_tokens = kLongestOutput;
  std::vector<Method> methods;
  methods.push_back({"unconstrained", nullptr});
  methods.push_back({"Guideway, mask first", ours()});
  methods.push_back({"Guideway, check first", ours(), true});
  methods.push_back({"Guideway, mask first, max_tokens", ours(budget)});
  methods.push_back({"llama.cpp grammar, mask first", theirs()});
  methods.push_back({"llama.cpp grammar, check first", theirs(), true});
  return methods;
}

void measure(const std::string& path, int rounds) {
  llama_context_params parameters = llama_context_default_params();
  parameters.n_threads = parameters.n_threads_batch = 1;
  const ChatModel model(path, parameters);
  Generator generator(model);
  std::vector<Method> methods = make_methods(model.vocab());
  // The methods take turns, so that any drift in speed reaches them all.
  for (int round = 0; round < rounds; ++round) {
    for (Method& method : methods) generator.generate(method, round);
  }
  fmt::print("{:32} {:>7} {:>9} {:>20} {:>7}\n", "", "tokens", "tokens/s", "constraint us/token",
             "share");
  for (const Method& method : methods) {
    fmt::print("{:32} {:7} {:9.1f} {:20.1f} {:6.2f}%\n", method.name, method.tokens,
               method.tokens / method.seconds, 1e6 * method.constraint_seconds / method.tokens,
               100 * method.constraint_seconds / method.seconds);
  }
}

}  // namespace

int main(int argc, char** argv) {
  const int rounds = argc == 3 ? std::atoi(argv[2]) : 10;
  if (argc < 2 || argc > 3 || rounds < 1) {
    fmt::print(stderr, "usage: llama_speed MODEL_GGUF [ROUNDS]\n");
    return 2;
  }
  try {
    measure(argv[1], rounds);
  } catch (const std::exception& error) {
    fmt::print(stderr, "llama_speed: {}\n", error.what());
    return 1;
  }
}
