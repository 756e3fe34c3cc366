// Plays Herd between a host and a guest on this machine's network, corrupts the guest on the way,
// and plays the recording back. It exits with 0 only if all went as it should.

#define _POSIX_C_SOURCE 200809L

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "herd.h"

#define PATIENCE_US (240 * UINT64_C(1000000))

typedef struct Peer {
  LsSession session;
  LsSessionInfo info;
  Herd herd;
  int has_marched;
  int has_named_the_score;
  LsFloat2 drawn[HERD_UNITS];
} Peer;

static void expect(int is_so, const char *what) {
  if (!is_so) {
    fprintf(stderr, "expected %s\n", what);
    exit(EXIT_FAILURE);
  }
}

static void must(LsResult result) {
  if (result != LS_OK) {
    fprintf(stderr, "error %" PRId32 ": %s\n", result, ls_last_error());
    exit(EXIT_FAILURE);
  }
}

static uint64_t now_us(void) {
  struct timespec now;
  expect(clock_gettime(CLOCK_MONOTONIC, &now) == 0, "a clock");
  return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

static void read_notices(Peer *peer) {
  for (uint32_t i = 0; i < peer->info.notice_count; i++) {
    LsNotice notice = {.size = sizeof notice};
    must(ls_session_notice(peer->session, i, &notice));
    if (notice.kind == LS_NOTICE_DESYNC_REPORT) {
      puts(notice.text);
      peer->has_named_the_score = strstr(notice.text, "score[1]") != NULL;
    }
  }
}

static void frame(Peer *peer) {
  LsRequest request = {.size = sizeof request};
  must(ls_session_begin_frame(peer->session, now_us()));
  do {
    must(ls_session_next_request(peer->session, &request));
    if (herd_serve(&peer->herd, peer->session, &request) != LS_OK) {
      must(ls_session_fail(peer->session, ls_last_error()));
    }
  } while (request.kind != LS_REQUEST_NONE);

  peer->info.size = sizeof peer->info;
  must(ls_session_info(peer->session, &peer->info));
  read_notices(peer);
  if (peer->info.has_state) {
    size_t count = 0;
    LsWorld world = peer->herd.state.world;
    must(ls_world_blend_positions(world, peer->info.alpha, peer->drawn, HERD_UNITS, &count));
    expect(count == HERD_UNITS, "every unit to be drawn");
  }
  if (peer->info.has_state && peer->info.seat != LS_NO_SEAT && !peer->has_marched) {
    must(herd_send_march(&peer->herd, peer->session, peer->info.seat));
    peer->has_marched = 1;
  }
}

static void pause_until_next_frame(uint64_t deadline) {
  struct timespec pause = {.tv_nsec = 15 * 1000 * 1000};
  nanosleep(&pause, NULL);
  expect(now_us() < deadline, "an end within four minutes");
}

static LsOptions make_options(const char *name) {
  LsOptions options = 0;
  must(ls_options_create("herd", 1, &options));
  must(ls_options_set_text(options, LS_TEXT_NAME, name));
  must(ls_options_set_text(options, LS_TEXT_REPORT_FOLDER, ""));
  return options;
}

static void open_peer(Peer *peer, LsOptions options, LsOpen how, const char *target) {
  must(ls_session_open(options, how, target, &peer->session));
  must(ls_destroy(options));
  frame(peer);
}

static void close_peer(Peer *peer) {
  must(ls_destroy(peer->session));
  herd_free(&peer->herd);
}

// Gives the final hash.
static uint64_t play(const char *recording, uint64_t deadline) {
  Peer host = {0}, guest = {0};
  LsOptions options = make_options("Host");
  must(herd_set_setup(options));
  must(ls_options_set(options, LS_OPTION_SEED, 7));
  must(ls_options_set(options, LS_OPTION_DROP_TIMEOUT_MS, PATIENCE_US / 1000));
  must(ls_options_set_text(options, LS_TEXT_RECORD, recording));
  open_peer(&host, options, LS_OPEN_HOST, "127.0.0.1:0");
  while (host.info.status != LS_STATUS_LOBBY) {
    pause_until_next_frame(deadline);
    frame(&host);
  }
  open_peer(&guest, make_options("Guest"), LS_OPEN_JOIN, host.info.invite);

  int is_corrupted = 0, has_whistled = 0;
  LsStats stats = {.size = sizeof stats};
  while (!host.info.is_over || !guest.info.is_over) {
    pause_until_next_frame(deadline);
    frame(&host);
    frame(&guest);
    must(ls_session_stats(guest.session, &stats));
    if (!is_corrupted && guest.info.tick >= 30) {
      guest.herd.state.score[1] += 1000;
      is_corrupted = 1;
    }
    if (!has_whistled && stats.loads > 0 && guest.has_named_the_score && host.info.tick >= 80) {
      must(herd_send_whistle(host.session));
      has_whistled = 1;
    }
  }

  const uint32_t *score = host.herd.state.score;
  printf("%d units, %" PRIu64 " ticks, %" PRIu32 " to %" PRIu32 ", hash %016" PRIx64 "\n",
         HERD_UNITS, host.info.tick, score[0], score[1], host.info.hash);
  expect(host.info.is_agreed && host.info.hash == guest.info.hash, "the same hash on both peers");
  expect(stats.repairs == 1, "one repair");
  expect(score[0] > 0 && score[1] > 0, "both crowds to reach the pen");
  expect(guest.info.outcome.len == 1, "a winner");
  close_peer(&guest);
  close_peer(&host);
  return host.info.hash;
}

// Gives the final hash.
static uint64_t play_back(const char *recording, uint64_t deadline) {
  Peer viewer = {0};
  LsFile file = 0;
  LsOptions options = make_options("");
  must(ls_file_read(recording, &file));
  must(ls_options_set_file(options, file));
  must(ls_destroy(file));
  open_peer(&viewer, options, LS_OPEN_REPLAY, NULL);
  must(ls_session_control(viewer.session, LS_CONTROL_PLAY_TO, UINT64_MAX));
  while (!viewer.info.is_over) {
    pause_until_next_frame(deadline);
    frame(&viewer);
  }
  close_peer(&viewer);
  return viewer.info.hash;
}

// For showing that a leak check finds something.
static void forget_a_world(void) {
  LsMap map = 0;
  LsWorld world = 0;
  must(ls_map_create(8, 8, NULL, &map));
  must(ls_world_create(map, NULL, &world));
  must(ls_destroy(map));
}

int main(int argc, char **argv) {
  expect(argc == 2, "one argument: the path of a new recording, or --forget-a-world");
  expect(ls_abi_version() >= LS_ABI_VERSION, "a library that is as new as its header");
  if (strcmp(argv[1], "--forget-a-world") == 0) {
    forget_a_world();
    return EXIT_SUCCESS;
  }
  uint64_t deadline = now_us() + PATIENCE_US;
  uint64_t hash = play(argv[1], deadline);
  expect(play_back(argv[1], deadline) == hash, "the same hash from the recording");
  expect(ls_handle_count() == 0, "no handle to be left");
  must(ls_destroy_all());
  return EXIT_SUCCESS;
}
