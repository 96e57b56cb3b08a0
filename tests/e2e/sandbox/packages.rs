//! What a package can have casebook read for it, with the user's rights.

use crate::support::Project;

crate::trials![
    no_link_of_a_package_hands_it_a_private_file,
    a_link_is_followed_only_as_far_as_the_user_allows,
    a_part_of_a_package_is_held_to_the_same_rule,
    a_package_may_link_to_itself_the_system_python_and_a_contests_headers,
    no_manifest_reaches_a_private_file,
];

const PRIVATE: &str = "private-words";

/// A package whose one test has no input, and whose solution prints all that it is given.
fn package() -> Project {
    let project = Project::new();
    project.write("p/problem.yaml", "limits: {time_limit: 10}").pair("p/data/secret/1", "", "1");
    let program = "import glob, os\n\
        for name in glob.glob('table') + glob.glob(os.path.dirname(__file__) + '/table') + [0]:\n    \
            print(open(name).read())";
    project.write("p/submissions/accepted/a/main.py", program).write("private/text.py", PRIVATE);
    project
}

fn no_link_of_a_package_hands_it_a_private_file() {
    for link in [
        "data/secret/2.in",
        "data/secret/2.ans",
        "data/secret/1.files/table",
        "include/default/table",
        "submissions/accepted/a/table",
    ] {
        let project = package();
        let link = format!("p/{link}");
        project.link(&link, project.path("private/text.py").to_str().unwrap());
        for other_half in ["p/data/secret/2.in", "p/data/secret/2.ans"] {
            if !project.path(other_half).exists() {
                project.write(other_half, "2");
            }
        }
        let judge = "judge p/submissions/accepted/a --tests p";
        project.run(&format!("{judge} --no-sandbox")).exits(1).prints(PRIVATE);
        for line in [judge, "verify p", "stress --program cat --tests p", "import p"] {
            let run = project.run(line).exits(2).warns(&format!("{link}: this is a link to"));
            assert!(!format!("{}{}", run.out, run.err).contains(PRIVATE), "{line}");
        }
        assert!(!project.path("scenarios").exists());
    }
}

fn a_link_is_followed_only_as_far_as_the_user_allows() {
    let project = package();
    project.pair("shared/2", "2", "2").link("p/data/secret/more", "../../../shared");
    let judge = "judge cat --tests p --filter more";
    project.run(judge).exits(2).warns("p/data/secret/more: this is a link to");
    project.run(&format!("{judge} --allow-read shared")).exits(0).prints("1 passed");
    project.run("import p --allow-read shared").exits(0).prints("Imported 2 cases");
    project.write("casebook.toml", "allow_read = ['shared']");
    project.run(judge).exits(0);
    project.run("import p --into again").exits(0);

    project.link("shared/3.in", "../private/text.py").link("shared/3.ans", "/proc/self/fd/1");
    let refusal = project.run(judge).exits(2);
    refusal.warns("p/data/secret/more/3.ans: this is a link").warns("private/text.py`");
}

fn a_part_of_a_package_is_held_to_the_same_rule() {
    let project = package();
    project.write("p/other/1.ans", "1").link("p/other/1.in", "../../private/text.py");
    project.link("p/data/sample/more", "../../other").link("p/linked", "../private");
    project.run("judge cat --tests p/data/sample --no-sandbox").exits(1).prints(PRIVATE);
    for line in ["judge cat --tests p/data/sample", "import p/data"] {
        project.run(line).exits(2).warns("p/data/sample/more/1.in: this is a link to");
    }
    project.run("judge cat --tests p/linked").exits(2).warns("p/linked: this is a link to");
    project.run("judge p/submissions/accepted/a --tests p/data/secret").exits(1).prints("1 failed");
}

fn a_package_may_link_to_itself_the_system_python_and_a_contests_headers() {
    let project = Project::new();
    project.write("p/task.yaml", "n_input: 1\ntime_limit: 10\ninfile: ''\noutfile: ''");
    project.write("p/input/input0.txt", "1").link("p/output/output0.txt", "../input/input0.txt");
    project
        .write("testlib.h", "#define SCORE \"1.0\"")
        .link("p/check/testlib.h", "../../testlib.h");
    let checker = "#include <stdio.h>\n#include \"testlib.h\"\nint main(int count, char **args) {
        puts(fgetc(fopen(args[3], \"r\")) == '1' ? SCORE : \"0\"); }";
    project.write("p/check/checker.c", checker);
    project.write("tools/python3.99", "").link("p/.venv/bin/python", "../../../tools/python3.99");
    project.link("p/shell", "/bin/sh");
    project.run("judge cat --tests p").exits(0).prints("1 passed");
}

fn no_manifest_reaches_a_private_file() {
    let project = Project::new();
    project.write("private.py", format!("print('{PRIVATE}')"));
    project
        .write("p/init.yml", "test_cases: [{in: 1.in, out: 1.ans, points: 1}]")
        .pair("p/1", "", "1");
    project.write("p/tests/a/test.yml", "source: ../../../private.py\nlanguage: PY3");
    project.run("verify p").exits(2).warns("`../../../private.py` leads outside the package");

    project.write("private.yaml", "time_limit: 1\nprivate_key: 1").link("q.yaml", "private.yaml");
    project.write("q/input/input0.txt", "1").write("q/output/output0.txt", "1");
    let run = project.run("judge cat --tests q");
    assert!(!run.exits(2).warns("q.yaml: this is a link").err.contains("private_key"));
}
