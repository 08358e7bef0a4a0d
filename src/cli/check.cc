#include "cli/command.h"
#include "cli/input.h"
#include "cli/mismatch.h"
#include "support/format.h"

namespace guideway::cli {

ExitStatus check(const Constraint& constraint, const Arguments& arguments) {
  const Painter paint{arguments.color};
  const std::vector<Text> texts = load_texts(constraint, arguments);
  if (texts.empty()) fmt::print("{}\n", paint(Color::green, "compiles"));
  ExitStatus status = kSuccess;
  for (const auto& [name, bytes] : texts) {
    if (const std::optional<Mismatch> mismatch = find_mismatch(constraint, bytes)) {
      fmt::print("{}", explain(*mismatch, name, bytes, paint));
      status = kRefused;
    } else {
      fmt::print("{}: {}\n", visible(name), paint(Color::green, "matches"));
    }
  }
  return status;
}

}  // namespace guideway::cli
