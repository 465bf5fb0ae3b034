/* amqp-load: a broker-neutral AMQP 1.0 load generator (Qpid Proton proactor, one thread).
 *
 *   cc -O2 -Wall -Wextra -o amqp-load main.c message.c options.c tally.c -lqpid-proton
 *
 * A "lane" is one sending connection, --copies receiving ones, or both; each connection is an "end".
 * Every message carries its lane, sequence number and send time in the first bytes of its body, so a
 * receiver can find lost, duplicated or damaged messages. Writes "ready" to stderr when the clock starts
 * and one JSON line to stdout at the end; exits 0 only if all counts match.
 */
#include "message.h"
#include "options.h"
#include "system.h"
#include "tally.h"
#include <proton/condition.h>
#include <proton/connection.h>
#include <proton/delivery.h>
#include <proton/link.h>
#include <proton/proactor.h>
#include <proton/sasl.h>
#include <proton/session.h>
#include <proton/ssl.h>
#include <proton/transport.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CONNECTING = 64, MAX_QUEUED_BYTES = 1 << 20, MIN_TICK_NS = 500000 };

typedef struct end {
  pn_connection_t *connection; /* NULL once it is closed */
  pn_link_t *link;
  struct end *sender; /* of a receiver's lane, in mode both */
  int role, lane, copy;
  long begun, done;   /* sender: sent, settled; receiver: credit granted, received */
  long delivered;     /* sender: deliveries to the lane's receivers */
  bool starved, finished, closing;
} end_t;

static pn_proactor_t *proactor;
static end_t *ends;
static int n_ends, n_dialled, n_ready, n_sending, n_closed;
static volatile sig_atomic_t terminated;

static void check(pn_condition_t *c) {
  if (pn_condition_is_set(c)) fail(pn_condition_get_name(c), pn_condition_get_description(c));
}

static void wake(int roles) {
  for (int i = 0; i < n_ends; i++)
    if (ends[i].role & roles && ends[i].connection) pn_connection_wake(ends[i].connection);
}

static void on_signal(int number) {
  if (number == SIGTERM) terminated = true;
  pn_proactor_interrupt(proactor);
}

static uint64_t gap_ns(void) { return NS_PER_S / opt.rate; }

static struct timespec timespec_of(uint64_t ns) { return (struct timespec){ns / NS_PER_S, ns % NS_PER_S}; }

/* The proactor's own timer counts in milliseconds, which would show in the latencies. A much finer tick
 * keeps this core busy, and a virtual machine that then passes its share of the host is paused whole. */
static void start_pacing(void) {
  timer_t timer;
  uint64_t tick_ns = (MIN_TICK_NS + gap_ns() - 1) / gap_ns() * gap_ns();
  struct itimerspec ticks = {.it_interval = timespec_of(tick_ns), .it_value = timespec_of(tally.start_ns)};
  if (timer_create(CLOCK_MONOTONIC, NULL, &timer) || timer_settime(timer, TIMER_ABSTIME, &ticks, NULL))
    err(2, "cannot start the timer");
}

static void secure(pn_transport_t *t) {
  pn_ssl_domain_t *domain = must(pn_ssl_domain(PN_SSL_MODE_CLIENT));
  pn_ssl_domain_set_peer_authentication(domain, PN_SSL_ANONYMOUS_PEER, NULL);
  if (pn_ssl_init(pn_ssl(t), domain, NULL)) errx(2, "cannot start TLS");
  pn_ssl_domain_free(domain);
}

static void dial_next(void) {
  if (n_dialled == n_ends) return;
  end_t *e = &ends[n_dialled++];
  char text[64];
  pn_connection_t *c = e->connection = pn_connection();
  pn_connection_set_context(c, e);
  snprintf(text, sizeof text, "amqp-load-%ld-%d", opt.seed, n_dialled);
  pn_connection_set_container(c, text);
  pn_connection_set_hostname(c, "localhost");
  if (opt.user) {
    pn_connection_set_user(c, opt.user);
    pn_connection_set_password(c, opt.password ? opt.password : "");
  }
  pn_transport_t *t = pn_transport();
  if (opt.tls) secure(t);
  pn_transport_set_max_frame(t, 256 * 1024);
  pn_sasl_set_allow_insecure_mechs(pn_sasl(t), true);
  pn_sasl_allowed_mechs(pn_sasl(t), opt.user ? "PLAIN" : "ANONYMOUS");
  snprintf(text, sizeof text, "127.0.0.1:%ld", opt.port);
  pn_proactor_connect2(proactor, c, t, text);
}

