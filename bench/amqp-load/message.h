/* The message that is sent, and the check of one that is received. */
#pragma once
#include <proton/types.h>
#include <stdbool.h>
#include <stdint.h>

/* The first bytes of every body. */
typedef struct { uint32_t lane, seq; uint64_t ns; } stamp_t;

/* Encodes the message once, from the options. */
void prepare_message(void);

/* The encoded message with this stamp, valid until the next call. */
pn_bytes_t stamped_message(stamp_t stamp);

/* False if the body is not one that a sender with these options made. */
bool read_stamp(pn_bytes_t message, stamp_t *stamp);
