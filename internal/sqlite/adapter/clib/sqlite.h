// The part of SQLite's extension ABI that probrel uses, so that building needs no SQLite headers.
// The ABI is stable. A test checks each slot number against sqlite3ext.h.
#pragma once
#include <stdint.h>

enum { SQLITE_OK, SQLITE_ERROR, SQLITE_BUSY = 5, SQLITE_NOMEM = 7, SQLITE_CONSTRAINT = 19, SQLITE_ROW = 100, SQLITE_DONE };
enum { SQLITE_INTEGER = 1, SQLITE_FLOAT, SQLITE_TEXT, SQLITE_BLOB, SQLITE_NULL };
enum { SQLITE_UTF8 = 1, SQLITE_DETERMINISTIC = 0x800, SQLITE_INNOCUOUS = 0x200000 };
enum { SQLITE_INDEX_CONSTRAINT_EQ = 2, SQLITE_VTAB_INNOCUOUS = 2 };
enum { SQLITE_FCNTL_DATA_VERSION = 35, SQLITE_FCNTL_SIZE_LIMIT = 36 };
enum { SQLITE_DBCONFIG_WRITABLE_SCHEMA = 1011, SQLITE_STMTSTATUS_REPREPARE = 5 };

typedef struct sqlite3 sqlite3;
typedef struct sqlite3_stmt sqlite3_stmt;
typedef struct sqlite3_context sqlite3_context;
typedef struct sqlite3_value sqlite3_value;

typedef void (*destructor)(void *);
typedef void (*row_callback)(sqlite3_context *, int, sqlite3_value **);
typedef void (*result_callback)(sqlite3_context *);
#define SQLITE_TRANSIENT ((destructor)-1)

typedef struct { const void *module; int references; char *message; } sqlite3_vtab;
typedef struct { sqlite3_vtab *vtab; } sqlite3_vtab_cursor;
typedef struct { int column; unsigned char op, usable; int internal; } sqlite3_index_constraint;
typedef struct { int argument; unsigned char omit; } sqlite3_index_usage;

typedef struct {
  int column;
  unsigned char descending;
} sqlite3_index_orderby;

typedef struct {
  int constraint_count;
  sqlite3_index_constraint *constraints;
  int order_count;
  sqlite3_index_orderby *orders;
  sqlite3_index_usage *usage;
  int number;
  char *name;
  int free_name, order_consumed;
  double cost;
  int64_t rows;
} sqlite3_index_info;

typedef struct {
  int version;
  int (*create)(sqlite3 *, void *, int, char **, sqlite3_vtab **, char **);
  int (*connect)(sqlite3 *, void *, int, char **, sqlite3_vtab **, char **);
  int (*best_index)(sqlite3_vtab *, sqlite3_index_info *);
  int (*disconnect)(sqlite3_vtab *);
  int (*destroy)(sqlite3_vtab *);
  int (*open)(sqlite3_vtab *, sqlite3_vtab_cursor **);
  int (*close)(sqlite3_vtab_cursor *);
  int (*filter)(sqlite3_vtab_cursor *, int, const char *, int, sqlite3_value **);
  int (*next)(sqlite3_vtab_cursor *);
  int (*eof)(sqlite3_vtab_cursor *);
  int (*column)(sqlite3_vtab_cursor *, sqlite3_context *, int);
  int (*rowid)(sqlite3_vtab_cursor *, int64_t *);
  void *unused[7];
} sqlite3_module;

// The host's sqlite3_api_routines: an array of function pointers.
extern void **probrel_api;
#define API(slot, result, ...) ((result (*)(__VA_ARGS__))probrel_api[slot])

