//! Builds the students' programs.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use super::StudentResult;
use super::chosen::Chosen;
use super::matching::Match;
use crate::contest::file_io::files_to_give;
use crate::contest::problem::{ContestProblem, Submission};
use crate::contest::{Session, listed};
use crate::exec::{BuildError, Cancel, ExecError, Sandbox, Worker};
use crate::model::Verdict;
use crate::project::{Builder, SetupFault};
use crate::run::RunError;
use crate::text::visible;
use crate::toolchain::{Origin, Sources};

/// Builds each student's solution on all cores, while this thread shows the progress.
pub(super) fn submit_all(
    session: &mut Session,
    problem: &ContestProblem,
    sandbox: Option<&Sandbox>,
    solutions: Vec<(&StudentResult, &Match)>,
) -> Result<Vec<Submission>, RunError> {
    let (builder, total) = (session.builder, solutions.len());
    let (finished, progress) = channel();
    let build_all = move || {
        builder.build_each(solutions, |worker, (student, found)| {
            Cancel::default().check()?;
            let submission = submit(problem, sandbox, builder, worker, student, found);
            let _ = finished.send(());
            submission
        })
    };
    let built = thread::scope(|scope| {
        let builds = thread::Builder::new().spawn_scoped(scope, build_all)?;
        let mut done = 0;
        loop {
            match progress.recv_timeout(Duration::from_millis(100)) {
                Ok(()) => done += 1,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            let activity =
                format!("building {}: {done} of {total}", visible(&problem.package.name));
            session.report.show_progress(f64::from(done) / total as f64, &activity);
        }
        Ok(builds.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    Ok(built.map_err(ExecError::Io)?.into_iter().collect::<Result<_, _>>()?)
}

fn submit(
    problem: &ContestProblem,
    sandbox: Option<&Sandbox>,
    builder: &Builder,
    worker: &mut Worker,
    student: &StudentResult,
    found: &Match,
) -> Result<Submission, ExecError> {
    let without_program = |verdict, message: &str| {
        Submission::new(&student.name, Err(SetupFault { verdict, message: message.to_owned() }))
    };
    let chosen = match found {
        Match::Found(chosen) => chosen,
        Match::Missing => return Ok(without_program(Verdict::Missing, "nothing was handed in")),
        Match::Unclear(why) => return Ok(without_program(Verdict::Skipped, why)),
        Match::Decided(points) => {
            let submission = without_program(Verdict::Skipped, "its points have been decided");
            return Ok(Submission { decided_points: Some(*points), ..submission });
        }
    };
    let mut guesses = chosen.guesses.clone();
    let mut sources = sources_of(chosen, student, problem);
    let mut built = builder.toolchain.build(worker, &sources, sandbox);
    if matches!(built, Err(BuildError::Failed(_))) && !chosen.libraries.is_empty() {
        sources.companions.extend_from_slice(&chosen.libraries);
        built = builder.toolchain.build(worker, &sources, sandbox);
    }
    let mut submission = match built {
        Ok(program) => {
            let files = files_to_give(&chosen.opened_files, problem);
            if let (Some(files), Some(guesses)) = (&files, &mut guesses) {
                guesses.of_any_failure.push(format!("it seems to use {}", listed(files.names())));
            }
            let files = files.as_ref().unwrap_or(problem.contest_files());
            Submission::new(&student.name, Ok(problem.setup_with_files(program, files).into()))
        }
        Err(BuildError::NotAProgram { why, .. } | BuildError::NoTool(why)) => {
            without_program(Verdict::Skipped, &format!("{}: {why}", chosen.shown_as))
        }
        // One student's file must not stop the others' marking.
        Err(BuildError::Exec(ExecError::Io(error))) => without_program(
            Verdict::Invalid,
            &format!("{} cannot be built: {error}", chosen.shown_as),
        ),
        Err(error) => problem.submission(student.name.clone(), Err(error))?,
    };
    if let Err(fault) = &mut submission.setup {
        fault.message = student.without_folder(&fault.message);
    }
    Ok(Submission { file: Some(chosen.shown_as.clone()), guesses, ..submission })
}

fn sources_of(chosen: &Chosen, student: &StudentResult, problem: &ContestProblem) -> Sources {
    let mut sources = Sources {
        path: chosen.path.clone(),
        companions: chosen.companions.clone(),
        origin: Origin::Student(student.folder.clone()),
        ..problem.solution_options()
    };
    sources.additions.header_folders.extend_from_slice(&chosen.header_folders);
    sources
}
