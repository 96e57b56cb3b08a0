//! Bytes that are easily lost on the way to a program, or from it into a file.

use crate::support::Project;

crate::trials![
    whatever_is_blessed_then_passes,
    every_byte_of_a_side_file_counts_under_bytes,
    solve_hands_a_program_binary_input_unchanged,
];

fn whatever_is_blessed_then_passes() {
    for output in ["a\r\r\n", "\u{feff}a\r\n", "\u{feff}\u{feff}a\r"] {
        for compare in ["exact", "bytes", "spaced-tokens"] {
            let project = Project::new();
            let start = format!("problem = 'p'\ncompare = '{compare}'\ninput = ''\n");
            project.case("inline", &start).case("side", start + "expected_file = 'side.txt'");
            project.write("loose/1.in", "").write("output", output);
            project.write("casebook.toml", format!("[problem.a]\ncompare = '{compare}'"));
            let path = serde_json::json!(project.path("output"));
            project.c_program("a.c", &format!(
                "#ifdef _WIN32\nextern int _setmode(int, int); _setmode(1, 0x8000);\n#endif
                FILE *file = fopen({path}, \"rb\"); for (int c; (c = fgetc(file)) != EOF;) putchar(c);"
            ));
            for line in ["run --program a.c", "judge a.c --tests loose --allow-read output"] {
                project.run(&format!("{line} --bless")).exits(0).prints("blessed");
                project.run(line).exits(0);
            }
        }
    }
}

fn every_byte_of_a_side_file_counts_under_bytes() {
    let project = Project::new();
    project.case("a", "problem = 'p'\ncompare = 'bytes'\ninput_file = 'in'\nexpected_file = 'out'");
    let (plain, marked, utf16) = ("a".as_bytes(), "\u{feff}a".as_bytes(), &b"\xff\xfea\0"[..]);
    // Version 0.2.0 blessed an output that starts with a BOM by writing two.
    let doubled = "\u{feff}\u{feff}a".as_bytes();
    for (input, expected, code) in [
        (plain, marked, 1),
        (marked, plain, 1),
        (marked, marked, 0),
        (marked, doubled, 0),
        (utf16, utf16, 0),
    ] {
        project.write("scenarios/in", input).write("scenarios/out", expected);
        project.run("run --program cat").exits(code);
    }
}

fn solve_hands_a_program_binary_input_unchanged() {
    let (project, bytes) = (Project::new(), b"\x89PNG\r\n\x1a\n\0\xff");
    project.write("image", bytes).run("solve --program cat image -o copy").exits(0);
    assert_eq!(std::fs::read(project.path("copy")).unwrap(), bytes);
    project.run_with_input("solve --program cat -o piped", bytes).exits(0);
    assert_eq!(std::fs::read(project.path("piped")).unwrap(), bytes);
    project.run("solve p --program cat image --save a.toml").exits(2).warns("not UTF-8");
}