#define sqlite3_aggregate_context API(0, void *, sqlite3_context *, int)
#define sqlite3_bind_blob64 API(193, int, sqlite3_stmt *, int, const void *, uint64_t, destructor)
#define sqlite3_bind_double API(3, int, sqlite3_stmt *, int, double)
#define sqlite3_bind_int64 API(5, int, sqlite3_stmt *, int, int64_t)
#define sqlite3_bind_null API(6, int, sqlite3_stmt *, int)
#define sqlite3_bind_text64 API(194, int, sqlite3_stmt *, int, const char *, uint64_t, destructor, unsigned char)
#define sqlite3_blob_close API(122, int, void *)
#define sqlite3_blob_open API(123, int, sqlite3 *, const char *, const char *, const char *, int64_t, int, void **)
#define sqlite3_clear_bindings API(118, int, sqlite3_stmt *)
#define sqlite3_close API(16, int, sqlite3 *)
#define sqlite3_column_count API(22, int, sqlite3_stmt *)
#define sqlite3_column_name API(30, const char *, sqlite3_stmt *, int)
#define sqlite3_column_value API(39, sqlite3_value *, sqlite3_stmt *, int)
#define sqlite3_compileoption_used API(161, int, const char *)
#define sqlite3_context_db_handle API(149, sqlite3 *, sqlite3_context *)
#define sqlite3_create_function_v2 API(162, int, sqlite3 *, const char *, int, int, void *, row_callback, row_callback, result_callback, destructor)
#define sqlite3_create_module_v2 API(119, int, sqlite3 *, const char *, const sqlite3_module *, void *, destructor)
#define sqlite3_create_window_function API(239, int, sqlite3 *, const char *, int, int, void *, row_callback, result_callback, result_callback, row_callback, destructor)
#define sqlite3_db_config API(163, int, sqlite3 *, int, ...)
#define sqlite3_db_name API(264, const char *, sqlite3 *, int)
#define sqlite3_db_readonly API(181, int, sqlite3 *, const char *)
#define sqlite3_declare_vtab API(50, int, sqlite3 *, const char *)
#define sqlite3_errmsg API(53, const char *, sqlite3 *)
#define sqlite3_exec API(55, int, sqlite3 *, const char *, void *, void *, char **)
#define sqlite3_file_control API(127, int, sqlite3 *, const char *, int, void *)
#define sqlite3_finalize API(57, int, sqlite3_stmt *)
#define sqlite3_free API(58, void, void *)
#define sqlite3_get_autocommit API(60, int, sqlite3 *)
#define sqlite3_interrupt API(64, void, sqlite3 *)
#define sqlite3_is_interrupted API(266, int, sqlite3 *)
#define sqlite3_libversion API(66, const char *, void)
#define sqlite3_libversion_number API(67, int, void)
#define sqlite3_mprintf API(69, char *, const char *, ...)
#define sqlite3_msize API(198, uint64_t, void *)
#define sqlite3_next_stmt API(152, sqlite3_stmt *, sqlite3 *, sqlite3_stmt *)
#define sqlite3_open API(70, int, const char *, sqlite3 **)
#define sqlite3_prepare_v2 API(116, int, sqlite3 *, const char *, int, sqlite3_stmt **, const char **)
#define sqlite3_reset API(77, int, sqlite3_stmt *)
#define sqlite3_result_blob64 API(201, void, sqlite3_context *, const void *, uint64_t, destructor)
#define sqlite3_result_double API(79, void, sqlite3_context *, double)
#define sqlite3_result_error API(80, void, sqlite3_context *, const char *, int)
#define sqlite3_result_error_code API(146, void, sqlite3_context *, int)
#define sqlite3_result_error_nomem API(137, void, sqlite3_context *)
#define sqlite3_result_int64 API(83, void, sqlite3_context *, int64_t)
#define sqlite3_result_text64 API(202, void, sqlite3_context *, const char *, uint64_t, destructor, unsigned char)
#define sqlite3_step API(94, int, sqlite3_stmt *)
#define sqlite3_stmt_busy API(184, int, sqlite3_stmt *)
#define sqlite3_stmt_readonly API(185, int, sqlite3_stmt *)
#define sqlite3_stmt_status API(170, int, sqlite3_stmt *, int, int)
#define sqlite3_txn_state API(252, int, sqlite3 *, const char *)
#define sqlite3_user_data API(101, void *, sqlite3_context *)
#define sqlite3_value_blob API(102, const void *, sqlite3_value *)
#define sqlite3_value_bytes API(103, int, sqlite3_value *)
#define sqlite3_value_double API(105, double, sqlite3_value *)
#define sqlite3_value_int64 API(107, int64_t, sqlite3_value *)
#define sqlite3_value_numeric_type API(108, int, sqlite3_value *)
#define sqlite3_value_text API(109, const void *, sqlite3_value *)
#define sqlite3_value_type API(113, int, sqlite3_value *)
#define sqlite3_vtab_collation API(224, const char *, sqlite3_index_info *, int)
#define sqlite3_vtab_config API(177, int, sqlite3 *, int, ...)
#define sqlite3_vtab_in API(259, int, sqlite3_index_info *, int, int)
#define sqlite3_vtab_in_first API(260, int, sqlite3_value *, sqlite3_value **)
#define sqlite3_vtab_in_next API(261, int, sqlite3_value *, sqlite3_value **)
