//! The students whose files a course site has named.

use std::collections::HashMap;
use std::path::PathBuf;

use super::Roster;
use crate::contest::class::download_names::{DownloadName, Site};
use crate::contest::class::entries::Entry;
use crate::contest::class::file_names::{without_canvas_suffix, without_copy_number};
use crate::contest::class::layout::own_name;
use crate::contest::class::problem_names::Naming;
use crate::contest::class::work::Upload;
use crate::files::folder_of;
use crate::run::RunError;
use crate::text::quoted;

impl Roster<'_> {
    /// Gives back the entries that no course site has named.
    pub(super) fn add_downloads<'e>(
        &mut self,
        entries: &'e [Entry],
    ) -> Result<Vec<&'e Entry>, RunError> {
        let own_names = Vec::from_iter(entries.iter().map(|entry| own_name(&entry.path)));
        let (mut downloads, mut others) = (Vec::new(), Vec::new());
        for (entry, whole) in entries.iter().zip(&own_names) {
            let (name, copy_number) =
                if entry.path.is_dir() { without_copy_number(whole) } else { (&**whole, 0) };
            match DownloadName::parse(name) {
                Some(download) => downloads.push((entry, download, copy_number)),
                None => others.push(entry),
            }
        }
        let titles =
            blackboard_titles(downloads.iter().map(|(entry, download, _)| (*entry, download)));
        let is_receipt = |it: &DownloadName| it.site == Site::Blackboard && it.file.is_empty();
        downloads.sort_by_key(|(_, download, _)| is_receipt(download));
        let mut moodle_ids = HashMap::new();
        for (entry, download, copy_number) in downloads {
            let (mut name, mut id) = (download.student, download.id);
            let mut upload = Upload::of_entry(entry, download.file);
            upload.order = download.time + copy_number;
            match (download.site, &entry.problem_folder) {
                (Site::Canvas, _) => upload.name = self.meant_on_canvas(download.file),
                (Site::Blackboard, _) => name = username(name, titles[folder_of(&entry.path)]),
                // Moodle numbers the students anew in each assignment, so only their names join them.
                (Site::Moodle, Some(folder)) => {
                    if *moodle_ids.entry((folder, name)).or_insert(id) != id {
                        let (folder, name) = (quoted(folder), quoted(name));
                        return Err(RunError::Refused(format!(
                            "{folder} has two students called {name}, whom nothing tells apart in the other problems; mark one download at a time"
                        )));
                    }
                    id = "";
                }
                _ => {}
            }
            let student = self.student(name.to_owned(), name, id);
            student.site = Some(download.site);
            student.is_late |= download.is_late;
            // A receipt holds what was typed in, which is a comment unless there is nothing else.
            if !is_receipt(&download) {
                student.uploads.push(upload);
            } else if student.uploads.is_empty() {
                let shown_as = own_name(&entry.path);
                student.uploads.push(Upload { shown_as, ..Upload::of_entry(entry, "receipt.txt") });
            }
        }
        Ok(others)
    }

    /// In `exercise-1.py`, the number is the student's own if it tells the problem.
    fn meant_on_canvas(&self, file: &str) -> String {
        let problem = |name: &str| Naming::of(name.as_ref(), self.names).problem();
        let has_uuid = |plain: &String| file.len() - plain.len() > 2;
        let is_meant = |plain: &String| has_uuid(plain) || problem(plain) == problem(file);
        without_canvas_suffix(file).filter(is_meant).unwrap_or(file.to_owned())
    }
}

/// For each folder, the words that all its names from Blackboard start with, which are the assignment's title.
fn blackboard_titles<'e, 'n: 'e>(
    downloads: impl Iterator<Item = (&'e Entry, &'e DownloadName<'n>)>,
) -> HashMap<PathBuf, &'n str> {
    let mut titles = HashMap::new();
    for (entry, download) in downloads.filter(|(_, it)| it.site == Site::Blackboard) {
        let title = titles.entry(folder_of(&entry.path).to_owned()).or_insert(download.student);
        let mut starts = title.rmatch_indices('_').map(|(at, _)| &title[..=at]);
        *title = starts.find(|start| download.student.starts_with(start)).unwrap_or_default();
    }
    titles
}

/// Where several assignments lie together they have no title in common, and the last word has to do.
fn username<'n>(title_and_name: &'n str, title: &str) -> &'n str {
    let last_word = title_and_name.rsplit('_').next().unwrap_or_default();
    if title.is_empty() { last_word } else { &title_and_name[title.len()..] }
}
