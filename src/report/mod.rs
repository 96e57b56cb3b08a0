//! Events in, text out.

mod diff;
mod failure;
mod layout;
mod notifier;

#[cfg(feature = "cli")]
pub(crate) mod formats;

pub(crate) use failure::{Rerun, failure_text, failure_text_tagged, passing_output, short_message};
pub(crate) use layout::{Colour, Layout, Palette, paint};
pub(crate) use notifier::{Notifier, eprint, print};
