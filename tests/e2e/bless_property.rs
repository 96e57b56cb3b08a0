//! Blesses awkward pages, outputs and folders, some of whose writes fail. Afterwards either nothing
//! has changed, or the case passes, a changed result fails, and every other byte is as it was.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use fastrand::Rng;

use crate::support::Project;

crate::trials![blessing_changes_all_that_it_must_or_nothing];

const SUBJECTS: usize = 160;

/// The program prints, leaves and exits with what the folder `does/NUMBER` says.
const PROGRAM: &str = r#"from="$(dirname "$0")/does/$1"
cat "$from/output"; cat "$from/errors" >&2; rm -rf ./*; cp -RP "$from/leaves/." .; exit "$(cat "$from/code")""#;

const CONFIG: &str = "placeholders = { USER = 'al' }\nignore_files = '.DS_Store'\n\
                      [problem.play]\nprogram = 'sh play.sh {args}'";

const LINES: [&str; 24] = [
    "...",
    "  ...",
    "a [..] b",
    "[CWD]",
    "[EXE]",
    "[literal:x]",
    "total al",
    "$ play 0",
    "> more",
    "? 1",
    "```",
    "````",
    "~~~",
    "```console",
    " ```",
    "- ```",
    "'''",
    "\"\"\"\\",
    "",
    "\tx",
    "  é",
    "# no",
    "<!--",
    "plain",
];

const PATHS: [&str; 7] = ["a", "b", "a/b", "a/b/c", "b/a", "d e", "d e/f"];

/// The text before an opening fence, and the margin of the lines after it.
const CONTAINERS: [(&str, &str); 6] =
    [("", ""), ("  ", "  "), ("> ", "> "), ("- ", "  "), ("1. > ", "   > "), (">- ", ">   ")];

/// One scenario or page, alone in the folder `s/NUMBER`.
struct Subject {
    number: usize,
    file: &'static str,
    /// The parts of the file around the expectations, from its start to its end.
    kept: Vec<String>,
    expects_files: bool,
    /// Something may keep it from being blessed.
    has_obstacle: bool,
}

fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}

fn awkward_text(rng: &mut Rng) -> String {
    (0..rng.usize(..4)).map(|_| format!("{}\n", pick(rng, &LINES))).collect()
}

/// Makes some files, empty folders and links. One that has no room among the others is left out.
fn fill_folder(project: &Project, folder: &str, rng: &mut Rng) {
    fs::create_dir_all(project.path(folder)).unwrap();
    for _ in 0..rng.usize(..4) {
        let path = project.path(folder).join(pick(rng, &PATHS));
        let _ = fs::create_dir_all(path.parent().unwrap()).and_then(|()| match rng.usize(..8) {
            _ if path.is_symlink() => Ok(()),
            0 | 1 => fs::create_dir(&path),
            2 => std::os::unix::fs::symlink("nowhere", &path),
            3 => fs::write(&path, b"\0\xff\r\n"),
            _ => fs::write(&path, format!("file {}\n", rng.usize(..2))),
        });
    }
}

impl Subject {
    fn new(project: &Project, number: usize, rng: &mut Rng) -> Self {
        let does = format!("does/{number}");
        // The last line is never expected yet, so every subject fails at first.
        project.write(format!("{does}/output"), awkward_text(rng) + "end\n");
        project.write(format!("{does}/errors"), awkward_text(rng));
        project.write(format!("{does}/code"), pick(rng, &["0", "0", "3"]));
        fill_folder(project, &format!("{does}/leaves"), rng);
        fill_folder(project, &format!("s/{number}/t.in"), rng);
        let mut subject = Self {
            number,
            file: "",
            kept: Vec::new(),
            expects_files: rng.bool(),
            has_obstacle: false,
        };
        if subject.expects_files {
            fill_folder(project, &format!("s/{number}/t.out"), rng);
        }
        let mut text = if rng.bool() { subject.page(rng) } else { subject.scenario(rng) };
        if rng.bool() {
            text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
            subject.kept.iter_mut().for_each(|part| *part = part.replace('\n', "\r\n"));
            subject.kept[0].insert(0, '\u{feff}');
        }
        project.write(subject.path(subject.file), text).write(subject.path("notes.txt"), "kept");
        if rng.usize(..3) == 0 {
            subject.add_obstacle(project, rng);
        }
        subject
    }

    fn path(&self, name: &str) -> String {
        format!("s/{}/{name}", self.number)
    }

    fn page(&mut self, rng: &mut Rng) -> String {
        let ((before, margin), fence) =
            (pick(rng, &CONTAINERS), pick(rng, &["```", "~~~", "````"]));
        let start = format!("# Title\n\n```console\n$ cd .\n```\n\nProse.\n\n{before}");
        let command = format!("console\n{margin}$ play {}\n", self.number);
        let old = pick(rng, &["", "old\n", "? 3\nplain\n\n"]).lines();
        let old = String::from_iter(old.map(|line| format!("{margin}{line}\n")));
        let end = "\n\n## Next\n\nMore prose.\n\n```text\n$ not run\n```".to_owned();
        self.has_obstacle = rng.usize(..8) == 0;
        let closing = if self.has_obstacle { "" } else { fence };
        let text =
            format!("{start}{fence}{command}{old}{margin}{}{closing}{end}", pick(rng, &["", " "]));
        (self.file, self.kept) = ("t.trycmd", vec![start, command, end]);
        text
    }

    fn scenario(&mut self, rng: &mut Rng) -> String {
        let compare = pick(rng, &["lines", "exact", "pattern", "trycmd"]);
        let start = format!(
            "# Top\nproblem = 'play'\ncompare = '{compare}'\n[[case]]\nargs = ['{}'] # why",
            self.number
        );
        let output = pick(rng, &["", "\nexpected = 'old'", "\nexpected_file = 'out/t.txt'"]);
        let files = if self.expects_files { "\nexpected_files = 't.out'" } else { "" };
        let middle = "\nfiles = 't.in' # start".to_owned();
        let end = "\n\n# The next\n[[case]]\nskip = true\nexpected = 'kept'".to_owned();
        let text = format!("{start}{output}{middle}{files}{end}");
        (self.file, self.kept) = ("t.toml", vec![start, middle, end]);
        text
    }

    fn add_obstacle(&mut self, project: &Project, rng: &mut Rng) {
        self.has_obstacle = true;
        let is_input = |path: &&PathBuf| path.starts_with(project.path(self.path("t.in")));
        let all = self.snapshot(project);
        let paths = Vec::from_iter(all.keys().filter(|path| !is_input(path) && !path.is_symlink()));
        let path = pick(rng, &paths);
        if rng.usize(..3) > 0 {
            let mode = path.metadata().unwrap().permissions().mode();
            fs::set_permissions(path, fs::Permissions::from_mode(mode & !0o222)).unwrap();
        } else if path.is_dir() {
            fs::write(path.join(".DS_Store"), "kept").unwrap();
        } else {
            fs::hard_link(path, project.path(format!("does/{}/twin", self.number))).unwrap();
        }
    }

    /// The mode of each path, and its content or its target.
    fn snapshot(&self, project: &Project) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
        let entries = walkdir::WalkDir::new(project.path(self.path(""))).into_iter();
        let describe = |entry: walkdir::DirEntry| {
            let target =
                fs::read_link(entry.path()).map(|it| it.into_os_string().into_encoded_bytes());
            let content = target.or_else(|_| fs::read(entry.path())).unwrap_or_default();
            (entry.path().to_owned(), (entry.metadata().unwrap().permissions().mode(), content))
        };
        entries.map(|entry| describe(entry.unwrap())).collect()
    }

    fn check_rest_is_kept(&self, project: &Project, mut before: BTreeMap<PathBuf, (u32, Vec<u8>)>) {
        let text = project.read(&self.path(self.file));
        let [start, middle, end] = &self.kept[..] else { unreachable!() };
        assert!(text.starts_with(start) && text.contains(middle) && text.ends_with(end), "{text}");
        let may_change = |path: &PathBuf| {
            let name = path.file_name().unwrap().to_string_lossy();
            assert!(!name.starts_with(".casebook-"), "{path:?}");
            name != ".DS_Store"
                && [self.file, "t.out", "out"]
                    .iter()
                    .any(|it| path.starts_with(project.path(self.path(it))))
        };
        let mut after = self.snapshot(project);
        after.retain(|path, _| !may_change(path));
        before.retain(|path, _| !may_change(path));
        assert_eq!(after, before);
    }

    /// Makes the program do one thing otherwise, among those that its case must now check.
    fn change_result(&self, project: &Project, rng: &mut Rng) {
        let does = |name: &str| format!("does/{}/{name}", self.number);
        let errors = project.read(&does("errors"));
        let checks_errors = !errors.trim().is_empty() && project.read(&does("code")) != "0";
        if self.expects_files && rng.usize(..3) == 0 {
            return fs::create_dir(project.path(does("leaves/new"))).unwrap();
        }
        let stream = does(if checks_errors && rng.bool() { "errors" } else { "output" });
        let text = project.read(&stream);
        let mut lines = Vec::from_iter(text.lines().map(String::from));
        let at = rng.usize(..lines.len());
        let line = &mut lines[at];
        *line = if line.contains("[..]") {
            line.replace("[..]", "x")
        } else {
            "ERROR disk on fire".into()
        };
        project.write(stream, lines.join("\n") + "\n");
    }
}

fn blessing_changes_all_that_it_must_or_nothing() {
    let (project, mut rng) = (Project::new().as_ordinary_user(), Rng::with_seed(1));
    project.write("casebook.toml", CONFIG).write("play.sh", PROGRAM);
    let subjects =
        Vec::from_iter((0..SUBJECTS).map(|number| Subject::new(&project, number, &mut rng)));
    let before = Vec::from_iter(subjects.iter().map(|subject| subject.snapshot(&project)));
    let cases_of = |line: &str| {
        let cases = project.run(line).objects_of("case");
        move |subject: &Subject| {
            let is_own = |case: &&serde_json::Value| {
                case["name"].as_str().unwrap().starts_with(&subject.path(""))
            };
            Vec::from_iter(cases.iter().filter(is_own).cloned())
        }
    };

    let blessing = cases_of("run s --bless=all --format json");
    let mut blessed = Vec::new();
    for (subject, before) in subjects.iter().zip(before) {
        if blessing(subject).iter().any(|case| case["blessed"] == true) {
            subject.check_rest_is_kept(&project, before);
            blessed.push(subject);
        } else {
            assert!(subject.has_obstacle, "{:?}", blessing(subject));
            assert_eq!(subject.snapshot(&project), before, "{:?}", blessing(subject));
        }
    }
    assert!((SUBJECTS / 2..SUBJECTS * 9 / 10).contains(&blessed.len()), "{}", blessed.len());

    let is_green = |cases: &[serde_json::Value]| {
        cases.len() == 2
            && cases.iter().all(|case| case["verdict"] == "pass" || case["verdict"] == "skipped")
    };
    let again = cases_of("run s --format json");
    for subject in &blessed {
        assert!(is_green(&again(subject)), "{:?}", again(subject));
        subject.change_result(&project, &mut rng);
    }
    let changed = cases_of("run s --format json");
    for subject in blessed {
        let is_caught = changed(subject).iter().any(|case| case["verdict"] == "wrong-answer");
        assert!(is_caught, "{}", project.read(&subject.path(subject.file)));
    }
    project.shell("chmod -R u+w s").exits(0);
}
