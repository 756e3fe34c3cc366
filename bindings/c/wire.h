// A game's own transport at its simplest: a wire in memory from one guest to its host.

#ifndef WIRE_H
#define WIRE_H

#include "lockstride.h"

// Does all that the session at one end asks of its network, by telling the other end.
LsResult wire_carry(LsTransport from, LsTransport to);

#endif
