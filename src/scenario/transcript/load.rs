//! Makes a case of each command of a transcript.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml_writer::ToTomlKey;

use super::blocks::{Piece, WrittenCommand, pieces};
use super::words::stages;
use crate::files::inner_path;
use crate::model::{
    BuiltIn, Case, CaseKind, Command, CommandDetails, Compare, Expectation, FileSet, Origin,
    Quoting, Removals, Settings, Step, Text, Transcript, WantedExit,
};
use crate::scenario::quote::word_value;
use crate::scenario::side_file::{FileRole, PathKind, SideFiles, cannot_read};
use crate::scenario::{CONFIG_FILE, Entry, Loaded, Loader};
use crate::text::{Diagnostic, LineIndex, Place, SharedBytes, folded, quoted};

/// A command or a fault, and its line.
struct Found {
    line: usize,
    case: Result<Wanted, Diagnostic>,
}

/// What the page says that one of its commands must do.
struct Wanted {
    /// The command's place in the transcript.
    index: usize,
    output: SharedBytes,
}

pub(in crate::scenario) fn load_transcript(
    loader: &Loader,
    path: &Path,
    text: &Arc<String>,
) -> Loaded {
    load_pieces(loader, path, text, &pieces(text))
}

pub(super) fn load_pieces(
    loader: &Loader,
    path: &Path,
    text: &Arc<String>,
    pieces: &[Piece],
) -> Loaded {
    let lines = LineIndex::new(text);
    let (mut found, mut commands, mut writes, mut warnings) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for piece in pieces {
        let (span, case) = match piece {
            Piece::Warning(span, why) => {
                warnings.push(lines.error(span.clone(), *why));
                continue;
            }
            Piece::File { name, content, span } => match inner_path(name) {
                Ok(path) if path.as_os_str().is_empty() => {
                    (span, Err("`file=` needs a path after it".to_owned()))
                }
                Ok(path) => {
                    writes.push((path, SharedBytes::from(content.clone())));
                    continue;
                }
                Err(why) => (span, Err(why)),
            },
            Piece::Error(span, why) => (span, Err(why.to_string())),
            Piece::Command(written) => {
                // Even a command that is invalid keeps its place, which is how blessing finds the others.
                let mut command = Command {
                    text: written.text.clone(),
                    writes: std::mem::take(&mut writes),
                    ..Command::default()
                };
                let case = read_command(written, &mut command, loader).map(|()| Wanted {
                    index: commands.len(),
                    output: written.outcome.output.clone().into(),
                });
                commands.push(command);
                (&written.span, case)
            }
        };
        let case = case.map_err(|why| lines.error(span.clone(), why));
        found.push(Found { line: lines.line_of(span.start), case });
    }
    let side_files = SideFiles::new(path, loader.shared_folders);
    let entries = entries(loader, path, text, &side_files, found, commands)
        .unwrap_or_else(|error| vec![Entry::invalid_file(vec![error])]);
    Loaded { entries, warnings, side_files: side_files.uses.into_inner() }
}

/// Fills in the command. It gets its stages only if it may be run.
fn read_command(
    written: &WrittenCommand,
    command: &mut Command,
    loader: &Loader,
) -> Result<(), String> {
    let status = written.outcome.status.as_ref();
    command.is_skipped = status.is_some_and(|status| folded(status) == "skipped");
    command.exit_code = match status {
        Some(status) if !command.is_skipped => status.parse().map_err(|why| {
            format!("after `? `, {why}; if that line is output, put a line of `? 0` above it")
        })?,
        _ => WantedExit::SUCCESS,
    };
    let stages = stages(&written.text, &written.documents)?;
    let is_known =
        |name: &&String| BuiltIn::named(name).is_some() || (loader.check_problem)(name).is_ok();
    if let Some(name) = stages
        .iter()
        .map(|stage| &stage.program)
        .find(|name| !is_known(name) && !command.is_skipped)
    {
        let (key, program) = (name.to_toml_key(), word_value(&format!("{name} {{args}}")));
        return Err(format!(
            "unknown program {}; to allow it, add `[problem.{key}]` with `program = {program}` to {CONFIG_FILE}, or else label the block `console,ignore`",
            quoted(name)
        ));
    }
    command.stages = stages;
    Ok(())
}

fn entries(
    loader: &Loader,
    path: &Path,
    text: &Arc<String>,
    side_files: &SideFiles,
    found: Vec<Found>,
    commands: Vec<Command>,
) -> Result<Vec<Entry>, Diagnostic> {
    let beside = |extension, role| {
        let folder = path.with_extension(extension);
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let place = Diagnostic::new(cannot_read(&name));
        let located = folder
            .is_dir()
            .then(|| side_files.locate(&name, role, PathKind::Folder, place))
            .transpose();
        located.map(|folder| folder.map(|folder| Text::File(folder.into())))
    };
    let mut files = loader.defaults.transcript_files.clone();
    files.sources.extend(beside("in", FileRole::Input)?.map(|folder| (PathBuf::new(), folder)));
    let mut at_end = beside("out", FileRole::Answer)?.map(|folder| CommandDetails {
        expected_files: Some(FileSet::of(PathBuf::new(), folder)),
        expected_removed: Removals::Any,
        ignored: loader.defaults.ignored.clone(),
        ..CommandDetails::default()
    });
    if found.is_empty() && at_end.is_some() {
        let why = "this page has an `.out` folder of expected files, but no command that could leave them";
        return Err(Diagnostic::new(why));
    }
    let has_faults = found.iter().any(|found| found.case.is_err());
    let transcript = Arc::new(Transcript::new(files, commands, has_faults));
    let mut entries = Vec::new();
    for Found { line, case } in found.into_iter().rev() {
        let mut entry = Entry { label: Some(line.to_string()), ..Entry::invalid_file(Vec::new()) };
        entry.case = case.map_err(|error| vec![error]).map(|Wanted { index, output }| {
            let step = Step { transcript: Arc::clone(&transcript), index };
            let Command { stages, is_skipped, .. } = step.command();
            let own = stages.iter().find(|stage| BuiltIn::named(&stage.program).is_none());
            entry.problem = own.or(stages.first()).map(|stage| stage.program.as_str().into());
            entry.skip = is_skipped.then(|| "it is marked `? skipped`".into());
            let at_end = at_end.take_if(|_| !is_skipped).map(Arc::new);
            let origin = Origin { place: Place::in_own_file(line), file_text: Arc::clone(text) };
            // Blessing takes an output that has no quoting to be missing.
            let quoting = (!output.trim_ascii().is_empty()).then_some(Quoting::of_unquoted(line));
            let expectation = Expectation::Output(Text::Inline(output, quoting));
            let kind = CaseKind::Transcript { origin, step, at_end };
            Arc::new(Case {
                exit_code: transcript.commands[index].exit_code,
                settings: Settings { compare: Some(Compare::Transcript), ..Settings::default() },
                ..Case::new(kind, Text::of(""), expectation)
            })
        });
        entries.push(entry);
    }
    entries.reverse();
    Ok(entries)
}
