#pragma once

// A sampler and a decoding loop for llama.cpp. They are all in headers, so that they compile
// against the host's own llama.h and the library never depends on one.

#include "guideway/llama_cpp/generate.h"
#include "guideway/llama_cpp/sampler.h"
#include "guideway/llama_cpp/vocabulary.h"
