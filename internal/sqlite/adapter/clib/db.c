// Wrappers for calls on connections and statements, because cgo cannot call a function pointer.
#include "glue.h"

const char *probrel_errmsg(sqlite3 *db) { return sqlite3_errmsg(db); }

int probrel_exec(sqlite3 *db, const char *sql) { return sqlite3_exec(db, sql, 0, 0, 0); }

int probrel_get_autocommit(sqlite3 *db) { return sqlite3_get_autocommit(db); }

int probrel_get_txn_state(sqlite3 *db, const char *schema) { return sqlite3_txn_state(db, *schema ? schema : 0); }

unsigned probrel_get_data_version(sqlite3 *db, const char *schema) {
  unsigned version = 0;
  sqlite3_file_control(db, schema, SQLITE_FCNTL_DATA_VERSION, &version);
  return version;
}

int probrel_is_read_only(sqlite3 *db) { return sqlite3_db_readonly(db, "main") != 0; }

int probrel_has_running_statement(sqlite3 *db) {
  for (sqlite3_stmt *stmt = sqlite3_next_stmt(db, 0); stmt; stmt = sqlite3_next_stmt(db, stmt))
    if (sqlite3_stmt_busy(stmt)) return 1;
  return 0;
}

size_limit_result probrel_control_size_limit(sqlite3 *db, int schema_index, int64_t new_limit) {
  const char *schema = sqlite3_db_name(db, schema_index);
  int is_memdb = schema && sqlite3_file_control(db, schema, SQLITE_FCNTL_SIZE_LIMIT, &new_limit) == SQLITE_OK;
  return (size_limit_result){schema != 0, is_memdb ? new_limit : -1};
}

void probrel_touch_schema_blob(sqlite3 *db) {
  void *blob = 0;
  sqlite3_blob_open(db, "main", "sqlite_master", "sql", -1, 1, &blob);
  sqlite3_blob_close(blob);
}

prepare_result probrel_prepare(sqlite3 *db, const char *sql) {
  sqlite3_stmt *stmt = 0;
  const char *rest = sql;
  int code = sqlite3_prepare_v2(db, sql, -1, &stmt, &rest);
  return (prepare_result){code, rest - sql, sqlite3_stmt_readonly(stmt), (uintptr_t)stmt};
}

// The connection's mutex is locked throughout a callback, so an unprotected column value is safe to read.
void probrel_read_row(uintptr_t stmt, cell *row, int column_count) {
  for (int i = 0; i < column_count; i++) {
    sqlite3_value *value = sqlite3_column_value((sqlite3_stmt *)stmt, i);
    probrel_read_values(&row[i], 1, &value);
  }
}

// probrel_step also reads the row, if it has at most capacity columns.
step_result probrel_step(uintptr_t stmt, cell *row, int capacity) {
  step_result result = {sqlite3_step((sqlite3_stmt *)stmt), 0};
  if (result.code == SQLITE_ROW) result.column_count = sqlite3_column_count((sqlite3_stmt *)stmt);
  if (result.column_count <= capacity) probrel_read_row(stmt, row, result.column_count);
  return result;
}

// probrel_get_column_name returns null if i is past the last column.
const char *probrel_get_column_name(uintptr_t stmt, int i) { return sqlite3_column_name((sqlite3_stmt *)stmt, i); }

int probrel_get_reprepare_count(uintptr_t stmt) { return sqlite3_stmt_status((sqlite3_stmt *)stmt, SQLITE_STMTSTATUS_REPREPARE, 0); }

void probrel_finalize(uintptr_t stmt) { sqlite3_finalize((sqlite3_stmt *)stmt); }
