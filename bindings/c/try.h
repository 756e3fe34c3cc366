// Passing errors on.

#ifndef TRY_H
#define TRY_H

#include "lockstride.h"

// Returns from a function with the result of a call that fails.
#define TRY(call)                 \
  do {                            \
    LsResult try_result = (call); \
    if (try_result != LS_OK) {    \
      return try_result;          \
    }                             \
  } while (0)

#endif
