// Go requires SA_ONSTACK on every signal handler, because a handler without it runs on a goroutine's small stack and
// can overflow it. Go adds the flag when it is loaded, but a host such as Node.js installs more handlers later.
#include "glue.h"

int probrel_is_extension;

#ifdef _WIN32
void probrel_fix_signal_handlers(void) {}
#else
#include <signal.h>
#include <time.h>

enum { LAST_STANDARD_SIGNAL = 31, CHECK_INTERVAL_MS = 10 };

// probrel_fix_signal_handlers adds SA_ONSTACK to each handler without it, at most once per CHECK_INTERVAL_MS.
// The flag has no effect on a thread without an alternate signal stack.
void probrel_fix_signal_handlers(void) {
  static int64_t next_check_ms;
  struct timespec now;
  if (!probrel_is_extension || clock_gettime(CLOCK_MONOTONIC, &now) != 0) return;
  int64_t now_ms = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
  if (now_ms < __atomic_load_n(&next_check_ms, __ATOMIC_RELAXED)) return;
  __atomic_store_n(&next_check_ms, now_ms + CHECK_INTERVAL_MS, __ATOMIC_RELAXED);
  for (int number = 1; number <= LAST_STANDARD_SIGNAL; number++) {
    struct sigaction action;
    if (sigaction(number, 0, &action) != 0 || action.sa_flags & SA_ONSTACK) continue;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) continue;
    action.sa_flags |= SA_ONSTACK;
    sigaction(number, &action, 0);
  }
}
#endif
