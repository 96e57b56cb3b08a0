//! The file that `--feedback` writes for each student.

use crate::judge::zip;
use crate::roles::is_under_wine;
use crate::support::Project;
use crate::support::homework::{Quality, right, solution};

crate::trials![
    a_student_is_shown_the_compilers_errors_and_no_secret,
    only_an_untouched_file_of_casebooks_is_replaced,
    a_students_name_stays_a_files_name,
    a_zip_has_the_names_that_moodle_takes,
];

fn a_student_is_shown_the_compilers_errors_and_no_secret() {
    let project = Project::homework();
    project.write("s/ada/count.c", solution("count", Quality::Broken));
    project.write("s/bo/maxi.c", right("sum")).write("s/bo/sum.pdf", "");
    project.run("judge s --tests hw --feedback out").exits(2);
    let ada = project.read("out/ada.txt");
    assert!(ada.contains("count.c:2") && ada.contains("undeclared"), "{ada}");
    // The last line has a fingerprint, which may hold any digits.
    let body = ada.trim_end().rsplit_once('\n').unwrap().0;
    assert!(!["417", "428", "secret"].iter().any(|it| body.contains(it)), "{body}");
    // The compiler that Wine runs is the host's, which writes the temporary folder in its own way.
    assert!(is_under_wine() || ada.contains("\n  count.c:2"), "{ada}");
}

fn only_an_untouched_file_of_casebooks_is_replaced() {
    let project = Project::homework();
    let judge = |quality| {
        for student in ["ada", "bo", "cy"] {
            project.write(format!("s/{student}.c"), solution("sum", quality));
        }
        project.run("judge s --tests hw/sum --feedback s/out")
    };
    project.write("s/out/ada.txt", "mine");
    judge(Quality::Careless).exits(1).warns("ada.txt is kept");
    let edited = project.read("s/out/bo.txt").replace("Total", "Good try! Total");
    project.write("s/out/bo.txt", &edited);
    judge(Quality::Right).exits(0).warns("bo.txt is kept").prints("3 students");
    assert_eq!([project.read("s/out/ada.txt"), project.read("s/out/bo.txt")], ["mine", &edited]);
    for name in ["ada-2", "bo-2", "cy"] {
        assert!(project.read(&format!("s/out/{name}.txt")).contains("Total: 3/3"), "{name}");
    }
}

fn a_students_name_stays_a_files_name() {
    let project = Project::homework();
    let names = ["CON", "Ann", "ann", "ab:*"].map(String::from);
    let entries = Vec::from_iter(
        (1..)
            .zip(names)
            .map(|(id, name)| (format!("{name}_{id}_assignsubmission_file/sum.c"), right("sum"))),
    );
    project.write("s.zip", zip(&entries)).run("judge s.zip --tests hw/sum --feedback out").exits(0);
    let files = std::fs::read_dir(project.path("out")).unwrap();
    let mut files = Vec::from_iter(files.map(|it| it.unwrap().file_name().into_string().unwrap()));
    files.sort();
    assert_eq!(files, ["Ann.txt", "_CON.txt", "ab__.txt", "ann-2.txt"]);
}

/// Moodle's importer splits a name at `_`, and wants the number and the plugin as its parts 2 to 4.
fn a_zip_has_the_names_that_moodle_takes() {
    let project = Project::homework();
    let entries = [". Sukarno_7", "~de_la_cruz_8"]
        .map(|student| (format!("{student}_assignsubmission_file/sum.c"), right("sum")));
    project.write("s.zip", zip(&entries));
    for _ in 0..2 {
        project
            .run("judge s.zip --tests hw/sum --feedback out/notes.zip")
            .exits(0)
            .never_says("kept");
    }
    let file = std::fs::File::open(project.path("out/notes.zip")).unwrap();
    let mut archive = zip::ZipArchive::new(file).unwrap();
    assert_eq!(archive.len(), 2);
    for student in ["Sukarno_7", "de la cruz_8"] {
        let entry =
            archive.by_name(&format!("{student}_assignsubmission_file_feedback.txt")).unwrap();
        assert!(std::io::read_to_string(entry).unwrap().contains("Total: 3/3"));
    }
    project
        .write("mine.zip", "mine")
        .run("judge s.zip --tests hw/sum --feedback mine.zip")
        .warns("mine.zip is kept");
    assert!(project.read("mine.zip") == "mine" && project.path("mine-2.zip").exists());
}
