// The rules of Herd, as answers to a session's requests.

#include "herd.h"

#include <string.h>

#include "try.h"

#define WIDTH 64
#define HEIGHT 40
#define PEN_RADIUS (8 * LS_FX_ONE)
#define SCORE_BYTES (4 * HERD_SEATS)

// A command's first byte. A march goes on with its packed units.
enum { MARCH, WHISTLE };

static const LsVec2 PEN = {WIDTH / 2 * LS_FX_ONE, HEIGHT / 2 * LS_FX_ONE};

static void destroy(LsHandle *handle) {
  if (*handle != 0) {
    ls_destroy(*handle);
    *handle = 0;
  }
}

static LsResult start(HerdState *state, LsMap map, LsRng *rng) {
  destroy(&state->world);
  memset(state, 0, sizeof *state);
  TRY(ls_world_create(map, NULL, &state->world));
  for (uint32_t seat = 0; seat < HERD_SEATS; seat++) {
    LsUnitSpec spec = {
        .size = sizeof spec, .team = seat, .radius = ls_fx_ratio(2, 5), .speed = 8 * LS_FX_ONE};
    LsFx left = (seat == 0 ? 2 : WIDTH - 18) * LS_FX_ONE;
    LsVec2 places[HERD_UNITS_PER_SEAT];
    for (size_t i = 0; i < HERD_UNITS_PER_SEAT; i++) {
      TRY(ls_rng_range(rng, left, left + 16 * LS_FX_ONE, &places[i].x));
      TRY(ls_rng_range(rng, 0, HEIGHT * LS_FX_ONE, &places[i].y));
    }
    TRY(ls_world_spawn(state->world, &spec, places, HERD_UNITS_PER_SEAT, NULL));
  }
  return LS_OK;
}

// Any peer may send any bytes: a malformed set is skipped, and so are other seats' units.
static LsResult march(LsWorld world, LsSeat seat, const uint8_t *packed, size_t len) {
  LsUnit units[HERD_UNITS];
  int64_t teams[HERD_UNITS];
  size_t count = 0, own = 0;
  if (ls_world_unpack_units(world, packed, len, units, HERD_UNITS, &count) != LS_OK) {
    return LS_OK;
  }
  TRY(ls_world_get(world, LS_PROPERTY_TEAM, units, count, teams));
  for (size_t i = 0; i < count; i++) {
    if (teams[i] == seat) {
      units[own++] = units[i];
    }
  }
  return ls_world_order(world, LS_ORDER_MOVE, units, own, PEN, LS_NO_UNIT);
}

static LsResult find_team(LsWorld world, uint32_t team, LsFx range, LsUnit *units, size_t *count) {
  LsFilter filter = {.size = sizeof filter, .sides = LS_SIDES_TEAM, .team = team};
  return ls_world_units_in_circle(world, PEN, range, &filter, units, HERD_UNITS, count);
}

static LsResult step(HerdState *state, LsSession session, const LsRequest *request) {
  for (size_t i = 0; i < request->command_count; i++) {
    LsBytes bytes = request->commands[i].bytes;
    if (bytes.len > 0 && bytes.data[0] == MARCH) {
      TRY(march(state->world, request->commands[i].seat, bytes.data + 1, bytes.len - 1));
    } else if (bytes.len > 0 && bytes.data[0] == WHISTLE) {
      uint8_t winner = state->score[1] > state->score[0];
      TRY(ls_session_finish(session, &winner, 1));
    }
  }
  if (request->is_drawn) {
    TRY(ls_world_keep_positions(state->world));
  }
  TRY(ls_world_step(state->world, &request->span));
  for (uint32_t seat = 0; seat < HERD_SEATS; seat++) {
    LsUnit units[HERD_UNITS];
    size_t count = 0;
    TRY(find_team(state->world, seat, PEN_RADIUS, units, &count));
    state->score[seat] += (uint32_t)count;
  }
  return LS_OK;
}

