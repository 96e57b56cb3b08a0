//! Finds each student's row in the sheet.

use std::collections::{BTreeSet, HashMap};

use super::{Gradebook, Row};
use crate::contest::class::download_names::Site;
use crate::contest::class::roster::Student;
use crate::contest::class::student_names::words_in_any_order;
use crate::contest::listed;
use crate::contest::package::letters;
use crate::files::name_of;
use crate::run::RunError;

/// The ways in which a folder or another site may write a name, a login or an address.
fn spellings(name: &str) -> [String; 3] {
    let login = name.split('@').next().unwrap_or_default();
    let first_name_first = String::from_iter(login.rsplit(','));
    [words_in_any_order(login), letters(login), letters(&first_name_first)]
}

impl Row {
    /// In a download of Moodle's, a group has a number too, and some participant may have the same.
    fn could_be(&self, student: &str) -> bool {
        let student = letters(student);
        let names = self.other_names.last().into_iter().chain([&self.name]);
        let words = names.flat_map(|name| name.split_whitespace()).map(letters);
        words.filter(|word| word.len() > 1).any(|word| student.contains(&word))
            || student == letters(&self.name)
    }
}

impl Gradebook {
    /// Tells each student their row, and adds a student with no files for each row that is left.
    pub(in crate::contest::class) fn enrol(
        &self,
        students: &mut Vec<Student>,
    ) -> Result<(), RunError> {
        let rows = self.rows_of(students);
        let mut claims = vec![0; self.rows.len()];
        rows.iter().flatten().for_each(|&row| claims[row] += 1);
        for (student, row) in students.iter_mut().zip(rows) {
            student.row = row.filter(|&row| claims[row] == 1);
            student.name_on_sheet = student.row.map(|row| self.rows[row].name.clone());
        }
        if students.iter().all(|student| student.row.is_none()) {
            let with_id = |name: &str, id: &str| {
                if id.is_empty() { name.to_owned() } else { format!("{name} ({id})") }
            };
            return Err(RunError::Refused(format!(
                "no student of the submissions is on {}; is it for another assignment?\n  submissions: {}\n  sheet: {}",
                name_of(&self.path),
                listed(students.iter().map(|it| with_id(it.name_without_id(), &it.id))),
                listed(self.rows.iter().map(|it| with_id(&it.name, &it.id)))
            )));
        }
        let absent =
            Vec::from_iter(self.rows.iter().enumerate().filter(|(at, _)| claims[*at] == 0));
        let mut counts = HashMap::<String, usize>::new();
        for name in
            students.iter().map(Student::name_without_id).chain(absent.iter().map(|it| &*it.1.name))
        {
            *counts.entry(name.to_owned()).or_default() += 1;
        }
        students.extend(absent.into_iter().map(|(at, Row { name, id, .. })| Student {
            name: if counts[name] > 1 { format!("{name} ({id})") } else { name.clone() },
            site: Some(self.site),
            id: id.clone(),
            row: Some(at),
            ..Student::default()
        }));
        Ok(())
    }

    /// A student of the same site is known by its number. Any other needs a name that only one row has.
    fn rows_of(&self, students: &[Student]) -> Vec<Option<usize>> {
        let by_id = HashMap::<&str, usize>::from_iter(self.rows.iter().map(|it| &*it.id).zip(0..));
        let mut by_name = HashMap::<String, BTreeSet<usize>>::new();
        for (at, row) in self.rows.iter().enumerate() {
            for spelling in
                row.other_names.iter().chain([&row.name]).flat_map(|name| spellings(name))
            {
                by_name.entry(spelling).or_default().insert(at);
            }
        }
        by_name.remove("");
        let row_of = |student: &Student| {
            let name = student.name_without_id();
            if student.site == Some(self.site) && !student.id.is_empty() {
                let row = *by_id.get(&*student.id)?;
                return (self.site != Site::Moodle || self.rows[row].could_be(name)).then_some(row);
            }
            // A row may be named by the path that the user has typed.
            let own_name = name.trim_end_matches('/').rsplit('/').next()?;
            let rows = spellings(own_name).iter().find_map(|spelling| by_name.get(spelling))?;
            rows.first().copied().filter(|_| rows.len() == 1)
        };
        students.iter().map(row_of).collect()
    }
}
