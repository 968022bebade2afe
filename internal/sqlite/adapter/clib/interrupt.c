// Access to a connection's interrupt flag from any thread, and identification of the thread that SQLite called.
#include <string.h>
#include "glue.h"

enum { MIN_VERSION_WITH_IS_INTERRUPTED = 3041000 };

// SQLite 3.40 has no function that reads the flag. Its offset in a connection is found by
// interrupting a scratch connection, and comparing its bytes before and after.
static long flag_offset = -1;

void probrel_locate_interrupt_flag(void) {
  if (sqlite3_libversion_number() >= MIN_VERSION_WITH_IS_INTERRUPTED) return;
  sqlite3 *scratch = 0;
  if (sqlite3_open(":memory:", &scratch) == SQLITE_OK) {
    long size = sqlite3_msize(scratch);
    char *before = malloc(size), *after = (char *)scratch;
    if (before) {
      memcpy(before, after, size);
      sqlite3_interrupt(scratch);
      for (long i = 0; i < size; i++)
        if (before[i] == 0 && after[i] == 1) flag_offset = i;
    }
    free(before);
  }
  sqlite3_close(scratch);
}

int probrel_is_interrupted(sqlite3 *db) {
  probrel_fix_signal_handlers(); // Go polls this function during a long call.
  if (sqlite3_libversion_number() >= MIN_VERSION_WITH_IS_INTERRUPTED) return sqlite3_is_interrupted(db);
  return flag_offset >= 0 && __atomic_load_n((char *)db + flag_offset, __ATOMIC_RELAXED);
}

void probrel_interrupt(sqlite3 *db) { sqlite3_interrupt(db); }

// The connection whose callback is running on this thread. Go runs no other goroutine on the thread meanwhile.
static _Thread_local sqlite3 *calling_db;

sqlite3 *probrel_swap_calling_db(sqlite3 *db) {
  sqlite3 *previous_db = calling_db;
  if (!previous_db) probrel_fix_signal_handlers();
  calling_db = db;
  return previous_db;
}

int probrel_is_calling_thread(sqlite3 *db) { return calling_db == db; }
