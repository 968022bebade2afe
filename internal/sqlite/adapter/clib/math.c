// SQLite's math functions, for a build without them, such as mattn's default build.
#include <math.h>
#include "glue.h"

#define PI 3.14159265358979323846

// SQLite converts NaN to NULL, which is also its result outside a function's domain.
static double require_positive(double x) { return x > 0 ? x : NAN; }
static double sql_ln(double x) { return log(require_positive(x)); }
static double sql_log2(double x) { return log2(require_positive(x)); }
static double sql_log10(double x) { return log10(require_positive(x)); }
static double sql_log(double base, double x) { return sql_ln(x) / require_positive(sql_ln(base)); }
static double to_degrees(double x) { return x * (180 / PI); }
static double to_radians(double x) { return x * (PI / 180); }

typedef struct {
  const char *name;
  double (*unary)(double);
  double (*binary)(double, double);
  int is_rounding; // returns an integer argument unchanged
} math_function;

static const math_function functions[] = {
    {"ceil", ceil, 0, 1}, {"ceiling", ceil, 0, 1}, {"floor", floor, 0, 1}, {"trunc", trunc, 0, 1},
    {"ln", sql_ln}, {"log", sql_log10}, {"log10", sql_log10}, {"log2", sql_log2}, {"log", 0, sql_log},
    {"exp", exp}, {"sqrt", sqrt}, {"pow", 0, pow}, {"power", 0, pow}, {"mod", 0, fmod},
    {"sin", sin}, {"cos", cos}, {"tan", tan}, {"asin", asin}, {"acos", acos}, {"atan", atan}, {"atan2", 0, atan2},
    {"sinh", sinh}, {"cosh", cosh}, {"tanh", tanh}, {"asinh", asinh}, {"acosh", acosh}, {"atanh", atanh},
    {"degrees", to_degrees}, {"radians", to_radians}, {"pi"},
};

static void call_math_function(sqlite3_context *ctx, int argc, sqlite3_value **argv) {
  const math_function *f = sqlite3_user_data(ctx);
  double x[2];
  for (int i = 0; i < argc; i++) {
    int kind = sqlite3_value_numeric_type(argv[i]);
    if (kind != SQLITE_INTEGER && kind != SQLITE_FLOAT) return;
    if (kind == SQLITE_INTEGER && f->is_rounding) {
      sqlite3_result_int64(ctx, sqlite3_value_int64(argv[i]));
      return;
    }
    x[i] = sqlite3_value_double(argv[i]);
  }
  sqlite3_result_double(ctx, argc == 2 ? f->binary(x[0], x[1]) : argc == 1 ? f->unary(x[0]) : PI);
}

int probrel_register_math(sqlite3 *db) {
  if (sqlite3_compileoption_used && sqlite3_compileoption_used("ENABLE_MATH_FUNCTIONS")) return SQLITE_OK;
  for (const math_function *f = functions; f < functions + sizeof functions / sizeof *f; f++) {
    int code = sqlite3_create_function_v2(db, f->name, f->binary ? 2 : f->unary ? 1 : 0,
                                          SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS, (void *)f, call_math_function, 0, 0, 0);
    // SQLITE_BUSY means that the host has its own function of that name, and is running a statement.
    if (code != SQLITE_OK && code != SQLITE_BUSY) return code;
  }
  return SQLITE_OK;
}
