//! Passes one side's messages to the other through the runner, which records them and holds those
//! that have not been read yet.

use std::fs::File;
use std::io::{self, Read, Write};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, mpsc};
use std::thread::{self, Scope};

use super::protocol::TICK;
use crate::model::OUTPUT_LIMIT;
use crate::sys::{self, locked};

/// The lines that the two sides exchanged, each marked with its sender.
#[derive(Default)]
pub(crate) struct Dialogue {
    pub text: Vec<u8>,
    last_sender: &'static str,
}

impl Dialogue {
    fn record(&mut self, sender: &'static str, bytes: &[u8]) {
        const KEPT: usize = 1 << 20;
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            let is_mid_line = self.text.last().is_some_and(|&last| last != b'\n');
            if !is_mid_line || sender != self.last_sender {
                self.text.extend(is_mid_line.then_some(b'\n'));
                self.text.extend(sender.bytes());
            }
            self.text.extend(line);
            self.last_sender = sender;
        }
        if self.text.len() > 3 * KEPT {
            self.text.splice(KEPT..self.text.len() - KEPT, "\n…\n".bytes());
        }
    }
}

/// The reading and the writing end of one direction.
pub(super) fn relayed<'s>(
    scope: &'s Scope<'s, '_>,
    dialogue: Option<&'s Mutex<Dialogue>>,
    sender: &'static str,
) -> io::Result<(File, File)> {
    let ((mut reader, writer), (far_reader, mut forward)) = (sys::pipe()?, sys::pipe()?);
    let (queue, queued) = mpsc::channel::<Vec<u8>>();
    let held = Arc::new(AtomicU64::new(0));
    let still_held = Arc::clone(&held);
    scope.spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(length @ 1..) = reader.read(&mut buffer) {
            dialogue.iter().for_each(|it| locked(it).record(sender, &buffer[..length]));
            held.fetch_add(length as u64, SeqCst);
            let _ = queue.send(buffer[..length].to_vec());
            while held.load(SeqCst) > OUTPUT_LIMIT {
                thread::sleep(TICK);
            }
        }
    });
    scope.spawn(move || {
        for message in queued {
            let _ = forward.write_all(&message);
            still_held.fetch_sub(message.len() as u64, SeqCst);
        }
    });
    Ok((far_reader, writer))
}
