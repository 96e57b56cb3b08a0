//! The copy of a course site's sheet. What each site requires is taken from its importer's source.

use crate::judge::zip;
use crate::support::Project;
use crate::support::homework::{Quality, right, solution};

crate::trials![
    only_moodles_grades_and_comments_change,
    a_worksheet_gives_the_same_marks_however_it_is_saved,
    only_the_chosen_column_of_canvas_changes,
    students_without_a_number_are_found_by_a_name_that_one_row_has,
    a_sheet_that_the_site_would_refuse_is_refused,
    only_an_untouched_copy_is_replaced,
];

const WORKSHEET: &str = "\
Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,Last modified (submission),Online text,Last modified (grade),Feedback comments
Participant 11,Ada Lee,alee@example.org,Submitted,,20.00,Yes,\"Sunday, 1 September 2024\",\"=1+1 \"\"x\"\"
more\",-,
Participant 12,Bo Kim,bkim@example.org,Submitted,5.00,20.00,Yes,-,,-,Good start. [Marks: sum 1/3] See me.
Participant 13,Cy Ode,code@example.org,Submitted,7.50,20.00,Yes,-,,-,Mine
Participant 14,Di Fox,dfox@example.org,No submission,,20.00,Yes,-,,-,
Participant 15,Ed Gil,egil@example.org,Submitted,1.00,20.00,No,-,,-,
";

/// Ada is right, Bo is careless, Cy's mark is withheld, and Di has handed in nothing. The group is not Di.
fn moodle() -> Project {
    let project = Project::homework();
    let files = [
        ("Ada Lee_11", "sum.c", right("sum")),
        ("Bo Kim_12", "sum.c", solution("sum", Quality::Careless)),
        ("Cy Ode_13", "sum.pdf", String::new()),
        ("Group A_14", "sum.c", right("sum")),
        ("Ed Gil_15", "sum.c", right("sum")),
    ];
    let entries =
        files.map(|(who, file, code)| (format!("{who}_assignsubmission_file/{file}"), code));
    project.write("s.zip", zip(&entries)).write("Grades.csv", WORKSHEET);
    project
}

const JUDGE: &str = "judge s.zip --tests hw/sum --gradebook Grades.csv";

fn only_moodles_grades_and_comments_change() {
    let project = moodle();
    let section = "\
gradebook
  handed in nothing, and left alone: Di Fox
  not on the sheet: Group A
  Bo Kim had 5.00, and now has 13.33
  Ed Gil is left alone, as its grade is locked
  Grades-marked.csv has 2 marks, out of 20
";
    project.run(JUDGE).exits(2).prints(section);
    let wanted = WORKSHEET
        .replace("Submitted,,20", "Submitted,20.00,20")
        .replace("more\",-,", "more\",-,[Marks: sum 3/3]")
        .replace("5.00", "13.33")
        .replace(
            "Good start. [Marks: sum 1/3] See me.",
            "\"Good start. [Marks: sum 2/3, wrong-answer] See me.\"",
        );
    assert_eq!(
        [project.read("Grades.csv"), project.read("Grades-marked.csv")],
        [WORKSHEET, &wanted]
    );

    let decisions = "[student.13]\nsum = { points = 1.5, note = '<b> & [c]' }\n[student.'Di Fox']\nsum = { points = 0 }";
    project
        .write("d.toml", decisions)
        .run(&format!("{JUDGE} --decisions d.toml"))
        .exits(1)
        .never_says("nothing");
    let wanted = wanted
        .replace("7.50", "10.00")
        .replace("Mine", "Mine [Marks: sum 1.5/3 (&lt;b&gt; &amp; [c&#93;)]")
        .replace(
            "No submission,,20.00,Yes,-,,-,",
            "No submission,0.00,20.00,Yes,-,,-,[Marks: sum 0/3]",
        );
    assert_eq!(project.read("Grades-marked.csv"), wanted);
}

fn a_worksheet_gives_the_same_marks_however_it_is_saved() {
    let english = "Identifier;Full name;Status;Grade;Maximum Grade;Grade can be changed;Last modified (grade);Feedback comments";
    let german = "ID;Vollständiger Name;Status;Bewertung;Bestwertung;Bewertung kann geändert werden;Zuletzt geändert (Bewertung);Feedback als Kommentar";
    let comment = "\"[Marks: sum 2/3, wrong-answer]\"";
    for (header, saved_as, row, wanted) in [
        // An English Moodle would read `13,33` as 13.
        (
            english,
            english,
            "Participant 12;Bo Kim;-;;20,00;Yes;-;",
            "Participant 12,Bo Kim,-,13.33,\"20,00\",Yes,-,",
        ),
        (
            english,
            &english.replace(";Grade;", "; grade ;"),
            "Participant 12;Bo Kim;-;;20;Yes;-;",
            "Participant 12,Bo Kim,-,13.33,20,Yes,-,",
        ),
        (
            &english.replace("Full name;Status", "Status;Full name"),
            &english.replace("Full name;Status", "Status;Full name"),
            "Participant 12;-;Bo Kim;;20;Yes;-;",
            "Participant 12,-,Bo Kim,13.33,20,Yes,-,",
        ),
        (
            german,
            german,
            "Teilnehmer/in12;Bo Kim;-;;20,00;Ja;-;",
            "Teilnehmer/in12,Bo Kim,-,\"13,33\",\"20,00\",Ja,-,",
        ),
    ] {
        let project = moodle();
        project
            .write("Grades.csv", format!("\u{feff}{saved_as}\r\n\r\n{row}\r\n;;;;;;;\r\n"))
            .run(JUDGE)
            .exits(2);
        let header = header.replace(';', ",");
        assert_eq!(
            project.read("Grades-marked.csv"),
            format!("\u{feff}{header}\r\n{wanted}{comment}\r\n")
        );
    }
}

