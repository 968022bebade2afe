// The entry points for sqlite3_load_extension and sqlite3_auto_extension.
#include "_cgo_export.h"
#ifndef _WIN32
#include <pthread.h>
#endif

enum { MIN_SQLITE_VERSION = 3040000 };

void **probrel_api;

// A forked child has none of Go's threads, so a call into Go could deadlock.
int probrel_is_forked;
const char probrel_fork_message[] =
    "probrel cannot run in a process that was forked after loading it: load it only in the child, "
    "or spawn the child (in Python, multiprocessing.set_start_method('spawn'))";

#ifndef _WIN32
static void on_fork(void) { probrel_is_forked = 1; }
__attribute__((constructor)) static void register_fork_handler(void) { pthread_atfork(0, 0, on_fork); }
#endif

void probrel_release(void *handle) {
  if (!probrel_is_forked) probrelRelease((uintptr_t)handle);
}

static int reject_load(void **api, char **message, const char *reason) {
  void **probrel_api = api; // The message must come from the allocator of the calling SQLite.
  *message = sqlite3_mprintf("%s (this is SQLite %s)", reason, sqlite3_libversion());
  return SQLITE_ERROR;
}

int probrel_init(sqlite3 *db, char **message, void **api) {
  if (!api) return SQLITE_ERROR; // SQLite was built without extensions.
  void **previous_api = 0;
  if (!__atomic_compare_exchange_n(&probrel_api, &previous_api, api, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST) && previous_api != api)
    return reject_load(api, message, "probrel is already loaded by another copy of SQLite in this process: use one SQLite, or load a copy of the file");
  if (probrel_is_forked) return reject_load(api, message, probrel_fork_message);
  if (sqlite3_libversion_number() < MIN_SQLITE_VERSION) return reject_load(api, message, "probrel needs SQLite 3.40 or later: upgrade it");
  int code = probrel_register_math(db);
  return code == SQLITE_OK ? probrelRegister(db, message) : code;
}

static int is_registered(sqlite3 *db) {
  prepare_result probe = probrel_prepare(db, "SELECT probrel_or(0)");
  probrel_finalize(probe.stmt);
  return probe.code == SQLITE_OK;
}

// probrel_load is probrel_init for a connection that is already in use.
int probrel_load(sqlite3 *db, char **message, void **api) {
  // SQLite cannot redefine a function while a statement, such as SELECT load_extension(), is running.
  if (api == __atomic_load_n(&probrel_api, __ATOMIC_SEQ_CST) && !probrel_is_forked && is_registered(db)) return SQLITE_OK;
  int code = probrel_init(db, message, api), is_schema_writable = 0;
  if (code != SQLITE_OK) return code;
  // SQLite checks the functions in a schema when it parses it, and accepts unknown ones.
  // Force a new parse, now that the direct-only functions are registered.
  sqlite3_db_config(db, SQLITE_DBCONFIG_WRITABLE_SCHEMA, -1, &is_schema_writable);
  probrel_exec(db, "PRAGMA writable_schema = RESET");
  if (is_schema_writable) sqlite3_db_config(db, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, &is_schema_writable);
  return SQLITE_OK;
}
