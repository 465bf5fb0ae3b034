#include "options.h"
#include "message.h"
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "usage: amqp-load [options]\n"
    "Where (always 127.0.0.1):\n"
    "  --port N               (5672)\n"
    "  --user U --password P  SASL PLAIN; without them, ANONYMOUS\n"
    "  --tls 0|1              inside TLS, with the certificate unchecked (0)\n"
    "  --target A --source A  addresses (q, and the target); {} becomes a number from 0\n"
    "  --connections N        lanes (1)\n"
    "  --queues N             distinct targets, which the lanes take in turn (1)\n"
    "  --copies N             sources for each target, each due a copy of every message (1)\n"
    "How much:\n"
    "  --mode M               send | receive | both | idle (both); idle holds connections open\n"
    "  --count N              messages in total, a multiple of --connections (100000)\n"
    "  --send-ms N            stop sending after this long, short of --count (off); so does SIGTERM\n"
    "  --rate N               messages a second in total, each timed from when it was due (off)\n"
    "  --window N             unsettled sends per lane (1000)\n"
    "  --credit N             credit per receiver, topped up at half (1000)\n"
    "  --backlog N            mode both: most messages sent but not yet received, per lane (off)\n"
    "  --limit N              hard time limit in seconds (60)\n"
    "Messages:\n"
    "  --size N               body bytes, at least 16 (1024)\n"
    "  --seed N               decides the body and the ids; a receiver needs the sender's (1)\n"
    "  --durable 0|1          durable header (1)\n"
    "  --properties A=x,B=1   application properties; a whole number is a long, all else a string\n"
    "  --ids 0|1              a unique message id each, in no order (0)\n"
    "  --sessions N           group ids 0 to N-1 in turn, each written with 16 digits (off)\n"
    "  --own-session 0|1      each receiver accepts the Service Bus session of its lane's number (0)\n"
    "  --schedule-s N         schedule each for a random time N to 2N seconds ahead (off)\n"
    "Settlement:\n"
    "  --unsettled 0|1        send unsettled and wait for the broker's accept (1)\n"
    "  --accept 0|1           receive unsettled and settle each message (1)\n"
    "  --defer 0|1            settle as modified and undeliverable-here, not as accepted (0)\n"
    "  --skip-every N         leave every Nth message of a lane unsettled (off)\n";

options_t opt = {.target = "q", .port = 5672, .count = 100000, .size = 1024, .seed = 1, .window = 1000,
                 .credit = 1000, .connections = 1, .queues = 1, .copies = 1, .durable = 1, .unsettled = 1,
                 .accept = 1, .limit = 60};

static const char *mode_name = "both";

static const struct {
  const char *name, **text;
  long *number, min, max;
} TABLE[] = {
    {"user", .text = &opt.user},
    {"password", .text = &opt.password},
    {"target", .text = &opt.target},
    {"source", .text = &opt.source},
    {"properties", .text = &opt.properties},
    {"mode", .text = &mode_name},
    {"port", NULL, &opt.port, 1, 65535},
    {"tls", NULL, &opt.tls, 0, 1},
    {"connections", NULL, &opt.connections, 1, 20000},
    {"queues", NULL, &opt.queues, 1, 20000},
    {"copies", NULL, &opt.copies, 1, 100},
    {"count", NULL, &opt.count, 1, 100000000},
    {"send-ms", NULL, &opt.send_ms, 1, 3600000},
    {"rate", NULL, &opt.rate, 1, 10000000},
    {"window", NULL, &opt.window, 1, 1000000},
    {"credit", NULL, &opt.credit, 1, 1000000},
    {"backlog", NULL, &opt.backlog, 0, 100000000},
    {"limit", NULL, &opt.limit, 1, 3600},
    {"size", NULL, &opt.size, sizeof(stamp_t), 100 << 20},
    {"seed", NULL, &opt.seed, 1, INT32_MAX},
    {"durable", NULL, &opt.durable, 0, 1},
    {"ids", NULL, &opt.ids, 0, 1},
    {"sessions", NULL, &opt.sessions, 1, 100000000},
    {"own-session", NULL, &opt.own_session, 0, 1},
    {"schedule-s", NULL, &opt.schedule_s, 1, 1000000},
    {"unsettled", NULL, &opt.unsettled, 0, 1},
    {"accept", NULL, &opt.accept, 0, 1},
    {"defer", NULL, &opt.defer, 0, 1},
    {"skip-every", NULL, &opt.skip_every, 1, 100000000},
};
enum { N_OPTIONS = sizeof TABLE / sizeof *TABLE };

static void refuse(const char *option) {
  if (option) fprintf(stderr, "amqp-load: bad value for --%s\n", option);
  fputs(USAGE, stderr);
  exit(2);
}

static int parse_mode(void) {
  if (!strcmp(mode_name, "send")) return SEND;
  if (!strcmp(mode_name, "receive")) return RECEIVE;
  if (!strcmp(mode_name, "both")) return SEND | RECEIVE;
  if (!strcmp(mode_name, "idle")) return IDLE;
  return 0;
}

void parse_options(int argc, char **argv) {
  struct option options[N_OPTIONS + 1] = {{0}};
  for (int i = 0; i < N_OPTIONS; i++) options[i] = (struct option){TABLE[i].name, required_argument, NULL, i};
  for (int i; (i = getopt_long(argc, argv, "", options, NULL)) != -1;) {
    if (i >= N_OPTIONS) refuse(NULL);
    if (TABLE[i].text) { *TABLE[i].text = optarg; continue; }
    char *end;
    long n = *TABLE[i].number = strtol(optarg, &end, 10);
    if (*end || end == optarg || n < TABLE[i].min || n > TABLE[i].max) refuse(TABLE[i].name);
  }
  if (optind < argc) refuse(NULL);
  if (!(opt.mode = parse_mode())) refuse("mode");
  if (opt.mode == IDLE) opt.count = 0;
  if (opt.count % opt.connections) refuse("count");
  if (!opt.source) opt.source = opt.target;
  opt.per_lane = opt.count / opt.connections;
}
