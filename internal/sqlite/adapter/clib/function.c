// Scalar and aggregate functions.
#include <string.h>
#include "_cgo_export.h"

static int fail_if_forked(sqlite3_context *ctx) {
  if (probrel_is_forked) probrel_set_error(ctx, SQLITE_ERROR, probrel_fork_message);
  return probrel_is_forked;
}

static void call_scalar(sqlite3_context *ctx, int argc, sqlite3_value **argv) {
  if (fail_if_forked(ctx)) return;
  cell args[argc + 1];
  probrel_read_values(args, argc, argv);
  sqlite3 *previous_db = probrel_swap_calling_db(sqlite3_context_db_handle(ctx));
  probrel_set_result(ctx, probrelCall((uintptr_t)sqlite3_user_data(ctx), ctx, args, argc));
  probrel_swap_calling_db(previous_db);
}

int probrel_create_scalar(sqlite3 *db, const char *name, int args, int flags, uintptr_t handle) {
  return sqlite3_create_function_v2(db, name, args, flags, (void *)handle, call_scalar, 0, 0, probrel_release);
}

// buffer_row appends args to the buffer of g. It returns 0 if the buffer is full, or if an argument is
// a text or blob, whose bytes are valid only during the call.
static int buffer_row(group *g, cell *args, int argc) {
  if (g->cell_count + argc > GROUP_BUFFER_SIZE || g->row_count == GROUP_BUFFER_SIZE) return 0;
  for (int i = 0; i < argc; i++) {
    if (args[i].kind == SQLITE_TEXT || args[i].kind == SQLITE_BLOB) return 0;
    g->buffer[g->cell_count + i] = args[i];
  }
  g->cell_count += argc;
  g->row_count++;
  return 1;
}

static void call_aggregate(sqlite3_context *ctx, int action, int argc, sqlite3_value **argv) {
  if (fail_if_forked(ctx)) return;
  group *g = sqlite3_aggregate_context(ctx, sizeof *g);
  if (!g) {
    sqlite3_result_error_nomem(ctx);
    return;
  }
  cell args[argc + 1];
  probrel_read_values(args, argc, argv);
  if (action == GROUP_ADD && buffer_row(g, args, argc)) return;
  probrel_set_result(ctx, probrelAggregate((uintptr_t)sqlite3_user_data(ctx), ctx, g, action, args, argc));
}

static void add_row(sqlite3_context *ctx, int argc, sqlite3_value **argv) { call_aggregate(ctx, GROUP_ADD, argc, argv); }
static void remove_row(sqlite3_context *ctx, int argc, sqlite3_value **argv) { call_aggregate(ctx, GROUP_REMOVE, argc, argv); }
static void set_current_result(sqlite3_context *ctx) { call_aggregate(ctx, GROUP_VALUE, 0, 0); }
static void set_final_result(sqlite3_context *ctx) { call_aggregate(ctx, GROUP_FINAL, 0, 0); }

int probrel_create_aggregate(sqlite3 *db, const char *name, int args, int flags, uintptr_t handle) {
  return sqlite3_create_window_function(db, name, args, flags, (void *)handle, add_row, set_final_result, set_current_result,
                                        remove_row, probrel_release);
}
