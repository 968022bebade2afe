// server DATABASE EXTENSION: a plain C host that runs the SQL sent to it. SIGINT interrupts.
//
// In both directions, an item is a tag, eight bytes, and for t, b, C and E that many bytes more.
// Values: n null, i integer, f real, t text, b blob.
// A request is the working directory, the SQL, the number of arguments, and the arguments.
// A reply has for each statement S, a C for each column, and the values of its rows.
// It ends with R the last rowid and D the number of changes, or with E a message.
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#ifdef BUNDLED
#include "sqlite3-binding.h"
#else
#include <sqlite3.h>
#endif

typedef struct { int tag; union { int64_t word; double real; }; char *bytes; } item;

static sqlite3 *db;

static void on_signal(int number) { sqlite3_interrupt(db); }

static item read_item(void) {
  item it = {.tag = getchar()};
  if (fread(&it.word, 8, 1, stdin) != 1) exit(sqlite3_close(db));
  if (it.tag == 't' || it.tag == 'b') {
    it.bytes = calloc(it.word + 1, 1);
    if (fread(it.bytes, 1, it.word, stdin) != (size_t)it.word) exit(1);
  }
  return it;
}

static void write_item(int tag, int64_t word, const void *bytes) {
  putchar(tag);
  fwrite(&word, 8, 1, stdout);
  if (bytes) fwrite(bytes, 1, word, stdout);
}

static void write_text(int tag, const char *text) { write_item(tag, strlen(text), text); }

static void write_column(sqlite3_stmt *stmt, int i) {
  item it;
  switch (sqlite3_column_type(stmt, i)) {
  case SQLITE_NULL: write_item('n', 0, 0); break;
  case SQLITE_INTEGER: write_item('i', sqlite3_column_int64(stmt, i), 0); break;
  case SQLITE_FLOAT: it.real = sqlite3_column_double(stmt, i), write_item('f', it.word, 0); break;
  case SQLITE_TEXT: it.word = sqlite3_column_bytes(stmt, i), write_item('t', it.word, sqlite3_column_text(stmt, i)); break;
  default: it.word = sqlite3_column_bytes(stmt, i), write_item('b', it.word, sqlite3_column_blob(stmt, i));
  }
}

static void bind_item(sqlite3_stmt *stmt, int i, item it) {
  switch (it.tag) {
  case 'i': sqlite3_bind_int64(stmt, i, it.word); break;
  case 'f': sqlite3_bind_double(stmt, i, it.real); break;
  case 't': sqlite3_bind_text(stmt, i, it.bytes, it.word, SQLITE_STATIC); break;
  case 'b': sqlite3_bind_blob(stmt, i, it.bytes, it.word, SQLITE_STATIC); break;
  }
}

static int run_script(const char *sql, item *args, int count) {
  for (;;) {
    sqlite3_stmt *stmt;
    int code = sqlite3_prepare_v2(db, sql, -1, &stmt, &sql);
    if (!stmt) return code;
    for (int i = 1; i <= sqlite3_bind_parameter_count(stmt) && count > 0; i++, count--) bind_item(stmt, i, *args++);
    code = sqlite3_step(stmt);
    write_item('S', 0, 0);
    for (int i = 0; i < sqlite3_column_count(stmt); i++) write_text('C', sqlite3_column_name(stmt, i));
    for (; code == SQLITE_ROW; code = sqlite3_step(stmt))
      for (int i = 0; i < sqlite3_column_count(stmt); i++) write_column(stmt, i);
    code = sqlite3_finalize(stmt);
    if (code != SQLITE_OK) return code;
  }
}

static void end_reply(const char *error) {
  if (error) write_text('E', error);
  else write_item('R', sqlite3_last_insert_rowid(db), 0), write_item('D', sqlite3_changes(db), 0);
  fflush(stdout);
}

static int64_t get_time_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static int64_t deadline_ms;

static int is_past_deadline(void *unused) { return deadline_ms && get_time_ms() >= deadline_ms; }

// set_time_limit(ms, instruction_count) sets a progress handler that aborts statements until the end of the request.
static void set_time_limit(sqlite3_context *ctx, int argc, sqlite3_value **argv) {
  deadline_ms = get_time_ms() + sqlite3_value_int(argv[0]);
  sqlite3_progress_handler(db, sqlite3_value_int(argv[1]), is_past_deadline, 0);
}

// has_onstack_flag(reinstall) reports whether the handler of SIGUSR1 has SA_ONSTACK, after optionally installing one without it.
static void has_onstack_flag(sqlite3_context *ctx, int argc, sqlite3_value **argv) {
  struct sigaction action = {.sa_handler = on_signal};
  if (sqlite3_value_int(argv[0])) sigaction(SIGUSR1, &action, 0);
  sigaction(SIGUSR1, 0, &action);
  sqlite3_result_int(ctx, (action.sa_flags & SA_ONSTACK) != 0);
}

int main(int argc, char **argv) {
  char *error = 0;
  int code = sqlite3_open_v2(argv[1], &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI, 0);
  sqlite3_busy_timeout(db, 10000);
  sqlite3_enable_load_extension(db, 1);
  sqlite3_create_function(db, "set_time_limit", 2, SQLITE_UTF8, 0, set_time_limit, 0, 0);
  sqlite3_create_function(db, "has_onstack_flag", 1, SQLITE_UTF8, 0, has_onstack_flag, 0, 0);
  sigaction(SIGINT, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART | SA_ONSTACK}, 0);
  if (code == SQLITE_OK) sqlite3_load_extension(db, argv[2], 0, &error);
  end_reply(code == SQLITE_OK ? error : sqlite3_errmsg(db));
  for (;;) {
    item dir = read_item(), sql = read_item(), count = read_item(), *args = calloc(count.word + 1, sizeof *args);
    for (int i = 0; i < count.word; i++) args[i] = read_item();
    if (chdir(dir.bytes) != 0) return 1;
    end_reply(run_script(sql.bytes, args, count.word) == SQLITE_OK ? 0 : sqlite3_errmsg(db));
    deadline_ms = 0;
    for (int i = 0; i < count.word; i++) free(args[i].bytes);
    free(args), free(sql.bytes), free(dir.bytes);
  }
}
