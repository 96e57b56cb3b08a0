//! Drives the real binary in temporary projects.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod bless;
mod checkers;
mod ci;
mod discovery;
mod docs;
mod format;
mod import;
mod programs;
mod report;
mod solve;
mod stress;
#[path = "../support/mod.rs"]
mod support;
mod watch;
