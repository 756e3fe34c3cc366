// With one guest, the host can go by the guest's numbers for its connections.

#include "wire.h"

#include "try.h"

LsResult wire_carry(LsTransport from, LsTransport to) {
  LsTask task = {.size = sizeof task};
  do {
    TRY(ls_transport_poll(from, &task));
    switch (task.kind) {
      case LS_TASK_CONNECT:
        TRY(ls_transport_opened(to, task.connection, 0));
        TRY(ls_transport_opened(from, task.connection, 0));
        break;
      case LS_TASK_SEND:
        TRY(ls_transport_received(to, task.connection, task.channel, task.message.data,
                                  task.message.len));
        break;
      case LS_TASK_CLOSE:
        TRY(ls_transport_closed(to, task.connection, "the other end has closed the wire", 0));
        break;
      default:
        break;
    }
  } while (task.kind != LS_TASK_NONE);
  return LS_OK;
}
