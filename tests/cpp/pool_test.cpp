// The thread pool's contract. Meant for ThreadSanitizer: the counters are deliberately not atomic.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <latch>
#include <string>
#include <thread>

#include "base/parallel.hpp"

namespace lassotrack {
namespace {

void covers_once(Index count, Index block, int threads) {
  std::vector<int> visits(count, 0);
  parallel_for(count, block, threads, [&](Index begin, Index end) {
    require(begin % block == 0 && end == std::min(count, begin + block), "a block is misplaced");
    for (Index i = begin; i < end; ++i) ++visits[i];
  });
  require(std::count(visits.begin(), visits.end(), 1) == count, "an item was missed or repeated");
}

void covers_every_range() {
  for (Index count = 0; count < 300; ++count) covers_once(count, 1 + count % 7, 1 + count % 5);
}

// Each block waits for the others, so this ends only if all the threads asked for do come.
void wakes_spinning_and_sleeping_workers() {
  for (const int pause_us : {0, 10, 100, 300, 1000, 20000}) {
    std::this_thread::sleep_for(std::chrono::microseconds(pause_us));
    std::latch together(4);
    parallel_for(4, 1, 4, [&](Index, Index) { together.arrive_and_wait(); });
  }
}

void keeps_to_the_thread_limit() {
  std::vector<std::thread::id> ids(200);
  parallel_for(200, 1, 2, [&](Index i, Index) {
    ids[i] = std::this_thread::get_id();
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  });
  std::sort(ids.begin(), ids.end());
  require(std::unique(ids.begin(), ids.end()) - ids.begin() <= 2, "too many threads took part");
}

void serves_several_callers() {
  std::vector<std::thread> callers;
  for (int i = 0; i < 4; ++i) callers.emplace_back(covers_every_range);
  for (std::thread& caller : callers) caller.join();
}

void nests() {
  parallel_for(50, 1, 3, [](Index i, Index) { covers_once(i, 2, 3); });
}

void rethrows() {
  for (Index failing = 0; failing < 100; ++failing) {
    std::string caught;
    try {
      parallel_for(100, 1, 4, [&](Index i, Index) { require(i < failing, "planned"); });
    } catch (const std::invalid_argument& error) {
      caught = error.what();
    }
    require(caught == "planned", "an exception was lost");
  }
}

// Blocks that would never end, stopped by a check that only the caller's thread runs. With
// `caller_works` false, the caller is waiting for the others by then.
template <bool caller_works>
void stops_when_interrupted() {
  const auto caller = std::this_thread::get_id();
  std::latch together(3);
  std::string caught;
  try {
    parallel_for(3, 1, 3, [&](Index, Index) {
      together.arrive_and_wait();
      if (std::this_thread::get_id() == caller) {
        set_interrupt_check([] { require(false, "interrupted"); });
        if (!caller_works) return;
      }
      for (;;) parallel_for(2, 1, 2, [](Index, Index) { std::this_thread::yield(); });
    });
  } catch (const std::invalid_argument& error) {
    caught = error.what();
  }
  set_interrupt_check(nullptr);
  require(caught == "interrupted", "an interrupt was lost");
}

}  // namespace
}  // namespace lassotrack

// A failure is an uncaught exception, which prints its message and aborts.
int main() {
  using namespace lassotrack;
  const std::vector<void (*)()> tests = {covers_every_range,
                                         wakes_spinning_and_sleeping_workers,
                                         keeps_to_the_thread_limit,
                                         serves_several_callers,
                                         nests,
                                         rethrows,
                                         stops_when_interrupted<true>,
                                         stops_when_interrupted<false>};
  for (const auto test : tests) test();
  std::printf("%zu passed, 0 failed\n", tests.size());
}
