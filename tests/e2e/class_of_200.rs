//! A large class with every kind of untidy submission. Each kind says beforehand what it must earn.

use crate::judge::zip;
use crate::roles::is_under_wine;
use crate::support::Project;
use crate::support::homework::{PROBLEMS, Quality, right, solution};

crate::trials![each_platforms_download_gets_the_marks_that_were_worked_out];

const KINDS: usize = 20;

type Files = Vec<(String, Vec<u8>)>;

/// A student's files in the order of their upload, and the marks for `count`, `maxi` and `sum`.
fn submission(kind: usize) -> (Files, &'static str) {
    let file = |name: &str, content: String| (name.to_owned(), content.into_bytes());
    let named =
        |pattern: &str| PROBLEMS.map(|it| file(&pattern.replace('*', it), right(it))).to_vec();
    let with_sum = |sum: Files| [&named("*.c")[..2], &sum].concat();
    let careless = || solution("sum", Quality::Careless);
    match kind {
        0 => (named("*.c"), "3 3 3"),
        1 => (named("*.c.txt"), "3 3 3"),
        2 => (named("* (1).c"), "3 3 3"),
        3 => (named("HW1_*_final.c"), "3 3 3"),
        4 => (vec![("hw.zip".to_owned(), zip(&named("hw/*.c")))], "3 3 3"),
        5 => {
            (vec![("all.zip".to_owned(), zip(&[("inner.zip", zip(&named("*/main.c")))]))], "3 3 3")
        }
        6 => (with_sum(vec![file("Sum.c", careless())]), "3 3 2"),
        7 => (with_sum(vec![file("sum.c", solution("sum", Quality::Broken))]), "3 3 0"),
        8 => (with_sum(vec![file("README.md", "No time for sum".into())]), "3 3 0"),
        // The later version and the plainer name are chosen, so only their full marks stand.
        9 => (with_sum(vec![file("sum.c", careless()), file("sum (1).c", right("sum"))]), "3 3 3"),
        10 => (with_sum(vec![file("sum.c", right("sum")), file("sum (2).c", careless())]), "3 3 ?"),
        11 => (with_sum(vec![file("sum.c", right("sum")), file("sum_old.c", careless())]), "3 3 3"),
        12 => (with_sum(vec![file("q3.c", right("sum"))]), "3 3 ?"),
        13 => (with_sum(vec![file("sum.hs", "main = print 3".into())]), "3 3 ?"),
        14 => (with_sum(vec![file("sum.c", right("sum").replace("", "\0"))]), "3 3 ?"),
        15 => (vec![file("answers.pdf", "%PDF-1.4".into())], "? ? ?"),
        16 => (vec![file("hw.zip", "not a zip".into())], "? ? ?"),
        17 => (vec![("hw.zip".to_owned(), zip(&named("../*.c")))], "? ? ?"),
        18 => ([named("*.c"), vec![file("report.pdf", "%PDF-1.4".into())]].concat(), "3 3 3"),
        _ => {
            let helper = file("util.h", right("sum"));
            (with_sum(vec![helper, file("sum.c", "#include \"util.h\"".into())]), "3 3 3")
        }
    }
}

fn each_platforms_download_gets_the_marks_that_were_worked_out() {
    // Wine takes far longer to start a program.
    let class_size = if is_under_wine() { KINDS } else { 200 };
    let (mut moodle, mut flat_moodle, mut canvas) = (Files::new(), Files::new(), Files::new());
    let (project, mut wanted) = (Project::homework(), Vec::new());
    for student in 0..class_size {
        let (name, (files, marks)) = (format!("s{student}"), submission(student % KINDS));
        wanted.push(format!("{name} {marks}"));
        for (order, (file, content)) in files.into_iter().enumerate() {
            let prefix = format!("{name}_{}_assignsubmission_file_", 700 + student);
            moodle.push((format!("{prefix}/{file}"), content.clone()));
            let late = if student % 7 == 0 { "LATE_" } else { "" };
            let upload = 5000 + 10 * student + order;
            let renamed = file.replacen('.', if student % 3 == 0 { "-1." } else { "." }, 1);
            canvas.push((format!("{name}_{late}{student}_{upload}_{renamed}"), content.clone()));
            // The other two layouts differ only in their names, so one student of each kind will do.
            if student < KINDS {
                flat_moodle.push((format!("{prefix}{file}"), content.clone()));
                project.write(format!("hw1-submissions/hw1-{name}/{file}"), content);
                project.write(format!("hw1-submissions/hw1-{name}/.git/sum.c"), "int main() {}");
            }
        }
    }
    project.write("moodle.zip", zip(&moodle)).write("canvas.zip", zip(&canvas));
    project.write("flat.zip", zip(&flat_moodle));
    for (download, students) in [
        ("moodle.zip", class_size),
        ("canvas.zip", class_size),
        ("flat.zip", KINDS),
        ("hw1-submissions", KINDS),
    ] {
        let run = project.run(&format!("judge {download} --tests hw --format json")).exits(2);
        assert_eq!(run.class_marks(), wanted[..students], "{download}");
        let late = run.objects_of("student").iter().filter(|it| it["late"] == true).count();
        assert_eq!(late, if download == "canvas.zip" { class_size.div_ceil(7) } else { 0 });
    }
}
