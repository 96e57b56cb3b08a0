//! Holds what blessing is about to write against what the case has just done.

use std::path::PathBuf;
use std::sync::Arc;

use super::Refusal;
use super::expected_files::NewNodes;
use super::plan::EditPlan;
use crate::compare::{Expected, FileRequirements, Requirements};
use crate::files::{Changes, Node, Tree, is_left_out_of_stored};
use crate::model::{Case, ExpectationKey, FileSet, Verdict};
use crate::run::{PreparedCase, Produced};
use crate::scenario::EditError;
use crate::text::Diagnostic;

/// The case must pass on the recorded run under the new requirements, with no more wildcards than it had.
pub(super) fn check(new: &Requirements, produced: &Produced) -> Result<(), Refusal> {
    let Produced { setup, requirements: old, execution, .. } = produced;
    let judgement = if setup.judging.is_comparison() {
        new.judge(execution)
    } else {
        // The checker has accepted the output already.
        new.judge_ending(execution).unwrap_or_else(|| new.judge_rest(execution))
    };
    if matches!(new.expected, Expected::Anything) {
        Err(EditError::Garbled.into())
    } else if judgement.verdict != Verdict::Pass {
        Err(Refusal::Rule(format!("the case would still fail ({})", judgement.message)))
    } else if new.wildcards() > old.wildcards() {
        Err("the new expectation would have a wildcard that the old one has not".into())
    } else {
        Ok(())
    }
}

/// What a later run will require. `case` has been read from the new text of its file, and its side
/// files are taken as the plan will leave them.
pub(super) fn planned_requirements(
    case: &Case,
    plan: &EditPlan,
    produced: &Produced,
) -> Result<Requirements, Refusal> {
    let invalid =
        |error: Diagnostic| Refusal::Rule(format!("the case would be invalid ({})", error.message));
    let mut requirements = PreparedCase::read(case, &produced.setup).map_err(invalid)?.requirements;
    for (key, file) in &plan.streams {
        let Some((_, Some(Node::File { content, .. }))) = plan.changes.within(&file.path).next()
        else {
            return Err(EditError::Garbled.into());
        };
        let text =
            file.text_of(content.clone(), requirements.settings.line_ends()).map_err(invalid)?;
        if *key == ExpectationKey::Stderr {
            requirements.stderr = Some(text);
        } else {
            requirements.expected = Expected::Output(text);
        }
    }
    let set = case.expected_files();
    if let (Some(set), Some(files)) = (set, &mut requirements.files)
        && let FileRequirements { expected: Some(tree), .. } = Arc::make_mut(files)
    {
        *tree = planned_tree(tree, set, &plan.changes)?;
    }
    Ok(requirements)
}

fn planned_tree(stored: &Tree, set: &FileSet, changes: &Changes) -> Result<Tree, Refusal> {
    let mut nodes = NewNodes::new();
    for (mount, file) in
        set.sources.iter().filter_map(|(mount, text)| Some((mount, text.side_file()?)))
    {
        let mut planned = changes.within(&file.path).peekable();
        if file.metadata.is_none() && planned.peek().is_none() {
            return Err(EditError::Garbled.into());
        }
        for (path, new) in planned {
            let Ok(inner) = path.strip_prefix(&file.path) else { continue };
            let path: PathBuf = mount.iter().chain(inner).collect();
            if !is_left_out_of_stored(inner) {
                nodes.insert(path, new.cloned());
            } else if let (Some(folder), Some(_)) = (path.parent(), new) {
                nodes.insert(folder.to_owned(), Some(Node::Folder));
            }
        }
    }
    stored.with(&nodes).map_err(|why| Refusal::Rule(format!("the case would be invalid ({why})")))
}
