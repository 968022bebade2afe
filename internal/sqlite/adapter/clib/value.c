// Conversion between SQLite's values and cells.
#include <string.h>
#include "glue.h"

void probrel_read_values(cell *cells, int count, sqlite3_value **values) {
  for (int i = 0; i < count; i++) {
    cell *c = &cells[i];
    c->kind = sqlite3_value_type(values[i]);
    switch (c->kind) {
    case SQLITE_INTEGER:
      c->bits = sqlite3_value_int64(values[i]);
      break;
    case SQLITE_FLOAT: {
      double x = sqlite3_value_double(values[i]);
      memcpy(&c->bits, &x, sizeof x);
      break;
    }
    case SQLITE_TEXT:
    case SQLITE_BLOB:
      c->bits = (uintptr_t)(c->kind == SQLITE_TEXT ? sqlite3_value_text(values[i]) : sqlite3_value_blob(values[i]));
      c->size = sqlite3_value_bytes(values[i]);
    }
  }
}

// probrel_read_list_item reads the first or the next value of an IN list. It returns SQLITE_DONE after the last.
int probrel_read_list_item(sqlite3_value *list, int is_first, cell *item) {
  sqlite3_value *value = 0;
  int code = is_first ? sqlite3_vtab_in_first(list, &value) : sqlite3_vtab_in_next(list, &value);
  if (code != SQLITE_OK) return code;
  if (!value) return SQLITE_DONE;
  probrel_read_values(item, 1, &value);
  return SQLITE_OK;
}

static double get_real(cell c) {
  double x;
  memcpy(&x, &c.bits, sizeof x);
  return x;
}

// get_bytes never returns a null pointer, which SQLite would treat as NULL.
static const char *get_bytes(cell c) { return c.size ? (const char *)(uintptr_t)c.bits : ""; }

// A result is NULL by default, so a NULL cell preserves any result that Go has already set.
void probrel_set_result(sqlite3_context *ctx, cell c) {
  switch (c.kind) {
  case SQLITE_INTEGER: sqlite3_result_int64(ctx, c.bits); break;
  case SQLITE_FLOAT: sqlite3_result_double(ctx, get_real(c)); break;
  case SQLITE_TEXT: sqlite3_result_text64(ctx, get_bytes(c), c.size, SQLITE_TRANSIENT, SQLITE_UTF8); break;
  case SQLITE_BLOB: sqlite3_result_blob64(ctx, get_bytes(c), c.size, SQLITE_TRANSIENT); break;
  }
}

static int bind_cell(sqlite3_stmt *stmt, int i, cell c) {
  switch (c.kind) {
  case SQLITE_INTEGER: return sqlite3_bind_int64(stmt, i, c.bits);
  case SQLITE_FLOAT: return sqlite3_bind_double(stmt, i, get_real(c));
  case SQLITE_TEXT: return sqlite3_bind_text64(stmt, i, get_bytes(c), c.size, SQLITE_TRANSIENT, SQLITE_UTF8);
  case SQLITE_BLOB: return sqlite3_bind_blob64(stmt, i, get_bytes(c), c.size, SQLITE_TRANSIENT);
  default: return sqlite3_bind_null(stmt, i);
  }
}

int probrel_bind(uintptr_t handle, cell *args, int count) {
  sqlite3_stmt *stmt = (sqlite3_stmt *)handle;
  int code = SQLITE_OK;
  sqlite3_reset(stmt);
  sqlite3_clear_bindings(stmt);
  for (int i = 0; i < count && code == SQLITE_OK; i++) code = bind_cell(stmt, i + 1, args[i]);
  return code;
}

void probrel_set_error(sqlite3_context *ctx, int code, const char *message) {
  sqlite3_result_error(ctx, message, -1);
  sqlite3_result_error_code(ctx, code);
}

void probrel_set_message(char **out, const char *message) {
  sqlite3_free(*out);
  *out = sqlite3_mprintf("%s", message);
}