// A snapshot is the scores, little-endian as on every machine that Lockstride runs on, and the world.
static LsResult save(const HerdState *state, LsSession session) {
  LsBytes world;
  TRY(ls_world_save(state->world, &world));
  TRY(ls_session_write(session, (const uint8_t *)state->score, SCORE_BYTES));
  return ls_session_write(session, world.data, world.len);
}

static LsResult load(HerdState *state, LsMap map, LsBytes bytes) {
  LsWorld world = 0;
  TRY(ls_world_load(map, bytes.data + SCORE_BYTES, bytes.len - SCORE_BYTES, &world));
  destroy(&state->world);
  state->world = world;
  memcpy(state->score, bytes.data, SCORE_BYTES);
  return LS_OK;
}

static LsResult name_fields(LsListing listing, LsSession session, LsBytes bytes) {
  TRY(ls_listing_column(listing, "score", LS_TYPE_U32, bytes.data, HERD_SEATS));
  TRY(ls_listing_world(listing, "world", bytes.data + SCORE_BYTES, bytes.len - SCORE_BYTES));
  return ls_session_provide_listing(session, listing);
}

static LsResult list(LsSession session, LsBytes bytes) {
  LsListing listing = 0;
  TRY(ls_listing_create(&listing));
  LsResult result = name_fields(listing, session, bytes);
  destroy(&listing);
  return result;
}

LsResult herd_serve(Herd *herd, LsSession session, const LsRequest *request) {
  HerdState *state = request->is_spare ? &herd->spare : &herd->state;
  int has_state = request->kind == LS_REQUEST_LOAD || request->kind == LS_REQUEST_LIST;
  if (has_state && request->bytes.len < SCORE_BYTES) {
    return ls_session_fail(session, "the snapshot is too short");
  }
  switch (request->kind) {
    case LS_REQUEST_PREPARE:
      destroy(&herd->map);
      return ls_map_load(request->bytes.data, request->bytes.len, &herd->map);
    case LS_REQUEST_START:
      return start(state, herd->map, request->rng);
    case LS_REQUEST_LOAD:
      return load(state, herd->map, request->bytes);
    case LS_REQUEST_STEP:
      return step(state, session, request);
    case LS_REQUEST_SAVE:
      return save(state, session);
    case LS_REQUEST_LIST:
      return list(session, request->bytes);
    default:
      return LS_OK;
  }
}

LsResult herd_set_setup(LsOptions options) {
  uint8_t cells[HEIGHT][WIDTH];
  memset(cells, 1, sizeof cells);
  for (size_t y = 16; y < HEIGHT - 16; y++) {
    cells[y][21] = cells[y][WIDTH - 22] = 0;
  }
  LsMap map = 0;
  LsBytes setup;
  TRY(ls_map_create(WIDTH, HEIGHT, &cells[0][0], &map));
  LsResult result = ls_map_save(map, &setup);
  if (result == LS_OK) {
    result = ls_options_set_bytes(options, LS_BYTES_SETUP, setup.data, setup.len);
  }
  destroy(&map);
  return result;
}

LsResult herd_send_march(const Herd *herd, LsSession session, LsSeat seat) {
  LsUnit units[HERD_UNITS];
  size_t count = 0;
  LsBytes packed;
  uint8_t command[256] = {MARCH};
  TRY(find_team(herd->state.world, (uint32_t)seat, WIDTH * LS_FX_ONE, units, &count));
  TRY(ls_world_pack_units(herd->state.world, units, count, &packed));
  if (packed.len >= sizeof command) {
    return LS_ERROR_TOO_LARGE;
  }
  memcpy(command + 1, packed.data, packed.len);
  return ls_session_send(session, seat, command, 1 + packed.len, NULL);
}

LsResult herd_send_whistle(LsSession session) {
  uint8_t command = WHISTLE;
  return ls_session_send(session, LS_NO_SEAT, &command, 1, NULL);
}

void herd_free(Herd *herd) {
  destroy(&herd->map);
  destroy(&herd->state.world);
  destroy(&herd->spare.world);
}
