/* The command line. USAGE in options.c explains each option. */
#pragma once

enum { SEND = 1, RECEIVE = 2, IDLE = 4 };

typedef struct {
  int mode;
  const char *user, *password, *target, *source, *properties;
  long port, tls, count, send_ms, rate, size, seed, window, credit, backlog, connections, queues, copies;
  long durable, unsettled, accept, ids, sessions, own_session, schedule_s, defer, skip_every, limit;
  long per_lane;
} options_t;

extern options_t opt;

/* Fills in opt, or prints the usage and exits. */
void parse_options(int argc, char **argv);
