/* Print period() for each row of pendulum.csv, which arrives on standard input. */
#include <stdio.h>

#include "period.h"

int main(void)
{
    char line[256];
    double inputs[PERIOD_INPUT_COUNT];
    while (fgets(line, sizeof line, stdin)) {
        if (sscanf(line, "%lf,%lf,%lf", &inputs[0], &inputs[1], &inputs[2]) == 3) {
            printf("%.17g\n", period(inputs));
        }
    }
    return 0;
}
