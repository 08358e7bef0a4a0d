#include "runtime/lease.h"

#include <thread>
#include <utility>
#include <vector>

#include "guideway/error.h"

namespace guideway::runtime {

void Leases::revoke_retired(const Spares& spares) {
  std::vector<std::shared_ptr<Program>> revoked;  // Freed after the lock is released.
  const MutexLock lock(mutex_);
  revoked.reserve(2 * count_);
  for (Lease* lease = first_; lease != nullptr; lease = lease->next_) {
    if (!lease->try_take(Lease::State::paused)) continue;
    Lease::Programs& programs = lease->programs_;
    for (std::shared_ptr<Program>* program : {&programs.current, &programs.next}) {
      if (*program == nullptr) continue;
      const Cache& cache = (*program)->cache();
      if (cache.is_retired() && !spares(cache, programs)) revoked.push_back(std::move(*program));
    }
    lease->state_.store(Lease::State::idle, std::memory_order_release);
  }
}

Lease::Lease(Leases& all) : all_(all) {
  const MutexLock lock(all_.mutex_);
  next_ = std::exchange(all_.first_, this);
  if (next_ != nullptr) next_->previous_ = this;
  ++all_.count_;
}

Lease::~Lease() {
  const MutexLock lock(all_.mutex_);
  (previous_ != nullptr ? previous_->next_ : all_.first_) = next_;
  if (next_ != nullptr) next_->previous_ = previous_;
  --all_.count_;
}

void Lease::wait_to_take(State state) {
  do {
    if (state_.load(std::memory_order_relaxed) == State::busy) {
      throw Error(ErrorCode::invalid_argument, "the matcher is in use by another call");
    }
    std::this_thread::yield();
  } while (!try_take(state));
}

}  // namespace guideway::runtime
