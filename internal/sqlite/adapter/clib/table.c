// Virtual tables. SQLite reads each batch of rows here without calling Go.
#include "_cgo_export.h"

enum { MAX_BATCH_ROWS = 128 };

static int report_fork_error(char **message) {
  probrel_set_message(message, probrel_fork_message);
  return SQLITE_ERROR;
}

int probrel_declare_table(sqlite3 *db, const char *sql) {
  sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
  return sqlite3_declare_vtab(db, sql);
}

const char *probrel_get_collation(sqlite3_index_info *info, int i) { return sqlite3_vtab_collation(info, i); }

int probrel_vtab_in(sqlite3_index_info *info, int i, int pass_whole_list) { return sqlite3_vtab_in(info, i, pass_whole_list); }

static int connect_table(sqlite3 *db, void *module, int argc, char **argv, sqlite3_vtab **out, char **message) {
  if (probrel_is_forked) return report_fork_error(message);
  table *t = calloc(1, sizeof *t);
  if (!t) return SQLITE_NOMEM;
  t->db = db;
  int code = probrelConnect((uintptr_t)module, db, argv, argc, t, message);
  if (code == SQLITE_OK) *out = &t->base;
  else free(t);
  return code;
}

// create_table differs from connect_table only in its address, which tells SQLite that the module is not eponymous.
static int create_table(sqlite3 *db, void *module, int argc, char **argv, sqlite3_vtab **out, char **message) {
  return connect_table(db, module, argc, argv, out, message);
}

static int disconnect_table(sqlite3_vtab *vtab) {
  probrel_release((void *)((table *)vtab)->handle);
  free(vtab);
  return SQLITE_OK;
}

static int find_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info) {
  return probrel_is_forked ? report_fork_error(&vtab->message) : probrelBestIndex((table *)vtab, info);
}

static int open_cursor(sqlite3_vtab *vtab, sqlite3_vtab_cursor **out) {
  if (probrel_is_forked) return report_fork_error(&vtab->message);
  table *t = (table *)vtab;
  cursor *c = malloc(sizeof *c + MAX_BATCH_ROWS * t->visible_column_count * sizeof(cell));
  if (!c) return SQLITE_NOMEM;
  *c = (cursor){.handle = probrelOpenCursor(t->handle), .visible_column_count = t->visible_column_count,
                .row_capacity = MAX_BATCH_ROWS, .cells = (cell *)(c + 1)};
  *out = &c->base;
  return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base) {
  if (!probrel_is_forked) probrelCloseCursor(((cursor *)base)->handle);
  free(base);
  return SQLITE_OK;
}

static int start_scan(sqlite3_vtab_cursor *base, int plan_number, const char *plan_name, int argc, sqlite3_value **argv) {
  if (probrel_is_forked) return report_fork_error(&base->vtab->message);
  cell keys[argc + 1];
  probrel_read_values(keys, argc, argv);
  sqlite3 *previous_db = probrel_swap_calling_db(((table *)base->vtab)->db);
  int code = probrelFilter((cursor *)base, plan_number, keys, argv, argc);
  probrel_swap_calling_db(previous_db);
  return code;
}

static int advance_cursor(sqlite3_vtab_cursor *base) {
  if (probrel_is_forked) return report_fork_error(&base->vtab->message);
  cursor *c = (cursor *)base;
  if (++c->row_index < c->row_count || c->is_last_batch) return SQLITE_OK;
  sqlite3 *previous_db = probrel_swap_calling_db(((table *)base->vtab)->db);
  int code = probrelFillBatch(c);
  probrel_swap_calling_db(previous_db);
  return code;
}

static int is_eof(sqlite3_vtab_cursor *base) { return ((cursor *)base)->row_index >= ((cursor *)base)->row_count; }

static int get_column(sqlite3_vtab_cursor *base, sqlite3_context *ctx, int i) {
  if (probrel_is_forked) return report_fork_error(&base->vtab->message);
  cursor *c = (cursor *)base;
  int count = c->visible_column_count;
  probrel_set_result(ctx, i < count ? c->cells[c->row_index * count + i] : probrelGetHiddenValue(c, i));
  return SQLITE_OK;
}

static int get_rowid(sqlite3_vtab_cursor *base, int64_t *out) {
  if (probrel_is_forked) return report_fork_error(&base->vtab->message);
  *out = probrelGetRowid((cursor *)base);
  return SQLITE_OK;
}

#define MODULE(create)                                                                                      \
  {1, create, connect_table, find_best_index, disconnect_table, disconnect_table, open_cursor, close_cursor, \
   start_scan, advance_cursor, is_eof, get_column, get_rowid}
static const sqlite3_module function_module = MODULE(0), table_module = MODULE(create_table);

int probrel_create_module(sqlite3 *db, const char *name, int eponymous_only, uintptr_t handle) {
  return sqlite3_create_module_v2(db, name, eponymous_only ? &function_module : &table_module, (void *)handle, probrel_release);
}
