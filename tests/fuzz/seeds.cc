#include <fstream>

#include "fuzz/targets.h"

namespace guideway::test {

std::vector<std::string> FuzzTarget::seeds() const {
  std::ifstream file(std::string(GUIDEWAY_TESTS_DIR "/fuzz/seeds/").append(name).append(".txt"));
  std::vector<std::string> parts;
  bool is_new = true;
  for (std::string line; std::getline(file, line); is_new = line == "----") {
    if (line == "----") continue;
    (is_new ? parts.emplace_back() : parts.back() += '\n') += line;
  }
  return parts;
}

}  // namespace guideway::test
