#include "support/work.h"

#include "guideway/error.h"
#include "support/format.h"
#include "support/thread_scratch.h"

namespace guideway {
namespace {

bool is_past(std::size_t used, std::size_t limit, std::size_t extra) {
  return used > limit && used - limit > extra;
}

}  // namespace

void throw_limit_exceeded(const char* limit_name, std::size_t limit) {
  throw Error(ErrorCode::limit_exceeded,
              fmt::format("the limit {} ({}) was exceeded", limit_name, limit));
}

void check_cancellation(const std::atomic<bool>* cancelled) {
  if (cancelled != nullptr && cancelled->load(std::memory_order_relaxed)) {
    throw Error(ErrorCode::cancelled, "the compile was cancelled");
  }
}

void WorkScope::review() {
  if (is_past(spent_, work_, extra_work_)) throw_limit_exceeded(limit_name_, work_);
  check_cancellation(cancelled_);
  next_review_ = spent_ + kWorkBetweenReviews;
  if (spent_ <= work_) next_review_ = std::min(next_review_, work_);
}

// A call that did much work may have left the scratch memory large, so it is freed. The next such
// call has to grow it again, which costs little beside the rest of its work.
void WorkScope::end_long_call() const noexcept {
  constexpr std::size_t kWorkWorthRegrowing = 100'000;
  if (outer_ == nullptr && spent_ > kWorkWorthRegrowing) ThreadScratch::release_all();
}

void spend_bytes(std::size_t bytes) {
  WorkScope* scope = WorkScope::current;
  if (scope == nullptr) return;
  check_cancellation(scope->cancelled_);
  const std::size_t held = scope->held_ + bytes;
  if (held < bytes || is_past(held, scope->bytes_, scope->extra_bytes_)) {
    throw_limit_exceeded("constraint_bytes", scope->bytes_);
  }
  scope->held_ = held;
}

void refund_bytes(std::size_t bytes) noexcept {
  if (WorkScope* scope = WorkScope::current) scope->held_ -= std::min(bytes, scope->held_);
}

}  // namespace guideway
