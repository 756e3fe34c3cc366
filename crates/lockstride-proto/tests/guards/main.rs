//! What a relay withstands from its clients, and a peer from its relay, on virtual time.

mod authority;
mod client;
mod desyncs;
mod hopes;
mod hostile_relay;
mod keys;
mod limits;
mod manual;
mod memory;
mod moving;
mod player;
mod rebuild;
mod shards;
mod stage;
mod strangers;
mod successors;
mod transfers;
mod voters;
mod wire;
