//! Builds the students' programs.

use super::StudentResult;
use super::matching::Match;
use crate::contest::Session;
use crate::contest::problem::{ContestProblem, Submission};
use crate::exec::{BuildError, Cancel, ExecError, Sandbox, Worker};
use crate::files::{ReadError, read_raw};
use crate::model::Verdict;
use crate::project::{Builder, SetupFault};
use crate::run::RunError;
use crate::toolchain::{Origin, Sources};

/// Builds each student's solution, on all cores.
pub(super) fn submit_all<'a>(
    session: &mut Session,
    problem: &ContestProblem,
    sandbox: Option<&Sandbox>,
    students: &[StudentResult],
    match_of: impl Fn(usize) -> &'a Match + Sync,
) -> Result<Vec<Submission>, RunError> {
    let (builder, mut submissions) = (session.builder, Vec::new());
    let activity = format!("building the solutions of {}", problem.package.name);
    // Only this thread can show progress, so the builds come in rounds.
    for round in Vec::from_iter(0..students.len()).chunks(16 * builder.jobs) {
        let share_done = submissions.len() as f64 / students.len() as f64;
        session.report.show_progress(share_done, &activity);
        let built = builder.build_each(round.to_vec(), |worker, at| {
            submit(problem, sandbox, builder, worker, &students[at], match_of(at))
        });
        submissions.extend(built.into_iter().collect::<Result<Vec<_>, _>>()?);
        Cancel::default().check()?;
    }
    Ok(submissions)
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
        Ok(Submission::new(&student.name, Err(SetupFault { verdict, message: message.to_owned() })))
    };
    let chosen = match found {
        Match::Found(chosen) => chosen,
        Match::Missing => return without_program(Verdict::Missing, "nothing was handed in"),
        Match::Unclear(why) => return without_program(Verdict::Skipped, why),
    };
    let sources = Sources {
        path: chosen.path.clone(),
        companions: chosen.companions.clone(),
        origin: Origin::Student(student.folder.clone()),
        ..problem.solution_options()
    };
    let mut submission = match builder.toolchain.build(worker, &sources, sandbox) {
        Err(BuildError::NotAProgram { why, .. } | BuildError::NoTool(why)) => {
            without_program(Verdict::Skipped, &format!("{}: {why}", chosen.shown_as))?
        }
        // On the student's own system, the compiler may have read it in that system's encoding.
        Err(BuildError::Failed(_))
            if matches!(read_raw(&chosen.path), Err(ReadError::NotUtf8 { .. })) =>
        {
            let why =
                format!("{} does not compile, perhaps only as it is not UTF-8", chosen.shown_as);
            without_program(Verdict::Skipped, &why)?
        }
        // One student's file must not stop the others' marking.
        Err(BuildError::Exec(ExecError::Io(error))) => without_program(
            Verdict::Invalid,
            &format!("{} cannot be built: {error}", chosen.shown_as),
        )?,
        built => problem.submission(student.name.clone(), built)?,
    };
    if let Err(fault) = &mut submission.setup {
        fault.message = student.without_folder(&fault.message);
    }
    Ok(Submission {
        source: Some(chosen.path.clone()),
        file: Some(chosen.shown_as.clone()),
        ..submission
    })
}
