/* The rows that rank 0 shows as the run goes, reduced and judged as the final report will. */
#ifndef CC_BENCH_SCOREBOARD_H
#define CC_BENCH_SCOREBOARD_H

#include "bench/runner.h"
#include "validate/limits.h"
#include "validate/yardstick.h"

struct cc_scoreboard {
    struct cc_runner *runner;
    struct cc_yardstick yardstick; /* on rank 0 only, as are the criteria */
    struct cc_criteria criteria;
    bool has_warned;
};

void cc_scoreboard_open(struct cc_scoreboard *board, struct cc_runner *runner);
/* Collective. Shows the cases of a step. */
void cc_scoreboard_show(struct cc_scoreboard *board, const struct cc_measurement *measurement);
void cc_scoreboard_close(struct cc_scoreboard *board);

#endif
