//! One class, dealt into each layout, gets the same marks from all. Each way of handing in a problem says
//! beforehand what it must earn.

use crate::judge::zip;
use crate::roles::is_under_wine;
use crate::support::Project;
use crate::support::homework::{PROBLEMS, Quality, right, solution};

crate::trials![a_class_gets_the_same_marks_in_every_layout];

const NAMES: [&str; 8] = ["ada", "bo.k", "cy-li", "de_la_cruz", "émile", "s1234", "o'neil", "李"];

struct Upload {
    student: usize,
    problem: &'static str,
    name: String,
    content: String,
}

/// The files for one problem, and their mark.
fn work(problem: &str, random: &mut fastrand::Rng) -> (Vec<(String, String)>, &'static str) {
    let [careless, broken] = [Quality::Careless, Quality::Broken].map(|it| solution(problem, it));
    let file = |pattern: &str, content: &str| (pattern.replace('*', problem), content.to_owned());
    let (right, caller) = (right(problem), format!("#include \"{problem}_part.h\""));
    match random.usize(..11) {
        0 => (vec![], "0"),
        1 => (vec![file("*.c", &right)], "3"),
        2 => (vec![file("*.c", &careless)], "2"),
        3 => (vec![file("hw1_*_final.c", &careless)], "2"),
        4 => (vec![file("*.c", &broken)], "0"),
        5 => (vec![file("*.c.txt", &right)], "3"),
        6 => (vec![file("*.c.txt", &careless)], "?"),
        7 => (vec![file("*.c", &careless), file("* (1).c", &right)], "3"),
        8 => (vec![file("*.c", &careless), file("*_old.c", &right)], "?"),
        9 => (vec![file("*.c", &caller), file("*_part.h", &right)], "3"),
        _ => (vec![file("*.pdf", "%PDF")], "?"),
    }
}

/// The path of an upload in each layout.
fn paths(upload: &Upload, number: usize, random: &mut fastrand::Rng) -> [String; 9] {
    let Upload { student, problem, name, .. } = upload;
    let (who, id) = (NAMES[*student], 500 + student);
    let on_canvas = ["", "-1", "-0b1c2d3e-aaaa-4bbb-8ccc-0123456789ab"][random.usize(..3)];
    [
        format!("{who}_{id}_assignsubmission_file/{name}"),
        format!("{who}_{id}_assignsubmission_file_{name}"),
        format!("{who}_{id}_{}_{}", 1000 + number, name.replacen('.', &format!("{on_canvas}."), 1)),
        format!("HW_1_{who}_attempt_2024-09-01-10-00-{student:02}_{name}"),
        format!("{id}-900 - {who} - Sep {}, 2024 1000 AM/{name}", problem.len()),
        format!("hw1-submissions/hw1-{who}/{name}"),
        format!("{who}/{name}"),
        format!("{who}_{name}"),
        format!("{problem}/{who}/{name}"),
    ]
}

fn a_class_gets_the_same_marks_in_every_layout() {
    let project = Project::homework();
    // Wine takes far longer to start a program.
    for seed in 0..if is_under_wine() { 1 } else { 3 } {
        let random = &mut fastrand::Rng::with_seed(seed);
        let (mut uploads, mut wanted) = (Vec::new(), Vec::new());
        for (student, name) in NAMES.into_iter().enumerate() {
            let (mut row, before) = (name.to_owned(), uploads.len());
            for problem in PROBLEMS {
                let (files, mark) = work(problem, random);
                row += &format!(" {mark}");
                uploads.extend(files.into_iter().map(|(name, content)| Upload {
                    student,
                    problem,
                    name,
                    content,
                }));
            }
            wanted.extend((uploads.len() > before).then_some(row));
        }
        wanted.sort();
        random.shuffle(&mut uploads);
        let paths =
            Vec::from_iter(uploads.iter().enumerate().map(|(at, it)| paths(it, at, random)));
        for layout in 0..paths[0].len() {
            let entries =
                paths.iter().zip(&uploads).map(|(paths, it)| (&paths[layout], &it.content));
            project.write("s.zip", zip(&Vec::from_iter(entries)));
            let mut marks = project.run("judge s.zip --tests hw --format json").class_marks();
            marks.sort();
            assert_eq!(marks, wanted, "seed {seed}, in the layout of {}", paths[0][layout]);
        }
    }
}
