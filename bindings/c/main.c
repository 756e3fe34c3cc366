// Plays Herd between a host and a guest, corrupts the guest on the way, and plays the recording
// back. It exits with 0 only if all went as it should.
//
//   herd network FILE    over this machine's sockets, in real time
//   herd wire FILE       over a transport of its own, in virtual time
//   herd forget-a-world  leaks on purpose, to show that a leak check finds something

#define _POSIX_C_SOURCE 200809L

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "herd.h"
#include "wire.h"

#define FRAME_US 15000
#define PATIENCE_US 120000000

// The time since the start, and whether frames wait for it.
typedef struct Clock {
  int is_real;
  uint64_t origin_us;
  uint64_t now_us;
} Clock;

typedef struct Peer {
  LsSession session;
  LsTransport transport;  // 0 on the network.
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

static uint64_t real_time_us(void) {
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

static void frame(Peer *peer, const Clock *clock) {
  LsRequest request = {.size = sizeof request};
  must(ls_session_begin_frame(peer->session, clock->now_us));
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

static void wait_for_frame(Clock *clock) {
  if (clock->is_real) {
    struct timespec pause = {.tv_nsec = FRAME_US * 1000};
    nanosleep(&pause, NULL);
  }
  clock->now_us = clock->is_real ? real_time_us() - clock->origin_us : clock->now_us + FRAME_US;
  expect(clock->now_us < PATIENCE_US, "an end within two minutes");
}

static LsOptions make_options(const char *name) {
  LsOptions options = 0;
  must(ls_options_create("herd", 1, &options));
  must(ls_options_set_text(options, LS_TEXT_NAME, name));
  must(ls_options_set_text(options, LS_TEXT_REPORT_FOLDER, ""));
  return options;
}

static void open_peer(Peer *peer, LsOptions options, LsOpen how, const char *target) {
  if (peer->transport != 0) {
    must(ls_options_set_transport(options, peer->transport));
  }
  must(ls_session_open(options, how, target, &peer->session));
  must(ls_destroy(options));
}

static void close_peer(Peer *peer) {
  must(ls_session_leave(peer->session));  // Or else it would keep its seat in an unfinished match.
  must(ls_destroy(peer->session));
  if (peer->transport != 0) {
    must(ls_destroy(peer->transport));
  }
  herd_free(&peer->herd);
}

// Gives the final hash.
static uint64_t play(const char *recording, Clock *clock) {
  Peer host = {0}, guest = {0};
  if (!clock->is_real) {
    must(ls_transport_create(&host.transport));
    must(ls_transport_create(&guest.transport));
  }
  LsOptions options = make_options("Host");
  must(herd_set_setup(options));
  must(ls_options_set(options, LS_OPTION_SEED, 7));
  must(ls_options_set_text(options, LS_TEXT_RECORD, recording));
  open_peer(&host, options, LS_OPEN_HOST, "127.0.0.1:0");
  while (host.info.status != LS_STATUS_LOBBY) {
    wait_for_frame(clock);
    frame(&host, clock);
  }
  open_peer(&guest, make_options("Guest"), LS_OPEN_JOIN, host.info.invite);

  int is_corrupted = 0, has_whistled = 0;
  LsStats stats = {.size = sizeof stats};
  while (!host.info.is_over || !guest.info.is_over) {
    wait_for_frame(clock);
    frame(&host, clock);
    frame(&guest, clock);
    if (!clock->is_real) {
      must(wire_carry(host.transport, guest.transport));
      must(wire_carry(guest.transport, host.transport));
    }
    must(ls_session_stats(guest.session, &stats));
    if (!is_corrupted && guest.info.tick >= 30) {
      guest.herd.state.score[1] += 1000;
      is_corrupted = 1;
    }
    if (!has_whistled && stats.repairs > 0 && guest.has_named_the_score && host.info.tick >= 80) {
      must(herd_send_whistle(host.session));
      has_whistled = 1;
    }
  }

  const uint32_t *score = host.herd.state.score;
  printf("%d units, %" PRIu64 " ticks, %" PRIu32 " to %" PRIu32 ", hash %016" PRIx64 "\n",
         HERD_UNITS, host.info.tick, score[0], score[1], host.info.hash);
  expect(host.info.is_agreed && host.info.hash == guest.info.hash, "the same hash on both peers");
  expect(stats.repairs == 1 && !guest.info.is_disputed, "one repair, and no dispute");
  expect(score[0] > 0 && score[1] > 0, "both crowds to reach the pen");
  expect(guest.info.outcome.len == 1, "a winner");
  close_peer(&guest);
  close_peer(&host);
  return host.info.hash;
}

// Gives the final hash.
static uint64_t play_back(const char *recording, Clock *clock) {
  Peer viewer = {0};
  LsFile file = 0;
  LsOptions options = make_options("");
  must(ls_file_read(recording, &file));
  must(ls_options_set_file(options, file));
  must(ls_destroy(file));
  open_peer(&viewer, options, LS_OPEN_REPLAY, NULL);
  must(ls_session_control(viewer.session, LS_CONTROL_PLAY_TO, UINT64_MAX));
  while (!viewer.info.is_over) {
    wait_for_frame(clock);
    frame(&viewer, clock);
  }
  close_peer(&viewer);
  return viewer.info.hash;
}

static void forget_a_world(void) {
  LsMap map = 0;
  LsWorld world = 0;
  must(ls_map_create(8, 8, NULL, &map));
  must(ls_world_create(map, NULL, &world));
  must(ls_destroy(map));
}

int main(int argc, char **argv) {
  expect(ls_abi_version() >= LS_ABI_VERSION, "a library that is as new as its header");
  const char *mode = argc > 1 ? argv[1] : "";
  if (strcmp(mode, "forget-a-world") == 0) {
    forget_a_world();
    return EXIT_SUCCESS;
  }
  Clock clock = {.is_real = strcmp(mode, "network") == 0, .origin_us = real_time_us()};
  expect(argc == 3 && (clock.is_real || strcmp(mode, "wire") == 0), "network or wire, and a file");
  uint64_t hash = play(argv[2], &clock);
  expect(play_back(argv[2], &clock) == hash, "the same hash from the recording");
  expect(ls_handle_count() == 0, "no handle to be left");
  must(ls_destroy_all());
  return EXIT_SUCCESS;
}
