//! Gives the installed command the solvers of a package that calls `test_main`.

use std::path::{Path, PathBuf};

use super::manifest::{CargoTarget, DeclaredTarget, Manifest, TargetKind};
use super::{Builder, Project};
use crate::exec::{BuildError, Host, Program, Worker};
use crate::files::{read_text, resolve_folder};
use crate::model::Limits;
use crate::scenario::CONFIG_FILE;
use crate::solver::{LISTING_FLAG, Listing, Registry};
use crate::text::{did_you_mean, quoted};

/// The solvers that a test target has registered, and the folder of its scenarios.
pub(crate) struct TestSolvers {
    pub registry: Registry,
    pub folder: PathBuf,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum TestTargetError {
    /// The run can go on without its solvers, and any case that needs one is then invalid.
    #[error("the solvers of the package's tests are not used: {0}")]
    Unusable(String),
    #[error(transparent)]
    Build(#[from] BuildError),
}

/// casebook's own test target has only the built-in solvers.
fn calling_test_main(manifest: &Manifest) -> Vec<&DeclaredTarget> {
    let calls = |it: &&DeclaredTarget| {
        !it.has_harness
            && read_text(&it.source)
                .is_ok_and(|text| text.contains("test_main") && text.contains("casebook"))
    };
    if manifest.package == env!("CARGO_PKG_NAME") {
        Vec::new()
    } else {
        manifest.of_kind(TargetKind::Test).filter(calls).collect()
    }
}

/// Whether the package in this folder has a test target with solvers of its own.
pub(crate) fn has_test_target(root: &Path) -> bool {
    !calling_test_main(&Manifest::read(root)).is_empty()
}

impl Project {
    fn test_target(&self) -> Result<Option<&CargoTarget>, TestTargetError> {
        let manifest = self.manifest();
        if let Some(name) = &self.cargo.test {
            let advice = || {
                did_you_mean(name, manifest.of_kind(TargetKind::Test).map(|it| &*it.target.name))
            };
            let why = || {
                BuildError::Failed(format!(
                    "the package has no test target {}; {}",
                    quoted(name),
                    advice()
                ))
            };
            return Ok(Some(manifest.find(TargetKind::Test, name).ok_or_else(why)?));
        }
        match calling_test_main(manifest)[..] {
            [] => Ok(None),
            [only] => Ok(Some(&only.target)),
            [first, ..] => Err(TestTargetError::Unusable(format!(
                "several call `test_main`; choose one under `[cargo]` in {CONFIG_FILE}, as in `test = \"{}\"`",
                first.target.name
            ))),
        }
    }

    /// Notes that the test target has not built. The problems that have programs can still be run.
    pub fn lose_solvers(&mut self) {
        self.lacks_solvers = true;
        self.has_test_solvers = true;
        self.problems.values_mut().for_each(|problem| problem.registration.is_unbuilt = true);
    }

    /// Builds the package's test target, if it has one, and has workers be that from now on.
    pub fn take_test_solvers(
        &self,
        builder: &Builder,
    ) -> Result<Option<TestSolvers>, TestTargetError> {
        Host::make_current(None);
        let Some(target) = self.test_target()? else { return Ok(None) };
        let worker = &mut Worker::default();
        let executable = builder.cargo_executable(worker, target)?;
        let folder = resolve_folder(&self.root).map_err(BuildError::from)?;
        let mut program = Program::new(&target.name, vec![executable.clone().into()], &folder);
        program.variables.push(("CARGO_MANIFEST_DIR".into(), Some(folder.clone().into())));
        let execution = worker
            .run_helper(&program, &[LISTING_FLAG], &Default::default(), Limits::HELPER)
            .map_err(BuildError::Exec)?;
        // Whatever precedes `test_main` may have printed something too.
        let line = execution
            .stdout
            .trim_ascii_end()
            .rsplit(|&byte| byte == b'\n')
            .next()
            .unwrap_or_default();
        let version = env!("CARGO_PKG_VERSION");
        let Some(listing) =
            serde_json::from_slice::<Listing>(line).ok().filter(|it| it.casebook == version)
        else {
            let why = format!(
                "{} does not list them as casebook {version} would; install the version that it uses",
                quoted(&target.name)
            );
            return Err(TestTargetError::Unusable(why));
        };
        Host::make_current(Some(Host { executable, folder, is_debug: listing.is_debug }));
        Ok(Some(TestSolvers { folder: listing.folder.clone(), registry: listing.into_registry() }))
    }
}
