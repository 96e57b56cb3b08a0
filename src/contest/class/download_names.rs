//! The names that course sites give to students' files in a download.

/// The name that a learning platform gives to a student's file or folder.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct DownloadName<'a> {
    pub student: &'a str,
    /// The platform's number for the student.
    pub id: &'a str,
    pub is_late: bool,
    /// Canvas's number for the file, which is higher for a later one.
    pub upload: Option<u64>,
    /// The name that the student gave. It is empty for a folder.
    pub file: &'a str,
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

impl<'a> DownloadName<'a> {
    pub fn parse(name: &'a str) -> Option<Self> {
        Self::of_moodle(name).or_else(|| Self::of_canvas(name))
    }

    /// `Ada Lee_12_assignsubmission_file` is a folder, and `Ada Lee_12_assignsubmission_file_a.py` a file.
    fn of_moodle(name: &'a str) -> Option<Self> {
        let (who, rest) = name.split_once("_assignsubmission_")?;
        let (student, id) =
            who.rsplit_once('_').filter(|(_, id)| is_number(id)).unwrap_or((who, ""));
        let file = rest.split_once('_').map_or("", |(_, file)| file);
        Some(Self { student, id, is_late: false, upload: None, file })
    }

    /// `leeada_LATE_12_345_a.py`, where the second number is the file's. An anonymous student is
    /// `anon_` and a code, and a text that was typed in is `leeada_12_text.html`.
    fn of_canvas(name: &'a str) -> Option<Self> {
        let parts = Vec::from_iter(name.split('_'));
        let offset = |at: usize| parts[..at].iter().map(|part| part.len() + 1).sum::<usize>();
        let is_id = |at: usize| is_number(parts[at]) || (at <= 2 && parts[at - 1] == "anon");
        let is_page = |at: usize| matches!(parts[at..], ["text.html" | "link.html"]);
        let is_upload = |at: usize| is_number(parts[at]) && at + 1 < parts.len();
        let at =
            (1..parts.len() - 1).find(|&at| is_id(at) && (is_upload(at + 1) || is_page(at + 1)))?;
        let late = parts[..at].iter().position(|part| part.eq_ignore_ascii_case("late") && at > 1);
        let student = match late {
            Some(0) => &name[offset(1)..offset(at) - 1],
            _ => &name[..offset(late.unwrap_or(at)) - 1],
        };
        let upload = parts[at + 1].parse().ok();
        let file = &name[offset(at + 1 + usize::from(upload.is_some()))..];
        Some(Self { student, id: parts[at], is_late: late.is_some(), upload, file })
    }
}

/// Whether a name could hardly be one that someone has chosen, as `try_2_1_a.cpp` could.
pub(in crate::contest) fn is_download(name: &str) -> bool {
    DownloadName::parse(name).is_some_and(|download| {
        download.upload.is_none_or(|upload| upload >= 100) || download.is_late
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_platforms_names_are_taken_apart() {
        for (name, student, id, is_late, upload, file) in [
            ("Ada Lee_12_assignsubmission_file_", "Ada Lee", "12", false, None, ""),
            ("Ada Lee_12_assignsubmission_onlinetext", "Ada Lee", "12", false, None, ""),
            (
                "Default group_assignsubmission_file_my_a.py",
                "Default group",
                "",
                false,
                None,
                "my_a.py",
            ),
            ("leeada_12_345_1_2_a.py", "leeada", "12", false, Some(345), "1_2_a.py"),
            ("de_la_cruz_LATE_12_345_a.py", "de_la_cruz", "12", true, Some(345), "a.py"),
            ("late_12_345_a.py", "late", "12", false, Some(345), "a.py"),
            ("LATE_anon_x7Y_345_a.py", "anon", "x7Y", true, Some(345), "a.py"),
            ("leeada_late_12_text.html", "leeada", "12", true, None, "text.html"),
        ] {
            assert_eq!(
                DownloadName::parse(name),
                Some(DownloadName { student, id, is_late, upload, file })
            );
        }
        for name in ["", "_", "ada_sum.py", "ada_12_sum.py", "12_345_a.py", "ada_12_345"] {
            assert_eq!(DownloadName::parse(name), None, "{name}");
        }
    }
}
