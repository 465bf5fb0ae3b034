#define _GNU_SOURCE
#include "message.h"
#include "options.h"
#include "system.h"
#include <endian.h>
#include <err.h>
#include <inttypes.h>
#include <proton/message.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* What differs between messages is encoded as a placeholder of fixed width, and overwritten in place. */
static const char ID_PLACEHOLDER[] = "<message id ...>", GROUP_PLACEHOLDER[] = "<group id .....>";
static const char TIME_PLACEHOLDER[] = "<<time>>";
enum { ID_BYTES = sizeof ID_PLACEHOLDER - 1, TIME_BYTES = 8, MAX_HEAD_BYTES = 4096 };

static char *encoded, *body, *id_field, *group_field, *time_field;
static size_t encoded_bytes;

static pn_bytes_t text(const char *s) { return pn_bytes(strlen(s), s); }

static void put_properties(pn_data_t *map) {
  char *list = must(strdup(opt.properties)), *rest = list;
  pn_data_put_map(map);
  pn_data_enter(map);
  for (char *value; (value = strsep(&rest, ","));) {
    char *name = strsep(&value, "="), *end;
    if (!value) errx(2, "--properties needs NAME=VALUE, not %s", name);
    pn_data_put_string(map, text(name));
    long number = strtol(value, &end, 10);
    if (*value && !*end) pn_data_put_long(map, number);
    else pn_data_put_string(map, text(value));
  }
  pn_data_exit(map);
  free(list);
}

static void put_scheduled_time(pn_data_t *map) {
  uint64_t placeholder;
  memcpy(&placeholder, TIME_PLACEHOLDER, TIME_BYTES);
  pn_data_put_map(map);
  pn_data_enter(map);
  pn_data_put_symbol(map, text("x-opt-scheduled-enqueue-time"));
  pn_data_put_timestamp(map, be64toh(placeholder));
  pn_data_exit(map);
}

static char *find_field(const char *placeholder) {
  return memmem(encoded, body - encoded, placeholder, strlen(placeholder));
}

void prepare_message(void) {
  /* The seed decides the filler, so a message left over from another run counts as damaged. */
  srand48(opt.seed);
  uint32_t *filler = must(malloc(opt.size + sizeof *filler));
  for (size_t i = 0; i <= opt.size / sizeof *filler; i++) filler[i] = mrand48();

  pn_message_t *m = pn_message();
  pn_message_set_durable(m, opt.durable);
  if (opt.ids) pn_message_set_id(m, (pn_msgid_t){.type = PN_STRING, .u.as_bytes = text(ID_PLACEHOLDER)});
  if (opt.sessions) pn_message_set_group_id(m, GROUP_PLACEHOLDER);
  if (opt.schedule_s) put_scheduled_time(pn_message_annotations(m));
  if (opt.properties) put_properties(pn_message_properties(m));
  pn_message_set_inferred(m, true);
  pn_data_put_binary(pn_message_body(m), pn_bytes(opt.size, (char *)filler));
  encoded = must(malloc(encoded_bytes = opt.size + MAX_HEAD_BYTES));
  if (pn_message_encode(m, encoded, &encoded_bytes)) errx(2, "cannot encode the message");
  pn_message_free(m);
  free(filler);

  /* The body is one data section and comes last, so it is the final --size bytes. */
  body = encoded + encoded_bytes - opt.size;
  id_field = find_field(ID_PLACEHOLDER);
  group_field = find_field(GROUP_PLACEHOLDER);
  time_field = find_field(TIME_PLACEHOLDER);
}

static void write_id(char *field, const char *format, uint64_t value) {
  char digits[32];
  snprintf(digits, sizeof digits, format, value);
  memcpy(field, digits, ID_BYTES);
}

pn_bytes_t stamped_message(stamp_t stamp) {
  uint64_t number = (uint64_t)stamp.seq * opt.connections + stamp.lane;
  memcpy(body, &stamp, sizeof stamp);
  /* An odd multiplier keeps ids unique, and scatters them over an index as UUIDs would. */
  if (id_field) write_id(id_field, "%016" PRIx64, ((uint64_t)opt.seed << 32 | number) * 0x9e3779b97f4a7c15u);
  if (group_field) write_id(group_field, "%016" PRIu64, number % opt.sessions);
  if (time_field) {
    uint64_t due_ms = htobe64((time(NULL) + opt.schedule_s) * 1000 + lrand48() % (opt.schedule_s * 1000));
    memcpy(time_field, &due_ms, TIME_BYTES);
  }
  return pn_bytes(encoded_bytes, encoded);
}

bool read_stamp(pn_bytes_t message, stamp_t *stamp) {
  if (message.size < (size_t)opt.size) return false;
  const char *received = message.start + message.size - opt.size;
  if (memcmp(received + sizeof *stamp, body + sizeof *stamp, opt.size - sizeof *stamp)) return false;
  memcpy(stamp, received, sizeof *stamp);
  return stamp->lane < opt.connections && stamp->seq < opt.per_lane;
}
