// The thread pool. OpenMP is not used: libgomp hangs after fork() and spins between frames.
#pragma once

#include <functional>

#include "base/types.hpp"

namespace lassotrack {

// Calls body(begin, end) on consecutive blocks of `block` items that cover [0, count), on at most
// `threads` threads, the caller's among them. The blocks do not depend on `threads`. Safe from
// several threads at once and after fork(). The first exception ends the loop and is rethrown.
void parallel_for(Index count, Index block, int threads,
                  const std::function<void(Index, Index)>& body);

// Installs a function that long computations call now and then, and that stops them by throwing.
void set_interrupt_check(void (*check)());

// Calls that function, at most every 100 ms on each thread, and never on the pool's own. Inside a
// parallel_for that has failed on another thread, it throws, so that a long block ends too.
void poll_interrupt();

}  // namespace lassotrack
