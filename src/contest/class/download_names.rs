//! The names that course sites give to students' files in a download.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Site {
    Moodle,
    Canvas,
    Blackboard,
    Brightspace,
}

/// The name that a course site gives to a student's file or folder.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct DownloadName<'a> {
    pub site: Site,
    /// Blackboard puts the assignment's title before it, and only the other names tell where that ends.
    pub student: &'a str,
    /// The site's number for the student, or nothing.
    pub id: &'a str,
    pub is_late: bool,
    /// The time of the upload, as a number that is higher for a later one. It is 0 if the name has none.
    pub time: u64,
    /// The name that the student gave. It is empty for a folder, and for Blackboard's receipt.
    pub file: &'a str,
    /// Someone could have chosen such a name, as `try_2_1_a.cpp`.
    may_be_chance: bool,
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

impl<'a> DownloadName<'a> {
    pub fn parse(name: &'a str) -> Option<Self> {
        let readers = [Self::of_moodle, Self::of_blackboard, Self::of_brightspace, Self::of_canvas];
        readers.iter().find_map(|read| read(name))
    }

    fn new(site: Site, student: &'a str, id: &'a str, file: &'a str) -> Self {
        Self { site, student, id, is_late: false, time: 0, file, may_be_chance: false }
    }

    /// `Ada Lee_12_assignsubmission_file` is a folder, and `Ada Lee_12_assignsubmission_file_a.py` a file.
    fn of_moodle(name: &'a str) -> Option<Self> {
        let (who, rest) = name.split_once("_assignsubmission_")?;
        let (student, id) =
            who.rsplit_once('_').filter(|(_, id)| is_number(id)).unwrap_or((who, ""));
        let file = rest.split_once('_').map_or("", |(_, file)| file);
        // Moodle insists on two names, so a student who has one gets a dot for the other.
        let name = student.trim_start_matches(['.', ',', ' ']);
        Some(Self::new(Site::Moodle, if name.is_empty() { student } else { name }, id, file))
    }

    /// `HW1_alee_attempt_2024-09-01-10-00-00_a.py`, with a receipt that ends in `.txt` after the time.
    /// The word before the time is in the teacher's language.
    fn of_blackboard(name: &'a str) -> Option<Self> {
        const TIME: &str = "_0000-00-00-00-00-00";
        let fits =
            |(byte, model): (u8, u8)| byte == model || (model == b'0' && byte.is_ascii_digit());
        let is_time = |at: &usize| {
            name.len() >= at + TIME.len() && name[*at..].bytes().zip(TIME.bytes()).all(fits)
        };
        let at = name.match_indices('_').map(|(at, _)| at).find(is_time)?;
        let (who, word) = name[..at].rsplit_once('_')?;
        let (time, rest) = name[at..].split_at(TIME.len());
        let file = if rest == ".txt" { "" } else { rest.strip_prefix('_')? };
        let time = time.replace(['_', '-'], "").parse().ok()?;
        let may_be_chance = word != "attempt";
        who.contains('_').then(|| Self {
            time,
            may_be_chance,
            ..Self::new(Site::Blackboard, who, "", file)
        })
    }

    /// `111-900 - Ada Lee - Sep 1, 2024 1000 AM` is a folder, and the same with ` - a.py` after it a file.
    fn of_brightspace(name: &'a str) -> Option<Self> {
        const SEPARATOR: &str = " - ";
        let (numbers, rest) = name.split_once(SEPARATOR)?;
        let (id, _) = numbers.split_once('-').filter(|(a, b)| is_number(a) && is_number(b))?;
        rest.match_indices(SEPARATOR).find_map(|(at, _)| {
            let after = &rest[at + SEPARATOR.len()..];
            let (date, file) = after.split_once(SEPARATOR).unwrap_or((after, ""));
            Some(Self {
                time: brightspace_time(date)?,
                ..Self::new(Site::Brightspace, &rest[..at], id, file)
            })
        })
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
        let upload = parts[at + 1].parse::<u64>().ok();
        let file = &name[offset(at + 1 + usize::from(upload.is_some()))..];
        let (is_late, has_small_number) = (late.is_some(), upload.is_some_and(|it| it < 100));
        let may_be_chance = has_small_number && !is_late;
        Some(Self { is_late, may_be_chance, ..Self::new(Site::Canvas, student, parts[at], file) })
    }
}