static void set_address(pn_terminus_t *terminus, const char *pattern, long number) {
  char address[512];
  const char *hole = strstr(pattern, "{}");
  if (hole) snprintf(address, sizeof address, "%.*s%ld%s", (int)(hole - pattern), pattern, number, hole + 2);
  pn_terminus_set_address(terminus, hole ? address : pattern);
}

static void ask_for_session(pn_terminus_t *source, long number) {
  static const char FILTER[] = "com.microsoft:session-filter";
  char id[32];
  pn_data_t *filters = pn_terminus_filter(source);
  pn_data_put_map(filters);
  pn_data_enter(filters);
  pn_data_put_symbol(filters, pn_bytes(sizeof FILTER - 1, FILTER));
  pn_data_put_string(filters, pn_bytes(snprintf(id, sizeof id, "%016ld", number), id));
  pn_data_exit(filters);
}

static void open_end(end_t *e) {
  pn_connection_open(e->connection);
  pn_session_t *s = pn_session(e->connection);
  pn_session_open(s);
  if (e->role == IDLE) return;
  long queue = e->lane % opt.queues;
  if (e->role == SEND) {
    e->link = pn_sender(s, "load-sender");
    set_address(pn_link_target(e->link), opt.target, queue);
  } else {
    e->link = pn_receiver(s, "load-receiver");
    set_address(pn_link_source(e->link), opt.source, queue * opt.copies + e->copy);
    if (opt.own_session) ask_for_session(pn_link_source(e->link), e->lane);
  }
  bool unsettled = e->role == SEND ? opt.unsettled : opt.accept;
  pn_link_set_snd_settle_mode(e->link, unsettled ? PN_SND_UNSETTLED : PN_SND_SETTLED);
  pn_link_open(e->link);
}

/* The clock starts when every link is attached. */
static void on_ready(void) {
  dial_next();
  if (++n_ready < n_ends) return;
  fputs("ready\n", stderr);
  start_clock();
  if (opt.rate) start_pacing();
  wake(SEND | RECEIVE);
}

/* A paced message is timed from when it was due, so a stalled broker is charged for those it held up. */
static uint64_t next_send_ns(const end_t *e) {
  return opt.rate ? tally.start_ns + (e->begun * opt.connections + e->lane) * gap_ns() : now_ns();
}

static bool has_sent_all(const end_t *e, uint64_t next_ns) {
  bool out_of_time = opt.send_ms && next_ns >= tally.start_ns + opt.send_ms * NS_PER_MS;
  return e->begun == opt.per_lane || out_of_time || terminated;
}

static bool may_send(end_t *e) {
  e->starved = opt.backlog && opt.mode & RECEIVE && e->begun - e->delivered / opt.copies >= opt.backlog;
  return !e->starved && e->begun - e->done < opt.window && pn_link_credit(e->link) > 0 &&
         pn_session_outgoing_bytes(pn_link_session(e->link)) <= MAX_QUEUED_BYTES;
}

static void send_message(end_t *e, uint64_t sent_ns) {
  stamp_t stamp = {e->lane, e->begun++, sent_ns};
  pn_bytes_t message = stamped_message(stamp);
  pn_delivery_t *d = pn_delivery(e->link, pn_dtag((const char *)&stamp.seq, sizeof stamp.seq));
  pn_delivery_set_context(d, (void *)(uintptr_t)sent_ns);
  pn_link_send(e->link, message.start, message.size);
  pn_link_advance(e->link);
  tally.sent++;
  if (!opt.unsettled) { pn_delivery_settle(d); e->done++; }
}

static void pump_sender(end_t *e) {
  uint64_t next_ns;
  while (!has_sent_all(e, next_ns = next_send_ns(e))) {
    if (!may_send(e) || (opt.rate && next_ns > now_ns())) return;
    send_message(e, next_ns);
  }
  if (!e->finished && e->done == e->begun) { e->finished = true; n_sending--; }
}

static void pump_receiver(end_t *e) {
  long held = e->begun - e->done, more = opt.credit - held;
  if (more > opt.per_lane - e->begun) more = opt.per_lane - e->begun;
  if (held <= opt.credit / 2 && more > 0) { pn_link_flow(e->link, more); e->begun += more; }
  if (e->sender && e->sender->starved) { e->sender->starved = false; pn_connection_wake(e->sender->connection); }
}

/* The clock stops when all that was sent is settled and received; connections then close in good order. */
static void pump(end_t *e) {
  if (!tally.start_ns || e->closing || e->role == IDLE) return;
  if (!tally.end_ns) {
    if (e->role == SEND) pump_sender(e); else pump_receiver(e);
    if (n_sending || tally.received < deliveries_due()) return;
    stop_clock();
    wake(SEND | RECEIVE);
  }
  e->closing = true;
  pn_link_close(e->link);
}

