//! Events in, text out.

mod diff;
mod failure;
mod layout;
mod notifier;
mod palette;
mod rerun;

#[cfg(feature = "cli")]
pub(crate) mod formats;

pub(crate) use failure::{failure_text, passing_output, short_message};
pub(crate) use layout::Layout;
pub(crate) use notifier::{Notifier, eprint, print};
pub(crate) use palette::{Colour, Palette, paint};
pub(crate) use rerun::Rerun;
