// Preloaded into a program, this takes its sockets away when it is continued after a stop, as iOS does
// to a suspended app. At the program's exit it tells how often those sockets were read.

#define _GNU_SOURCE

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MAX_FDS 1024

static atomic_int is_lost[MAX_FDS];
static atomic_long lost_count;
static atomic_long read_count;

static void take_sockets(int signal_number) {
  (void)signal_number;
  int errno_before = errno;
  for (int fd = 0; fd < MAX_FDS; fd++) {
    struct sockaddr_storage address;
    socklen_t length = sizeof address;
    if (getsockname(fd, (struct sockaddr *)&address, &length) == 0 &&
        (address.ss_family == AF_INET || address.ss_family == AF_INET6)) {
      is_lost[fd] = 1;
      lost_count++;
      shutdown(fd, SHUT_RDWR);
    }
  }
  errno = errno_before;
}

static void count_read(int fd) {
  if (fd >= 0 && fd < MAX_FDS && is_lost[fd]) {
    read_count++;
  }
}

int recvmmsg(int fd, struct mmsghdr *messages, unsigned count, int flags, struct timespec *timeout) {
  count_read(fd);
  return (int)syscall(SYS_recvmmsg, fd, messages, count, flags, timeout);
}

int accept4(int fd, struct sockaddr *address, socklen_t *length, int flags) {
  count_read(fd);
  return (int)syscall(SYS_accept4, fd, address, length, flags);
}

int close(int fd) {
  if (fd >= 0 && fd < MAX_FDS) {
    is_lost[fd] = 0;
  }
  return (int)syscall(SYS_close, fd);
}

__attribute__((constructor)) static void start(void) {
  struct sigaction action = {.sa_handler = take_sockets, .sa_flags = SA_RESTART};
  sigaction(SIGCONT, &action, NULL);
}

__attribute__((destructor)) static void tell(void) {
  fprintf(stderr, "lost sockets and their reads: %ld %ld\n", (long)lost_count, (long)read_count);
}
