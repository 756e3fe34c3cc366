//! Whole matches on virtual time, each named for the behaviour that it shows.

mod adopting;
mod commands;
mod connections;
mod crashes;
mod desyncs;
mod disputes;
mod held;
mod heroes;
mod joining;
mod journals;
mod lobby;
mod matchmaking;
mod moving;
mod own_frames;
mod own_transport;
mod powers;
mod prediction;
mod random;
mod realtime;
mod replays;
mod setups;
mod slow_machines;
mod solo;
mod strict;
mod tickets;
