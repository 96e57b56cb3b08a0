//! A guess never lowers a mark. Each student here has a right `maxi`, and some way of handing in `sum`.

use crate::judge::zip;
use crate::support::Project;
use crate::support::homework::{Quality, right, solution};

crate::trials![
    after_a_guess_only_full_marks_stand,
    a_wrong_answer_in_the_only_program_stands,
    another_problems_library_is_built_in_only_if_it_is_needed,
    what_canvas_has_added_to_a_name_is_told_from_what_the_student_has_typed => ["python3"],
    a_program_is_given_the_files_that_it_opens => ["python3"],
    a_library_that_is_not_here_may_be_no_fault_of_the_students => ["python3"],
    java_has_its_classes_however_they_are_named => ["javac", "java"],
];

type Files = Vec<(&'static str, String)>;

/// The marks for `sum` of students who have each handed in these files.
fn marks_for_sum(students: Vec<Files>) -> Vec<String> {
    let (project, mut entries) = (Project::homework(), Vec::new());
    for (id, mut files) in (1..).zip(students) {
        files.push(("maxi.c", right("maxi")));
        let folder = format!("s{id}_{id}_assignsubmission_file");
        entries.extend(files.into_iter().map(|(name, code)| (format!("{folder}/{name}"), code)));
    }
    let run = project.write("s.zip", zip(&entries)).run("judge s.zip --tests hw --format json");
    run.class_marks().iter().flat_map(|row| row.rsplit(' ').next()).map(String::from).collect()
}

fn library(code: &str) -> String {
    code.replace("int main()", "void solve(void)")
}

const CALLER: &str = "void solve(void); int main(void) { solve(); }";

fn after_a_guess_only_full_marks_stand() {
    let ways: [fn(String) -> Files; 11] = [
        |code| vec![("sum.c", code), ("solution.c", right("count"))],
        |code| vec![("sum.c", code), ("sum_old.c", right("count"))],
        |code| vec![("sum.c", right("count")), ("sum (1).c", code)],
        |code| vec![("sum.c", code), ("sum.hs", "main = print 3".into())],
        |code| vec![("sum.c", code), ("sum_test.c", right("count"))],
        |code| vec![("sum.c.txt", code)],
        |code| vec![("sum.c", code), ("fixed.txt", right("sum"))],
        |code| vec![("sum.c", "#include \"ops.h\"".into()), ("ops (1).h", code)],
        |code| vec![("sum.c", CALLER.into()), ("work.c", library(&code))],
        |code| vec![("sum.c", code), ("CMakeLists.txt", "add_executable(sum sum.c)".into())],
        |code| {
            let makefile = "sum: src/sum.c\n\tcc -Iinclude src/sum.c".into();
            vec![
                ("src/sum.c", "#include <ops.h>".into()),
                ("include/ops.h", code),
                ("Makefile", makefile),
            ]
        },
    ];
    let marks = |quality| marks_for_sum(ways.map(|way| way(solution("sum", quality))).to_vec());
    assert_eq!(marks(Quality::Right), ["3"; 11]);
    assert_eq!(marks(Quality::Careless), ["?"; 11]);
    assert_eq!(marks(Quality::Broken), ["?"; 11]);
}

fn a_wrong_answer_in_the_only_program_stands() {
    let ways: [fn(String) -> Files; 8] = [
        |code| vec![("sum.c", code)],
        |code| vec![("HW1 Sum final (2).c", code)],
        |code| vec![("sum/main.c", code), ("sum/a.out", "\0".into()), ("sum/main", "\0".into())],
        |code| vec![("sum.c", code), ("report.pdf", "%PDF".into()), ("notes.txt", "Hi".into())],
        |code| vec![("sum.c", code.clone()), ("backup/sum.c", code)],
        |code| vec![("sum.c", code), ("maxi_old.c", right("count"))],
        |code| {
            let caller = format!("#include \"ops.h\"\n{CALLER}");
            vec![("sum.c", caller), ("ops.h", String::new()), ("ops.c", library(&code))]
        },
        |code| vec![("sum.c", code), ("sum.png", String::new()), ("README", "(Hi)".into())],
    ];
    let marks = |quality| marks_for_sum(ways.map(|way| way(solution("sum", quality))).to_vec());
    assert_eq!(marks(Quality::Careless), ["2"; 8]);
    // Several files that do not compile may only have been put together wrongly, and a picture may show the real program.
    assert_eq!(marks(Quality::Broken), ["0", "0", "0", "0", "0", "0", "?", "?"]);
}

fn another_problems_library_is_built_in_only_if_it_is_needed() {
    let student = |sum: String, tools: String| {
        vec![
            ("src/count.c", "#include <tools.h>\nint main(void) { return 0; }".to_owned()),
            ("include/tools.h", String::new()),
            ("src/tools.c", format!("#include <tools.h>\n{tools}")),
            ("src/sum.c", sum),
        ]
    };
    let careless = solution("sum", Quality::Careless);
    let students = vec![
        student(careless.clone(), "does not compile".to_owned()),
        student(CALLER.to_owned(), library(&careless)),
    ];
    assert_eq!(marks_for_sum(students), ["2", "2"]);
}

const SUM: &str = "print(sum(map(int, input().split())))";

fn what_canvas_has_added_to_a_name_is_told_from_what_the_student_has_typed() {
    let project = Project::homework();
    let uuid = "0b1c2d3e-aaaa-4bbb-8ccc-0123456789ab";
    let entries = [
        ("ada_1_101_sum-1.py".to_owned(), "from utils import read\nprint(sum(read()))"),
        (format!("ada_1_102_utils-{uuid}.py"), "def read(): return map(int, input().split())"),
        ("bo_2_103_exercise-1.py".to_owned(), SUM),
        ("bo_2_104_exercise-2.py".to_owned(), "print(0)"),
        ("cy_3_105_sum-2.py".to_owned(), "print(0)"),
        ("di_4_106_sum.c".to_owned(), "#include \"part-1.h\""),
        ("di_4_107_part-1.h".to_owned(), &right("sum")),
        ("ed_5_108_sum.py".to_owned(), "# Import your solution here.\n# import solution\nprint(0)"),
        ("ed_5_109_solution.py".to_owned(), SUM),
    ];
    project.write("s.zip", zip(&entries));
    let marks = project.run("judge s.zip --tests hw/sum --format json").class_marks();
    assert_eq!(marks, ["ada 3", "bo ?", "cy 0", "di 3", "ed ?"]);

    project.pair("numbered/exercise-1/a", "1 2", "3").pair("numbered/exercise-2/a", "1 2", "0");
    let marks = project.run("judge s.zip --tests numbered --format json").class_marks();
    assert_eq!(marks[1], "bo 1 1");
}

fn a_program_is_given_the_files_that_it_opens() {
    let reading = |file: &str| format!("print(sum(map(int, open({file}).read().split())))");
    let students = vec![
        vec![("sum.py", reading("'sum.in'"))],
        vec![("sum.py", reading("'input.txt'")), ("input.txt", "1 1".into())],
        vec![("sum.py", format!("name = 'sum'\n{}", reading("f'{name}.in'")))],
        vec![("sum.py", format!("import sys\nsys.stdout = open('output.txt', 'w')\n{SUM}"))],
        vec![("sum.py", format!("open('table.txt').read()\n{SUM}")), ("table.txt", "1".into())],
        vec![("sum.py", reading("'C:/My Documents/numbers.txt'"))],
    ];
    assert_eq!(marks_for_sum(students), ["3", "3", "3", "3", "3", "?"]);
}

fn a_library_that_is_not_here_may_be_no_fault_of_the_students() {
    let students = vec![
        vec![("sum.py", format!("import course_library\n{SUM}"))],
        vec![("sum.c", format!("#include <course_library.h>\n{}", right("sum")))],
        vec![("sum.py", format!("course_library.start()\n{SUM}"))],
    ];
    assert_eq!(marks_for_sum(students), ["?", "?", "0"]);
}

fn java_has_its_classes_however_they_are_named() {
    let main = |name: &str, call: &str| {
        format!("public class {name} {{ public static void main(String[] a) {{ {call}; }} }}")
    };
    let adding = "static void add() { var in = new java.util.Scanner(System.in); int all = 0; \
        while (in.hasNextInt()) all += in.nextInt(); System.out.println(all); }";
    let helper = |name: &str| format!("public class {name} {{ {adding} }}");
    let students = vec![
        vec![
            ("sum/Main.java", main("Main", "Helper.add()")),
            ("sum/Helper.java", helper("Helper")),
        ],
        vec![("Main.java", main("Main", "Sum.add()")), ("Sum.java", helper("Sum"))],
        vec![
            ("Sum.java", main("Sum", "Count.add()")),
            ("Count.java", main("Count", &format!("}} {adding} {{"))),
        ],
    ];
    assert_eq!(marks_for_sum(students), ["3"; 3]);
}
