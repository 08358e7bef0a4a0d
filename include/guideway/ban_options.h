#pragma once

namespace guideway {

struct BanOptions {
  // Also ban the words in other cases, by Unicode's simple case folding.
  bool ignore_case = false;
  // Ban a word only where no letter, mark, digit or underscore runs on into it from either side.
  bool whole_words = false;
};

}  // namespace guideway
