//! Lockstride's sockets and relay server (internal).
