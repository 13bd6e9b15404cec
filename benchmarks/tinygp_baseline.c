/* The baseline for gpc tinygp: a plain recursive interpreter of prefix programs, a byte a node. */
#include <math.h>

static const unsigned char *next;
static double *terminals;
static int first_function;

static double run(void) {
    int symbol = *next++;
    if (symbol < first_function) return terminals[symbol];
    double left = run();
    double right = run();
    switch (symbol - first_function) {
    case 0: return left + right;
    case 1: return left - right;
    case 2: return left * right;
    default: return fabs(right) <= 0.001 ? left : left / right;
    }
}

/* The summed absolute error of each program. The one input is terminal 0. */
void score(const unsigned char *arena, const long *starts, long count, double *values, int value_count,
           const double *x, const double *y, int cases, double *errors) {
    terminals = values;
    first_function = value_count;
    for (long member = 0; member < count; member++) {
        errors[member] = 0;
        for (int row = 0; row < cases; row++) {
            terminals[0] = x[row];
            next = arena + starts[member];
            errors[member] += fabs(run() - y[row]);
        }
    }
}
