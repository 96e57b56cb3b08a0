//! The smallest packages of each format, for a test to add to. Both lie in the folder `p`.

use super::Project;

pub const NEW_FORMAT: &str = "problem_format_version: 2025-09\n";

impl Project {
    /// A Kattis package with one test, whose answer is 1, and a solution that gives it.
    pub fn kattis(problem_yaml: &str) -> Self {
        let project = Self::new();
        project.write("p/problem.yaml", problem_yaml).write("p/.timelimit", "5");
        project.pair("p/data/secret/1", "1\n", "1\n");
        project.c_program("p/submissions/accepted/one.c", "puts(\"1\");");
        project
    }

    /// A Polygon package with the same. `tests` are its `<test>` elements, and `assets` come after
    /// its `<solutions>`.
    pub fn polygon(tests: &str, assets: &str) -> Self {
        let project = Self::new();
        let testset = r#"<testset name="tests">
            <time-limit>5000</time-limit><memory-limit>268435456</memory-limit>
            <input-path-pattern>tests/%d</input-path-pattern>
            <answer-path-pattern>tests/%d.a</answer-path-pattern>"#;
        let main =
            r#"<solution tag="main"><source path="solutions/one.c" type="c.gcc"/></solution>"#;
        project.write(
            "p/problem.xml",
            format!(
                "<problem><judging>{testset}<tests>{tests}</tests></testset></judging>
            <assets><solutions>{main}</solutions>{assets}</assets></problem>"
            ),
        );
        project.write("p/tests/1", "1\n").write("p/tests/1.a", "1\n");
        project.c_program("p/solutions/one.c", "puts(\"1\");");
        project
    }
}
