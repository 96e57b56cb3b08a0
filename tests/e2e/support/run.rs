//! What a command has printed, and assertions about it.

use std::process::Command;

use serde_json::Value;

use super::Running;

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        Running::spawn(command).finish()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.out.contains(text), "{text:?} is not in\n{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn warns(self, text: &str) -> Self {
        assert!(self.err.contains(text), "{text:?} is not in the errors\n{}", self.err);
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(
            !self.out.contains(text) && !self.err.contains(text),
            "{text:?} is in\n{}{}",
            self.out,
            self.err
        );
        self
    }

    pub fn objects(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The objects of one type, under `--format json`.
    pub fn objects_of(&self, kind: &str) -> Vec<Value> {
        self.objects().into_iter().filter(|object| object["type"] == kind).collect()
    }

    /// The verdict and the points of each solution, under `--format json`.
    pub fn marks(&self) -> Vec<String> {
        let mark = |it: &Value| {
            format!("{} {}", it["verdict"].as_str().unwrap(), it["points"].as_f64().unwrap())
        };
        self.objects_of("solution").iter().map(mark).collect()
    }

    /// One text field of each case, under `--format json`.
    pub fn field(&self, key: &str) -> Vec<String> {
        self.objects_of("case").iter().map(|case| case[key].as_str().unwrap().to_owned()).collect()
    }

    #[track_caller]
    pub fn verdicts(self, verdicts: &[&str]) -> Self {
        assert_eq!(self.field("verdict"), verdicts, "\n{}{}", self.out, self.err);
        self
    }
}
