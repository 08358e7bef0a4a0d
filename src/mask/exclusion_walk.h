#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "index/index.h"
#include "parser/items.h"

namespace guideway::mask {

// Turns "this terminal, but none of these literals" into a terminal that the index can scan. Only
// the token beginnings that lead to nothing but excluded literals need to go. Those are few, and
// nearly always the same (the byte that ends the terminal), so the index knows the result already.
class ExclusionWalk {
 public:
  // Null if no token is left. With `skips_space`, the tokens that start with a space go too.
  const terminal::DfaState* narrow(index::Index& index, terminal::Store& terminals,
                                   index::TrieCursor in_tokens, const parser::ScanItem& item,
                                   bool skips_space);

 private:
  struct Step {
    index::TrieCursor in_tokens;
    parser::ScanItem item;
    std::size_t depth;
    char byte;
  };

  void push_steps(index::Index& index, terminal::Store& terminals, const Step& from);

  std::vector<Step> steps_;
  std::string path_;
  std::vector<std::string> dead_ends_;
  std::vector<std::string_view> prefixes_;
};

}  // namespace guideway::mask
