//! The output, which is millions of lines with few different numbers on them.

/// An answer is at most the grid's shorter side, so its line fits easily.
const LINE: usize = 16;

#[derive(Default)]
pub(super) struct Answers {
    text: Vec<u8>,
    /// The line of each answer so far, padded, and its length. Copying a fixed size takes no loop.
    lines: Vec<([u8; LINE], usize)>,
}

impl Answers {
    #[inline(always)]
    pub fn push(&mut self, answer: usize) {
        if answer >= self.lines.len() {
            self.learn_up_to(answer);
        }
        let (line, length) = &self.lines[answer];
        let end = self.text.len() + length;
        self.text.extend_from_slice(line);
        self.text.truncate(end);
    }

    #[cold]
    fn learn_up_to(&mut self, answer: usize) {
        for text in (self.lines.len()..=answer).map(|number| format!("{number}\n")) {
            let mut line = [0; LINE];
            line[..text.len()].copy_from_slice(text.as_bytes());
            self.lines.push((line, text.len()));
        }
    }

    pub fn into_text(self) -> String {
        String::from_utf8(self.text).expect("digits and line ends are ASCII")
    }
}
