// Declarations that Go and C share. A cgo call costs as much as several rows of a SQL scan,
// so values are passed as arrays of cells.
#pragma once
#include <stdlib.h>
#include "sqlite.h"

// A SQL value. bits is a number, or the address of size bytes.
typedef struct { uint32_t kind, size; uint64_t bits; } cell;

// The state of an aggregate. Numeric arguments are buffered here, and passed to Go in batches.
enum { GROUP_BUFFER_SIZE = 32 };
typedef struct { uintptr_t handle; int row_count, cell_count; cell buffer[GROUP_BUFFER_SIZE]; } group;
enum { GROUP_ADD, GROUP_REMOVE, GROUP_VALUE, GROUP_FINAL };

typedef struct { sqlite3_vtab base; sqlite3 *db; uintptr_t handle; int visible_column_count; } table;

// A scan. Go fills cells with a batch of rows, and keeps their bytes alive until the next batch.
typedef struct {
  sqlite3_vtab_cursor base;
  uintptr_t handle;
  int visible_column_count, row_index, row_count, row_capacity, is_last_batch;
  cell *cells;
} cursor;

// extension.c
extern int probrel_is_forked;
extern const char probrel_fork_message[];
int probrel_init(sqlite3 *db, char **message, void **api);
void probrel_release(void *handle);

// interrupt.c
void probrel_locate_interrupt_flag(void);
int probrel_is_interrupted(sqlite3 *db);
void probrel_interrupt(sqlite3 *db);
sqlite3 *probrel_swap_calling_db(sqlite3 *db);
int probrel_is_calling_thread(sqlite3 *db);

// signals.c
extern int probrel_is_extension;
void probrel_fix_signal_handlers(void);

// value.c
void probrel_read_values(cell *cells, int count, sqlite3_value **values);
int probrel_read_list_item(sqlite3_value *list, int is_first, cell *item);
void probrel_set_result(sqlite3_context *ctx, cell result);
void probrel_set_error(sqlite3_context *ctx, int code, const char *message);
void probrel_set_message(char **out, const char *message);

// db.c
const char *probrel_errmsg(sqlite3 *db);
int probrel_exec(sqlite3 *db, const char *sql);
int probrel_get_autocommit(sqlite3 *db);
int probrel_get_txn_state(sqlite3 *db, const char *schema);
unsigned probrel_get_data_version(sqlite3 *db, const char *schema);
int probrel_is_read_only(sqlite3 *db);
int probrel_has_running_statement(sqlite3 *db);
typedef struct { int exists; int64_t limit; } size_limit_result;
size_limit_result probrel_control_size_limit(sqlite3 *db, int schema_index, int64_t new_limit);
void probrel_touch_schema_blob(sqlite3 *db);

// Statement handles are integers in Go, which avoids cgo's pointer check on each call.
typedef struct { int code, length, read_only; uintptr_t stmt; } prepare_result;
typedef struct { int code, column_count; } step_result;
prepare_result probrel_prepare(sqlite3 *db, const char *sql);
int probrel_bind(uintptr_t stmt, cell *args, int count);
step_result probrel_step(uintptr_t stmt, cell *row, int capacity);
void probrel_read_row(uintptr_t stmt, cell *row, int column_count);
const char *probrel_get_column_name(uintptr_t stmt, int i);
int probrel_get_reprepare_count(uintptr_t stmt);
void probrel_finalize(uintptr_t stmt);

// function.c, math.c
int probrel_create_scalar(sqlite3 *db, const char *name, int args, int flags, uintptr_t handle);
int probrel_create_aggregate(sqlite3 *db, const char *name, int args, int flags, uintptr_t handle);
int probrel_register_math(sqlite3 *db);

// table.c
int probrel_create_module(sqlite3 *db, const char *name, int eponymous_only, uintptr_t handle);
int probrel_declare_table(sqlite3 *db, const char *sql);
const char *probrel_get_collation(sqlite3_index_info *info, int i);
int probrel_vtab_in(sqlite3_index_info *info, int i, int pass_whole_list);
