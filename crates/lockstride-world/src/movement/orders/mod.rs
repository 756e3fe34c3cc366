//! What units have been told to do.

mod book;
mod commands;
mod goal;
mod stick;

pub(super) use book::{Book, Errand, Order, Task};
pub(super) use goal::{Goal, Purpose};
