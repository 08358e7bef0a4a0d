#include <gtest/gtest.h>

#include <string>
#include <utility>

#include "guideway/error.h"
#include "support/flat_set.h"
#include "support/memo.h"
#include "support/work.h"

namespace guideway {
namespace {

TEST(Memo, KeepsTheFirstValueStoredAndItsOwnCopyOfTheKey) {
  Arena arena;
  Mutex mutex;
  Memo<std::pair<SpanKey<char>, int>, int> memo(arena);
  std::string text = "key";
  // The inner call stands for another thread that gets in while the outer one computes.
  const int& value = memo.get_concurrently(mutex, {{text}, 1}, [&] {
    memo.get(mutex, {{text}, 1}, [] { return 10; });
    return 20;
  });
  EXPECT_EQ(value, 10);
  text.front() = 'x';
  EXPECT_EQ(memo.find({{text}, 1}), nullptr);
  EXPECT_EQ(memo.find({{std::string_view("key")}, 1}), &value);
}

TEST(FlatSet, NumbersItsKeysInOrderHoweverMuchRoomItHas) {
  FlatSet<std::uint32_t> set;
  for (const std::size_t room : {0, 5, 13, 1000}) {
    set.clear();
    for (std::uint32_t i = 0; i < 300; ++i) {
      if (i == 3) set.reserve(room);
      ASSERT_EQ(set.find(7 * i), std::nullopt);
      ASSERT_EQ(set.number(7 * i), std::pair(i, true));
      ASSERT_EQ(set.number(7 * (i / 2)), std::pair(i / 2, false));
      ASSERT_EQ(set.find(7 * i), i);
    }
  }
}

TEST(FlatSet, KeysThatCollideSpendWork) {
  struct Colliding {
    int id;
    bool operator==(const Colliding&) const = default;
    static std::uint64_t hash() { return 0; }
  };
  FlatSet<Colliding> set;
  const WorkScope scope("compile_work", 10'000, 8);
  const auto fill = [&] {
    for (int id = 0; id < 1000; ++id) set.insert({id});
  };
  EXPECT_THROW(fill(), Error);
}

}  // namespace
}  // namespace guideway