static void on_outcome(end_t *e, pn_delivery_t *d) {
  if (!pn_delivery_settled(d)) return;
  count_outcome(pn_delivery_remote_state(d) == PN_ACCEPTED, (uintptr_t)pn_delivery_get_context(d));
  check(pn_disposition_condition(pn_delivery_remote(d)));
  pn_delivery_settle(d);
  e->done++;
}

static void settle_message(pn_delivery_t *d) {
  if (opt.defer) pn_disposition_set_undeliverable(pn_delivery_local(d), true);
  if (!pn_delivery_settled(d)) pn_delivery_update(d, opt.defer ? PN_MODIFIED : PN_ACCEPTED);
  pn_delivery_settle(d);
}

static void on_message(end_t *e, pn_delivery_t *d) {
  static char *buffer;
  static size_t capacity;
  if (!pn_delivery_readable(d) || pn_delivery_partial(d)) return;
  size_t length = pn_delivery_pending(d);
  if (length > capacity) buffer = must(realloc(buffer, capacity = length));
  pn_link_recv(e->link, buffer, length);
  stamp_t stamp;
  bool intact = read_stamp(pn_bytes(length, buffer), &stamp);
  count_message(e->copy, intact ? &stamp : NULL);
  if (intact && opt.skip_every && (stamp.seq + 1) % opt.skip_every == 0) pn_link_advance(e->link);
  else settle_message(d);
  e->done++;
  if (e->sender) e->sender->delivered++;
}

static void handle(pn_event_t *event) {
  pn_connection_t *c = pn_event_connection(event);
  end_t *e = c ? pn_connection_get_context(c) : NULL;
  switch (pn_event_type(event)) {
  case PN_CONNECTION_INIT: open_end(e); break;
  case PN_SESSION_REMOTE_OPEN: if (e->role == IDLE) on_ready(); break;
  case PN_LINK_REMOTE_OPEN: on_ready(); break;
  case PN_DELIVERY:
    if (e->role == SEND) on_outcome(e, pn_event_delivery(event)); else on_message(e, pn_event_delivery(event));
    /* fall through */
  case PN_CONNECTION_WAKE:
  case PN_LINK_FLOW: pump(e); break;
  case PN_LINK_REMOTE_CLOSE:
    check(pn_link_remote_condition(pn_event_link(event)));
    pn_connection_close(c);
    break;
  case PN_SESSION_REMOTE_CLOSE: check(pn_session_remote_condition(pn_event_session(event))); break;
  case PN_CONNECTION_REMOTE_CLOSE: check(pn_connection_remote_condition(c)); break;
  case PN_TRANSPORT_CLOSED:
    check(pn_transport_condition(pn_event_transport(event)));
    if (!e->closing) fail("connection closed early", NULL);
    e->connection = NULL;
    n_closed++;
    break;
  case PN_PROACTOR_INTERRUPT:
    if (terminated && !(opt.mode & SEND)) fail("terminated", NULL);
    wake(SEND);
    break;
  case PN_PROACTOR_TIMEOUT:
    if (opt.mode == IDLE && tally.start_ns) n_closed = n_ends; else fail("time limit", NULL);
    break;
  default: break;
  }
}

static end_t *add_end(end_t end) {
  ends[n_ends] = end;
  return &ends[n_ends++];
}

static void lay_out_lanes(void) {
  ends = must(calloc(opt.connections * (1 + opt.copies), sizeof *ends));
  for (int lane = 0; lane < opt.connections; lane++) {
    end_t *sender = opt.mode & SEND ? add_end((end_t){.role = SEND, .lane = lane}) : NULL;
    if (sender) n_sending++;
    for (int copy = 0; opt.mode & RECEIVE && copy < opt.copies; copy++)
      add_end((end_t){.role = RECEIVE, .lane = lane, .copy = copy, .sender = sender});
    if (opt.mode == IDLE) add_end((end_t){.role = IDLE, .lane = lane});
  }
}

static bool running(void) { return n_closed < n_ends && !tally.error[0]; }

int main(int argc, char **argv) {
  parse_options(argc, argv);
  prepare_message();
  prepare_tally();
  lay_out_lanes();
  proactor = must(pn_proactor());
  struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
  sigaction(SIGALRM, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
  pn_proactor_set_timeout(proactor, opt.limit * 1000);
  for (int i = 0; i < MAX_CONNECTING; i++) dial_next();
  while (running()) {
    pn_event_batch_t *batch = pn_proactor_wait(proactor);
    for (pn_event_t *event; running() && (event = pn_event_batch_next(batch));) handle(event);
    pn_proactor_done(proactor, batch);
  }
  return report() ? 0 : 1;
}
