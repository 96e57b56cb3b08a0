//! Turns a spec's text into its grammar, and refuses one that describes no input.

mod arithmetic;
mod call;
mod cursor;
mod lines;
mod sequences;
mod tables;
