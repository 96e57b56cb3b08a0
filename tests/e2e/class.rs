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
    assert_eq!(marks(&project, "one --tests hw/sum --class"), ["data ?", "solve 0", "util 0"]);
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
    assert_eq!(marks(&project, "s --tests hw"), ["ada ? ? 3", "bo 0 0 0", "cy 0 0 3", "di 0 0 3"]);

    project
        .write("flat/ada.c", right("sum"))
        .write("flat/bo.c", "#include \"../flat/ada.c\"\n// main()");
    assert_eq!(marks(&project, "flat --tests hw/sum --class"), ["ada 3", "bo 0"]);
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