const EXPORT: &str = "\
Student;ID;SIS User ID;SIS Login ID;Section;Homework 1 (345);Homework 10 (346);Labs Current Score (2024)
;;;;;Manual Posting;;
    Points Possible;;;;;1.500,00;10,00;(read only)
Lee, Ada;11;s1;alee;A;;9,00;90,00
Kim, Bo;12;s2;bkim@example.org;A;;;
Ode, Cy;13;s3;code;A;EX;;
Lee, Ada;14;s4;alee2;B;;;
";

fn only_the_chosen_column_of_canvas_changes() {
    let project = Project::homework();
    let entries = [
        ("leeada_11_501_sum.c", right("sum")),
        ("kimbo_LATE_12_502_sum-1.c", solution("sum", Quality::Careless)),
        ("odecy_13_503_sum.c", right("sum")),
    ];
    project.write("s.zip", zip(&entries)).write("Grades.csv", EXPORT);
    project.run(JUDGE).exits(2).warns("meant: `Homework 1 (345)`, `Homework 10 (346)`\n");
    project.run(&format!("{JUDGE} --column quiz")).exits(2).warns("no assignment is called `quiz`");
    let run = project.run(&format!("{JUDGE} --column 'homework 1' --format json")).exits(1);
    let sheet = &run.objects_of("gradebook")[0];
    assert_eq!((&sheet["absent"][0], &sheet["marks"]), (&"Lee, Ada".into(), &2.into()));
    let wanted = EXPORT.replace("alee;A;", "alee;A;1500,00").replace("org;A;", "org;A;1000,00");
    assert_eq!(project.read("Grades-marked.csv"), wanted);

    project.write("d.toml", "[student.'Bo Kim']\nsum = { points = 3 }");
    project.run(&format!("{JUDGE} --column 346 --decisions d.toml")).exits(0);
    assert!(project.read("Grades-marked.csv").contains("org;A;;10,00;"));
}

fn students_without_a_number_are_found_by_a_name_that_one_row_has() {
    let project = Project::homework();
    let entries = ["Ada Lee", "alee2", "bkim", "CyOde", "code"]
        .map(|name| (format!("{name}/sum.c"), right("sum")));
    project.write("s.zip", zip(&entries)).write("Grades.csv", EXPORT);
    project
        .run(&format!("{JUDGE} --column 346"))
        .prints("not on the sheet: Ada Lee; CyOde; code\n");
    let wanted = EXPORT.replace("org;A;;", "org;A;;10,00").replace("B;;", "B;;10,00");
    assert_eq!(project.read("Grades-marked.csv"), wanted);
}

fn a_sheet_that_the_site_would_refuse_is_refused() {
    let project = moodle();
    let changed = |from: &str, to: &str| WORKSHEET.replace(from, to).into_bytes();
    for (sheet, error) in [
        (
            changed("Last modified (grade)", "When"),
            ":1: there is no column `Last modified (grade)`",
        ),
        (changed("Maximum grade", "Scale"), ":1: the assignment is graded on a scale"),
        (changed("Participant 13", "13"), ":5: `13` is no identifier"),
        (
            changed("Participant 13", "Participant 12"),
            ":5: the student of this row is on line 4 too",
        ),
        (
            WORKSHEET.replace("Mine", "Mine,more").replace('\n', "\r\n").into(),
            ":5: this row has 12 cells, and the header has 11",
        ),
        (changed("7.50,20.00", "7.50,30.00"), ":5: `30.00` is no maximum"),
        (changed("Participant 1", "Participant 9"), "is it for another assignment?"),
        (
            changed("Ada", "\0").iter().map(|&it| if it == 0 { 0xc4 } else { it }).collect(),
            "line 2 is not UTF-8",
        ),
        (
            "First name,Last name,Total\nAda,Lee,3\n".into(),
            "its columns are `First name`, `Last name`",
        ),
        (EXPORT.replace("Section", "Group").into(), "there is no column `Section`"),
        (EXPORT.replace("    Points Possible", "").into(), "there is no row `Points Possible`"),
        (format!("Homework 1\n\n{WORKSHEET}").into(), ":3: the site wants this header first"),
        (format!("sep=;\n{EXPORT}").into(), ":2: the site wants this header first"),
        (Vec::new(), "the file is empty"),
    ] {
        project.write("Grades.csv", sheet).run(JUDGE).exits(2).warns(error);
        assert!(!project.path("Grades-marked.csv").exists());
    }
}

fn only_an_untouched_copy_is_replaced() {
    let project = moodle();
    project.run(JUDGE).exits(2);
    let edited = project.read("Grades-marked.csv").replace("13.33", "15.00");
    project.write("Grades-marked.csv", &edited);
    for points in [0, 3] {
        project.write("d.toml", format!("[student.'Cy Ode']\nsum = {{ points = {points} }}"));
        let run = project.run(&format!("{JUDGE} --decisions d.toml"));
        run.warns("Grades-marked.csv is kept").prints("Grades-marked-2.csv has 3 marks");
    }
    assert_eq!(project.read("Grades-marked.csv"), edited);
    assert!(project.read("Grades-marked-2.csv").contains("Mine [Marks: sum 3/3]"));
}
