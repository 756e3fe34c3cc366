// The rules of Herd: two crowds push into one pen, and score for each unit in it on each tick.

#ifndef HERD_H
#define HERD_H

#include "lockstride.h"

#define HERD_SEATS 2
#define HERD_UNITS_PER_SEAT 250
#define HERD_UNITS (HERD_SEATS * HERD_UNITS_PER_SEAT)

// All that a tick depends on, beside the setup.
typedef struct HerdState {
  uint32_t score[HERD_SEATS];
  LsWorld world;
} HerdState;

// One peer's game. Start with all zeros.
typedef struct Herd {
  LsMap map;
  HerdState state;
  HerdState spare;
} Herd;

// Puts the map into the options, as the setup.
LsResult herd_set_setup(LsOptions options);

// Carries out one of the session's requests.
LsResult herd_serve(Herd *herd, LsSession session, const LsRequest *request);

// Sends all of a seat's units into the pen.
LsResult herd_send_march(const Herd *herd, LsSession session, LsSeat seat);

// Ends the match. Its outcome is one byte: the seat with the higher score.
LsResult herd_send_whistle(LsSession session);

void herd_free(Herd *herd);

#endif
