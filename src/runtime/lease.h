#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "runtime/program.h"
#include "support/mutex.h"

namespace guideway::runtime {

class Leases;

// A matcher's or a constraint's hold on its Program. It can be revoked between two uses, so that an
// idle holder does not keep a retired cache alive.
class Lease {
 public:
  enum class State : std::uint8_t {
    idle,
    busy,    // In a call. To ask for the lease now is misuse.
    paused,  // Being copied or revoked. Others wait.
  };

  struct Programs {
    std::shared_ptr<Program> current;  // Null once it has been revoked.
    std::shared_ptr<Program> next;     // The one that a matcher is moving to, if any.
    bool has_steps = false;            // It is a matcher's, and a revocation would cost a replay.
    bool is_moving = false;            // The matcher has been called since this was last cleared.
  };

  // Access to the programs. It costs one atomic operation on memory that no other thread touches.
  class Use {
   public:
    // Throws if the lease is busy.
    explicit Use(Lease& lease, State state = State::busy) : lease_(lease) {
      if (!lease.try_take(state)) [[unlikely]] {
        lease.wait_to_take(state);
      }
    }
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use() { lease_.state_.store(State::idle, std::memory_order_release); }

    Programs& programs() const { return lease_.programs_; }

   private:
    Lease& lease_;
  };

  explicit Lease(Leases& all);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease();

 private:
  friend class Leases;

  bool try_take(State state) {
    State expected = State::idle;
    return state_.compare_exchange_strong(expected, state, std::memory_order_acquire);
  }
  void wait_to_take(State state);

  std::atomic<State> state_ = State::idle;
  Programs programs_;  // For whoever took the state from idle.
  Leases& all_;
  Lease* previous_ = nullptr;
  Lease* next_ = nullptr;
};

// All the leases of one Compiler. It must outlive them.
class Leases {
 public:
  // Takes the programs of retired caches from their holders, but for the leases that `spares`
  // names. It passes over those that are in use.
  using Spares = std::function<bool(const Cache& cache, Lease::Programs& programs)>;
  void revoke_retired(const Spares& spares);

 private:
  friend class Lease;

  Mutex mutex_;  // Guards the links. No other lock is taken under it.
  Lease* first_ GUIDEWAY_GUARDED_BY(mutex_) = nullptr;
  std::size_t count_ GUIDEWAY_GUARDED_BY(mutex_) = 0;
};

}  // namespace guideway::runtime
