//! Files as designers' tools write them, and as an attacker would.

mod drawing;
mod grounds;
mod objects;
mod pictures;
mod refusals;
