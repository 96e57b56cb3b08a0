//! Marking a class: what counts as one, whose file is whose, and the reports.

use crate::judge::zip;
use crate::support::Project;
use crate::support::homework::{PROBLEMS, Quality, right, solution};

crate::trials![
    the_table_and_the_csv_have_a_row_for_each_student,
    a_prefix_or_a_folder_may_name_each_student,
    a_folder_gives_the_file_that_is_named_after_the_problem => ["python3"],
    a_program_of_several_files_is_no_class => ["python3"],
    a_students_helpers_are_used_and_a_classmates_are_not => ["python3"],
    a_download_that_is_broken_or_leads_outside_is_refused,
    a_students_files_make_one_row_or_the_class_is_refused,
    each_problem_may_have_a_folder_or_a_download_of_its_own,
    of_several_uploads_the_last_is_marked,
    no_name_of_a_file_stops_the_class,
    #[cfg(unix)]
    a_link_is_not_followed_and_stops_no_other_student,
    builds_are_kept_from_one_download_to_the_next,
    what_may_be_a_solution_is_never_marked_as_missing,
];

fn marks(project: &Project, arguments: &str) -> Vec<String> {
    project.run(&format!("judge {arguments} --format json")).class_marks()
}

fn the_table_and_the_csv_have_a_row_for_each_student() {
    let project = Project::homework();
    let entries = [
        ("=ann_1_101_sum.c", right("sum")),
        ("=ann_1_102_maxi.c", solution("maxi", Quality::Careless)),
        ("bo_LATE_2_103_sum.pdf", String::new()),
        ("bo_LATE_2_104_count.c", right("count")),
        ("bo_3_105_sum.c", solution("sum", Quality::Broken)),
    ];
    project.write("s.zip", zip(&entries));
    let table = "\
student    count     maxi            sum     total
=ann     missing        2              3         5
bo (3)   missing  missing  compile-error         0
bo (2)         3  missing       withheld  withheld  late
out of         3        3              3         9

withheld
  bo (2)  sum: sum.pdf: it is in no language that is known

# To settle these, keep one line for each in a file for `--decisions`.
[student.\"bo (2)\"]
# sum = { points = 0, note = \"Marked by hand\" }  # out of 3

3 students: 2 marked, 1 with a mark withheld; 1 late, with no penalty taken off
";
    assert_eq!(project.run("judge s.zip --tests hw").exits(2).out, table);

    let csv = project.run("judge s.zip --tests hw --format csv").out;
    let without_seconds = |row: &str| {
        let fields = Vec::from_iter(row.split(','));
        [&fields[..7], &fields[8..]].concat().join(",")
    };
    let rows = [
        "solution,verdict,points,max_points,problem,passed,cases,count,maxi,sum,id,late,note",
        "'=ann,missing,5,9,count maxi sum,5,9,0,2,3,1,,",
        "bo (3),missing,0,9,count maxi sum,0,9,0,0,0,3,,",
        "bo (2),skipped,,,count maxi sum,3,6,3,0,,2,late,withheld for sum: sum.pdf: it is in no language that is known",
    ];
    assert_eq!(Vec::from_iter(csv.lines().map(without_seconds)), rows);
    project.run("judge s.zip --tests hw --problem count").exits(1).prints("3 students: 3 marked");
}

fn a_prefix_or_a_folder_may_name_each_student() {
    let project = Project::homework();
    for problem in PROBLEMS {
        project.write(format!("flat/Ada Lee_{problem}.c"), right(problem));
        project.write(format!("flat/{problem}-bo.c"), solution(problem, Quality::Careless));
        project.write(format!("folders/ada/{problem}.c"), right(problem));
    }
    project
        .write("flat/Ada Lee_report.pdf", "")
        .write("flat/cy.pdf", "")
        .write("flat/grades.csv", "");
    project
        .write("folders/bo.zip", zip(&[("sum.c", right("sum"))]))
        .write("folders/cy/sum.c", right("sum"));
    assert_eq!(marks(&project, "flat --tests hw"), ["Ada Lee 3 3 3", "bo 2 2 2", "cy ? ? ?"]);
    project.write("flat/di_sum_old.c", right("maxi")).write("flat/di_q2.c", right("sum"));
    assert_eq!(marks(&project, "flat --tests hw")[3], "di ? ? ?");
    assert_eq!(marks(&project, "flat --tests hw/sum")[3], "di ?");
    assert_eq!(marks(&project, "folders --tests hw"), ["ada 3 3 3", "bo 0 0 3", "cy 0 0 3"]);
    assert_eq!(
        marks(&project, "folders/ada folders/cy --tests hw"),
        ["folders/ada 3 3 3", "folders/cy 0 0 3"]
    );
    // The tests that a student has handed in are not the class's.
    project.pair("folders/cy/sum/mine", "1", "2");
    assert_eq!(marks(&project, "folders"), ["ada 3 3 3", "bo 0 0 3", "cy 0 0 3"]);
}

fn a_folder_gives_the_file_that_is_named_after_the_problem() {
    let project = Project::homework();
    for student in ["ada", "bo"] {
        project.write(format!("{student}/count.py"), "print(len(input().split()))");
        project.write(
            format!("{student}/maxi.py"),
            "from itertools import count\nprint(max(map(int, input().split())))",
        );
    }
    let run = project.run("judge ada bo --tests hw --problem maxi --format json").exits(0);
    assert_eq!(run.marks(), ["pass 3", "pass 3"]);
    project.write("cy/maxi.c", right("maxi")).write("cy/maxi_old.c", right("sum"));
    let run = project.run("judge ada cy --tests hw --problem maxi --format json");
    assert_eq!(run.warns("it holds several programs").marks(), ["pass 3", "skipped 0"]);
    project.run("judge ada --tests hw/count").exits(0).prints("3 passed, 0 failed");
}

fn a_program_of_several_files_is_no_class() {
    let project = Project::homework();
    project.write("one/solve.py", "import util\nprint(sum(util.read()))").write("one/data.zip", "");
    project.write("one/util.py", "def read(): return map(int, input().split())");
    project.run("judge one --tests hw/sum").exits(0).prints("3 passed, 0 failed");
    assert_eq!(marks(&project, "one --tests hw/sum --class"), ["data ?", "solve ?", "util 0"]);
}

fn a_students_helpers_are_used_and_a_classmates_are_not() {
    let project = Project::homework();
    let python = "from util import read\nprint(sum(read()))";
    project.write("s/ada/sum.py", python).write("s/bo/sum.py", python);
    project.write("s/ada/util.py", "def read(): return map(int, input().split())");
    project.write("s/ada/test_sum.py", "import sum").write("s/ada/tests/run.py", "import sum");
    project.write("s/cy/sum/main.c", "int solve(); int main() { return solve(); }");
    project.write(
        "s/cy/sum/work.c",
        right("sum").replace("main", "solve").replace("all); }", "all); return 0; }"),
    );
    project.write("s/cy/count.c", "it has no function at all");
    // It is right only if its folder holds nothing but its own file.
    project.write(
        "s/di/sum.py",
        "import os\nassert os.listdir() == ['sum.py']\nprint(sum(map(int, input().split())))",
    );
    project.write("s/di/secret1.ans", "428");
    assert_eq!(marks(&project, "s --tests hw"), ["ada ? ? 3", "bo 0 0 ?", "cy 0 0 3", "di 0 0 3"]);

    project
        .write("flat/ada.c", right("sum"))
        .write("flat/bo.c", "#include \"../flat/ada.c\"\n// main()");
    assert_eq!(marks(&project, "flat --tests hw/sum --class"), ["ada 3", "bo ?"]);
}

fn a_download_that_is_broken_or_leads_outside_is_refused() {
    let project = Project::homework();
    project
        .write("s.zip", "PK")
        .run("judge s.zip --tests hw")
        .exits(2)
        .warns("s.zip is not a zip file");
    project.write("s.zip", zip(&[("ada/sum.c", ""), ("bo/../../sum.c", "")]));
    project.run("judge s.zip --tests hw").exits(2).warns("`bo/../../sum.c` leads outside");

    let many = Vec::from_iter((0..20_001).map(|number| (number.to_string(), "")));
    project.write(
        "s.zip",
        zip(&[
            ("ada.zip", zip(&many)),
            ("bo.zip", zip(&[("sum.c", right("sum")), ("maxi.c", right("maxi"))])),
        ]),
    );
    project
        .run("judge s.zip --tests hw")
        .exits(2)
        .prints("ada.zip: it is not a zip file that can be used: it holds more");
    assert_eq!(marks(&project, "s.zip --tests hw"), ["ada ? ? ?", "bo 0 3 3"]);
}

fn a_students_files_make_one_row_or_the_class_is_refused() {
    let project = Project::homework();
    for name in ["ada", "bo", "sum"] {
        project.write(format!("one/{name}.c"), right("sum"));
    }
    project.write("one.zip", zip(&["ada.c", "bo.c", "sum.c"].map(|name| (name, right("sum")))));
    for arguments in ["one --tests hw/sum", "one --tests hw", "one.zip --tests hw"] {
        project
            .run(&format!("judge {arguments}"))
            .exits(2)
            .warns("the programs ada.c, bo.c, sum.c");
    }
    assert_eq!(marks(&project, "one --tests hw/sum --class"), ["ada 3", "bo 3", "sum 3"]);

    for name in ["ada_hw1_sum", "ada_maxi", "HW1 - count - Ada v2", "ann_sum", "ann_lee_sum"] {
        let problem = PROBLEMS.iter().find(|problem| name.contains(*problem)).unwrap();
        project.write(format!("flat/{name}.c"), right(problem));
    }
    assert_eq!(marks(&project, "flat --tests hw"), ["Ada 3 3 3", "ann_lee 0 0 3", "ann 0 0 3"]);
    project.write("flat/ann_kim_maxi.c", right("maxi"));
    project.run("judge flat --tests hw").exits(2).warns("one student or two: `ann` and `ann_kim`");
    assert_eq!(marks(&project, "flat --tests hw --class").len(), 4);
    project.write("flat/ann_kim_sum.c", right("sum"));
    project.run("judge flat --tests hw").exits(2).warns("one student or two: `ann` and `ann_kim`");

    project.write("few/ada/sum.c", right("sum")).write("few/bo/maxi.pdf", "%PDF");
    assert_eq!(marks(&project, "few --tests hw"), ["ada 0 0 3", "bo 0 ? 0"]);

    project.write("course/cs1_sum_ada.c", right("sum")).write("course/cs1_sum_bo.c", right("sum"));
    assert_eq!(marks(&project, "course --tests hw/sum"), ["ada 3", "bo 3"]);

    for folder in [". Sukarno_1", "Bo_2"] {
        project.write(format!("moodle/{folder}_assignsubmission_file/sum.c"), right("sum"));
    }
    project.write("moodle/._Bo_2_assignsubmission_file", "\0");
    assert_eq!(marks(&project, "moodle --tests hw/sum"), ["Sukarno 3", "Bo 3"]);
}

fn each_problem_may_have_a_folder_or_a_download_of_its_own() {
    let project = Project::homework();
    project.write("s/sum/ada.c", right("sum")).write("s/sum/bo.c", right("sum"));
    project.write("s/maxi/Ada/main.c", right("maxi"));
    for arguments in ["s", "s/maxi s/sum"] {
        assert_eq!(marks(&project, &format!("{arguments} --tests hw")), ["Ada 0 3 3", "bo 0 0 3"]);
    }
    let download = |problem: &str, students: &[&str]| {
        let file = |student| (format!("{student}_assignsubmission_file/main.c"), right(problem));
        project.write(
            format!("CS1-{problem}-77.zip"),
            zip(&Vec::from_iter(students.iter().map(file))),
        );
    };
    download("sum", &["Ada_1", "Bo_2"]);
    download("maxi", &["Ada_2"]);
    let both = "CS1-sum-77.zip CS1-maxi-77.zip --tests hw";
    assert_eq!(marks(&project, both), ["Ada 0 3 3", "Bo 0 0 3"]);
    download("maxi", &["Ada_2", "Ada_3"]);
    project.run(&format!("judge {both}")).exits(2).warns("two students called `Ada`");
}

fn of_several_uploads_the_last_is_marked() {
    let project = Project::homework();
    let careless = || solution("sum", Quality::Careless);
    let blackboard = [
        ("HW 1_a_lee_attempt_2024-09-01-10-00-00_sum.c", careless()),
        ("HW 1_a_lee_attempt_2024-09-02-09-00-00_sum.c", right("sum")),
        ("HW 1_b_lee_attempt_2024-09-01-10-00-00_sum.c", right("sum")),
        ("HW 1_b_lee_attempt_2024-09-02-09-00-00_sum.c", careless()),
        ("HW 1_cy_attempt_2024-09-01-10-00-00.txt", "Submission Field:\nprint(3)".into()),
    ];
    project.write("bb.zip", zip(&blackboard));
    assert_eq!(marks(&project, "bb.zip --tests hw/sum"), ["a_lee 3", "b_lee ?", "cy ?"]);
    let brightspace = [
        ("1-9 - Ada - Sep 9, 2024 1000 PM/sum.c", careless()),
        ("1-9 - Ada - Oct 1, 2024 900 AM/sum.c", right("sum")),
        ("1-9 - Ada - Sep 8, 2024 900 AM/maxi.c", right("maxi")),
        ("2-9 - Ada - Sep 8, 2024 900 AM - sum.c", careless()),
        ("index.html", String::new()),
    ];
    project.write("bs.zip", zip(&brightspace));
    assert_eq!(marks(&project, "bs.zip --tests hw"), ["Ada (1) 0 3 3", "Ada (2) 0 0 2"]);
}

fn no_name_of_a_file_stops_the_class() {
    let project = Project::homework();
    let long = "é".repeat(135);
    let entries = [
        format!("Ada_1_assignsubmission_file/sum {long}.c"),
        format!("Bo_2_assignsubmission_file_{}sum.c", long.repeat(5)),
        format!("{long}_3_assignsubmission_file/sum.c"),
        "Di_4_assignsubmission_file/sum?.c".to_owned(),
        "Di_4_assignsubmission_file/sum*.c".to_owned(),
    ];
    project.write("s.zip", zip(&entries.map(|name| (name, right("sum")))));
    let run = project.run("judge s.zip --tests hw/sum --format json").exits(0);
    assert_eq!(run.objects_of("student").len(), 4);
}

#[cfg(unix)]
fn a_link_is_not_followed_and_stops_no_other_student() {
    let project = Project::homework();
    project.write("s/ada/sum.c", right("sum")).write("s/di/sum.c", right("sum"));
    project.link("s/bo/sum.c", "../ada/sum.c").link("s/cy.c", "nowhere");
    assert_eq!(marks(&project, "s --tests hw/sum"), ["ada 3", "bo ?", "cy ?", "di 3"]);
    let run = project.run("judge s/ada s/cy.c --tests hw/sum --format json");
    assert_eq!(run.marks(), ["pass 3", "skipped 0"]);
}

fn builds_are_kept_from_one_download_to_the_next() {
    let project = Project::homework();
    let mut entries = vec![("ada.c", right("sum")), ("bo.c", solution("sum", Quality::Careless))];
    let builds = |entries: &[(&str, String)]| {
        project.write("s.zip", zip(entries)).run("judge s.zip --tests hw/sum").exits(1);
        let files = walkdir::WalkDir::new(project.cache()).into_iter().flatten();
        files.filter(|it| it.path().file_stem() == Some("program".as_ref())).count()
    };
    assert_eq!(builds(&entries), 2);
    entries.insert(0, ("abe.c", right("maxi")));
    assert_eq!(builds(&entries), 3);
}

fn what_may_be_a_solution_is_never_marked_as_missing() {
    let project = Project::homework();
    for (student, file) in
        [("ada", "maxi_test.py"), ("bo", "maxi.h"), ("cy", "output.pdf"), ("di", "output.txt")]
    {
        project
            .write(format!("s/{student}/{file}"), "x")
            .write(format!("s/{student}/sum.c"), right("sum"));
    }
    project
        .write("s/ed/answers.xlsx", "")
        .write("s/flo/README.md", "")
        .write("s/gus/count.c", b"caf\xe9");
    let wanted =
        ["ada 0 ? 3", "bo 0 ? 3", "cy ? ? 3", "di 0 0 3", "ed ? ? ?", "flo 0 0 0", "gus ? 0 0"];
    assert_eq!(marks(&project, "s --tests hw"), wanted);
}
