//! Archers' rules, played through sessions.

mod bots;
mod combat;
mod field;
mod golden;
mod keeps;
mod orders;
mod start;
mod state;
mod walls;
