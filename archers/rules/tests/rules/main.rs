//! Archers' rules, played through sessions.

mod boards;
mod bots;
mod champion;
mod combat;
mod field;
mod golden;
mod ground;
mod keeps;
mod orders;
mod pursuit;
mod start;
mod state;
mod towers;
mod walls;