/// `None` if the text has no year. It is 0 for a month that is not in English, as the order is then unknown.
fn brightspace_time(date: &str) -> Option<u64> {
    const MONTHS: [&str; 12] =
        ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let date = date.to_lowercase();
    let numbers =
        Vec::from_iter(date.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty()));
    let year = numbers.iter().position(|it| it.len() == 4 && it.starts_with("20"))?;
    let month = MONTHS.iter().position(|month| date.contains(month));
    let clock = numbers[year + 1..].concat().parse::<u16>();
    let (Some(month), [day], Ok(clock)) = (month, &numbers[..year], clock) else { return Some(0) };
    let clock = match date.trim_end() {
        date if date.ends_with("am") => clock % 1200,
        date if date.ends_with("pm") => clock % 1200 + 1200,
        _ => clock,
    };
    format!("{}{month:02}{day:0>2}{clock:04}", numbers[year]).parse().ok()
}

/// Whether a name could hardly be one that someone has chosen.
pub(in crate::contest) fn is_download(name: &str) -> bool {
    DownloadName::parse(name).is_some_and(|download| !download.may_be_chance)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_platforms_names_are_taken_apart() {
        use Site::*;
        for (name, site, student, id, file) in [
            ("Ada Lee_12_assignsubmission_file_", Moodle, "Ada Lee", "12", ""),
            (". Sukarno_12_assignsubmission_onlinetext", Moodle, "Sukarno", "12", ""),
            ("Default group_assignsubmission_file_my_a.py", Moodle, "Default group", "", "my_a.py"),
            ("leeada_12_345_1_2_a.py", Canvas, "leeada", "12", "1_2_a.py"),
            ("de_la_cruz_LATE_12_345_a.py", Canvas, "de_la_cruz", "12", "a.py"),
            ("late_12_345_a.py", Canvas, "late", "12", "a.py"),
            ("LATE_anon_x7Y_345_a.py", Canvas, "anon", "x7Y", "a.py"),
            ("leeada_LATE_12_text.html", Canvas, "leeada", "12", "text.html"),
            ("HW_1_234_attempt_2024-09-01-10-00-00_a.py", Blackboard, "HW_1_234", "", "a.py"),
            ("HW1_alee_Versuch_2024-09-01-10-00-00.txt", Blackboard, "HW1_alee", "", ""),
            ("111-900 - Ada - Lee - Sep 1, 2024 1000 AM", Brightspace, "Ada - Lee", "111", ""),
            ("111-900 - Ada - 1 août 2024 1000 - a - b.py", Brightspace, "Ada", "111", "a - b.py"),
        ] {
            let found = DownloadName::parse(name).unwrap();
            assert_eq!(
                (found.site, found.student, found.id, found.file),
                (site, student, id, file)
            );
            assert_eq!(found.is_late, name.contains("LATE"), "{name}");
        }
        for name in [
            "",
            "_",
            "ada_sum.py",
            "ada_12_sum.py",
            "12_345_a.py",
            "ada_12_345",
            "1-2 - notes - a.py",
        ] {
            assert_eq!(DownloadName::parse(name), None, "{name}");
        }
    }

    #[test]
    fn brightspaces_dates_are_put_in_order() {
        let dates = [
            "Sep 9, 2024 1205 AM",
            "Sep 9, 2024 959 AM",
            "Sep 9, 2024 1205 PM",
            "Sep 9, 2024 1_00 PM",
            "10 September, 2024 0800",
            "Oct 1, 2024 100 AM",
            "Jan 1, 2025 100 AM",
        ];
        assert!(dates.map(|date| brightspace_time(date).unwrap()).is_sorted_by(|a, b| a < b));
    }
}
