#include "tally.h"
#include "options.h"
#include "system.h"
#include <stdio.h>
#include <stdlib.h>

typedef struct { float *us; long n; } samples_t;

tally_t tally;
static samples_t confirm, e2e;
static bool *seen;
static uint64_t cpu_start_ns, cpu_ns;

void prepare_tally(void) {
  seen = must(calloc(opt.count * opt.copies + 1, sizeof *seen));
  confirm.us = must(calloc(opt.count + 1, sizeof(float)));
  e2e.us = must(calloc(opt.count + 1, sizeof(float)));
}

void start_clock(void) {
  tally.start_ns = now_ns();
  cpu_start_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
}

void stop_clock(void) {
  tally.end_ns = now_ns();
  cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_start_ns;
}

static void sample(samples_t *s, uint64_t since_ns) {
  if (s->n < opt.count) s->us[s->n++] = (now_ns() - since_ns) / 1e3f;
}

void count_outcome(bool accepted, uint64_t sent_ns) {
  if (accepted) tally.accepted++; else tally.refused++;
  sample(&confirm, sent_ns);
}

void count_message(int copy, const stamp_t *stamp) {
  tally.received++;
  if (!stamp) { tally.damaged++; return; }
  bool *was_seen = &seen[copy * opt.count + stamp->lane * opt.per_lane + stamp->seq];
  if (*was_seen) tally.duplicates++;
  else if (opt.mode & SEND && copy == 0) sample(&e2e, stamp->ns);
  *was_seen = true;
}

long deliveries_due(void) {
  if (!(opt.mode & RECEIVE)) return 0;
  return (opt.mode & SEND ? tally.sent - tally.refused : opt.count) * opt.copies;
}

void fail(const char *what, const char *detail) {
  if (tally.error[0]) return;
  snprintf(tally.error, sizeof tally.error, "%s%s%s", what, detail ? ": " : "", detail ? detail : "");
  for (char *c = tally.error; *c; c++)
    if (*c < ' ' || *c > '~' || *c == '"' || *c == '\\') *c = ' ';
}

static int by_value(const void *a, const void *b) {
  float x = *(const float *)a, y = *(const float *)b;
  return (x > y) - (x < y);
}

static void print_latency(const char *name, samples_t *s) {
  if (!s->n) return;
  qsort(s->us, s->n, sizeof *s->us, by_value);
  printf(",\"%s\":{\"medianMs\":%.3f,\"p99Ms\":%.3f,\"maxMs\":%.3f}", name, s->us[s->n / 2] / 1e3,
         s->us[s->n * 99 / 100] / 1e3, s->us[s->n - 1] / 1e3);
}

bool report(void) {
  if (!tally.end_ns) stop_clock();
  double seconds = tally.start_ns ? (tally.end_ns - tally.start_ns) / 1e9 : 0;
  long moved = opt.mode & RECEIVE ? tally.received : tally.sent;
  long missing = deliveries_due() - (tally.received - tally.duplicates - tally.damaged);
  bool ok = !tally.error[0] && !missing && !tally.refused && !tally.duplicates && !tally.damaged;
  printf("{\"ok\":%s,\"error\":\"%s\",\"sent\":%ld,\"accepted\":%ld,\"refused\":%ld,\"received\":%ld,"
         "\"missing\":%ld,\"duplicates\":%ld,\"damaged\":%ld,\"seconds\":%.6f,\"rate\":%.1f,\"cpuShare\":%.2f",
         ok ? "true" : "false", tally.error, tally.sent, tally.accepted, tally.refused, tally.received, missing,
         tally.duplicates, tally.damaged, seconds, seconds ? moved / seconds : 0,
         seconds ? cpu_ns / 1e9 / seconds : 0);
  print_latency("confirm", &confirm);
  print_latency("endToEnd", &e2e);
  puts("}");
  return ok;
}
