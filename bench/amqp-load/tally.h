/* What happened in the run, and its report. */
#pragma once
#include "message.h"

typedef struct {
  long sent, accepted, refused, received, duplicates, damaged;
  uint64_t start_ns, end_ns; /* zero until the clock starts, and stops */
  char error[256];
} tally_t;

extern tally_t tally;

void prepare_tally(void);
void start_clock(void);
void stop_clock(void);
void count_outcome(bool accepted, uint64_t sent_ns);

/* The stamp is NULL for a damaged message. */
void count_message(int copy, const stamp_t *stamp);

/* The deliveries that the receivers are due, as far as is known yet. */
long deliveries_due(void);

/* Keeps the first failure. The detail may be NULL. */
void fail(const char *what, const char *detail);

/* Prints one JSON line, and says whether every count is right. */
bool report(void);
