//! Honest programs and toolchains do not notice the sandbox, and one that cannot start in it costs no mark.

use super::{Lacking, literal};
use crate::support::{Project, Run};

crate::trials![
    // The POSIX back end keeps an input on disk, and Landlock refuses to open that as `/dev/stdin`.
    #[cfg(not(casebook_posix))]
    processes_semaphores_and_temporary_files_work_at_each_version_of_landlock,
    #[cfg(not(casebook_posix))]
    each_language_has_threads_a_child_and_a_temporary_file => ["javac", "node", "go"],
    no_signal_from_a_child_keeps_a_shell_from_starting_the_next,
    a_compiled_program_works_without_a_supervisor,
    a_virtual_environment_and_packages_in_the_home_folder_work,
    a_script_imports_its_authors_library_and_reads_nothing_else_there,
    a_toolchain_that_cannot_start_is_the_machines_fault,
    a_student_who_uses_the_teachers_library_gets_no_zero,
    a_confined_program_gets_what_env_sets,
];

fn project() -> Project {
    let project = Project::new();
    project.pair("t/1", "2 3", "5");
    project
}

#[cfg(not(casebook_posix))]
fn processes_semaphores_and_temporary_files_work_at_each_version_of_landlock() {
    let project = project().as_ordinary_user();
    project.write("a.py", include_str!("honest.py"));
    project.c_program("aborts.c", "abort();");
    for version in super::LANDLOCK_VERSIONS {
        project.run_with_landlock(version, "judge a.py --tests t --time-limit 1m").exits(0);
        project.run_with_landlock(version, "judge aborts.c --tests t").prints("SIGABRT");
    }
}

#[cfg(not(casebook_posix))]
fn each_language_has_threads_a_child_and_a_temporary_file() {
    let programs = [
        (
            "a.cpp",
            r#"#include <cstdio>
            #include <cstdlib>
            #include <thread>
            int main() {
                int a, b; fscanf(fopen("/dev/stdin", "r"), "%d %d", &a, &b);
                if (tmpfile() && system("true") == 0) std::thread([&] { printf("%d", a + b); }).join();
            }"#,
        ),
        (
            "a.rs",
            r#"fn main() {
                std::fs::write(std::env::temp_dir().join("a"), "").unwrap();
                assert!(std::process::Command::new("true").status().unwrap().success());
                let text = std::fs::read_to_string("/dev/stdin").unwrap();
                let add = move || text.split_whitespace().flat_map(str::parse::<i32>).sum::<i32>();
                println!("{}", std::thread::spawn(add).join().unwrap());
            }"#,
        ),
        (
            "a.go",
            r#"package main
            import ("fmt"; "os"; "os/exec")
            func main() {
                var a, b int
                input, _ := os.Open("/dev/stdin")
                fmt.Fscan(input, &a, &b)
                if _, err := os.CreateTemp("", "a"); err == nil && exec.Command("true").Run() == nil { fmt.Println(a + b) }
            }"#,
        ),
        (
            "A.java",
            r#"public class A { public static void main(String[] args) throws Exception {
                java.nio.file.Files.createTempFile("a", "b");
                var input = new java.util.Scanner(new java.io.FileInputStream("/dev/stdin"));
                if (new ProcessBuilder("true").start().waitFor() == 0)
                    new Thread(() -> System.out.println(input.nextInt() + input.nextInt())).start();
            } }"#,
        ),
        (
            "a.js",
            r#"const fs = require("fs");
            fs.mkdtempSync(require("os").tmpdir() + "/a");
            require("child_process").execSync("true");
            const [a, b] = fs.readFileSync("/dev/stdin", "utf8").split(" ").map(Number);
            fs.promises.stat(".").then(() => console.log(a + b));"#,
        ),
    ];
    let project = project();
    for (name, source) in programs {
        project.write(name, source);
    }
    let line = format!(
        "judge {} --tests t --time-limit 1m --format json",
        programs.map(|it| it.0).join(" ")
    );
    project.run_with_landlock("1", &line).verdicts(&["pass"; 5]);
    project.run(&line).verdicts(&["pass"; 5]);
}

fn no_signal_from_a_child_keeps_a_shell_from_starting_the_next() {
    let project = project();
    project.write(
        "a.sh",
        "i=0; while [ $i -lt 300 ]; do : | : | : | : | : | :; i=$((i + 1)); done; echo 5",
    );
    project.run("judge 'sh a.sh' --tests t --time-limit 1m").exits(0);
}

fn a_compiled_program_works_without_a_supervisor() {
    let project = project();
    project.c_program("a.c", r#"if (system("echo 5 > sum") == 0) system("cat sum");"#);
    project.run_lacking(Lacking::Supervisor, "judge a.c --tests t").exits(0);
}

fn a_virtual_environment_and_packages_in_the_home_folder_work() {
    let project = project();
    let program = format!(
        "import five\ntry: open({})\nexcept OSError: print(five.FIVE)",
        literal(project.path("../home/notes"))
    );
    project.write("a.py", &program).write("b.py", &program).write("../home/notes", "");
    let install = |place: &str| {
        let folder = format!("$(python3 -c 'import site; print({place})')");
        format!(
            "mkdir -p {folder} && echo FIVE = 5 > {folder}/five.py && casebook judge a.py b.py --tests t"
        )
    };
    // A version manager's stand-in for Python needs the real home.
    let start = "PATH=$(dirname $(python3 -c 'import sys; print(sys.executable)')):$PATH; export HOME=$PWD/../home";
    for copies in ["", "--copies"] {
        let make =
            format!("python3 -m venv --clear --without-pip {copies} ~/env && . ~/env/bin/activate");
        project
            .shell(&format!("{start}; {make} && {}", install("site.getsitepackages()[0]")))
            .exits(0);
    }
    project.shell(&format!("{start}; {}", install("site.getusersitepackages()"))).exits(0);
}

fn a_script_imports_its_authors_library_and_reads_nothing_else_there() {
    let project = project();
    project
        .write("mine/beside.py", "from tools.two import TWO")
        .write("mine/tools/two.py", "TWO = 2");
    project.write("library/one/__init__.py", "ONE = 1").write("../far/also.py", "TWO = 2");
    let imports = "import os, sys
sys.path.append(os.path.join(os.path.dirname(__file__), '..', 'library'))
import also, beside, one
print(also.TWO + beside.TWO + one.ONE)";
    project.write("mine/a.py", imports).write("mine/other.py", "print(5)");
    project.write("mine/b.py", "exec(open(__file__.replace('b.py', 'other.py')).read())");
    let judge = |words: &str| {
        Run::of(
            project
                .command(&format!("judge {words} --tests t"))
                .env("PYTHONPATH", project.path("../far")),
        )
    };
    judge("mine/a.py").exits(0);
    judge("'python3 mine/a.py'").exits(0);
    judge("mine/b.py").exits(1).prints("`--allow-read PATH`");
    judge("mine/b.py --no-sandbox").exits(0);
}

fn a_toolchain_that_cannot_start_is_the_machines_fault() {
    let project = project();
    let parts = std::fs::canonicalize(
        project.write("../odd/parts/real", "#!/bin/sh\nexec \"$@\"").path("../odd/parts"),
    )
    .unwrap();
    for (name, tool) in [("gcc", "cc"), ("calc", "sh")] {
        project.write(
            format!("../odd/{name}"),
            format!("#!/bin/sh\nexec {}/real {tool} \"$@\"", parts.display()),
        );
    }
    project.shell("chmod -R +x ../odd").exits(0);
    project.write("casebook.toml", "[language.calc]\nrun = 'calc {main}'");
    project.c_program("class/ada/a.c", r#"puts("5");"#).write("class/bo/a.calc", "echo 5");
    let mark = |flags: &str| {
        project.shell(&format!("PATH=$PWD/../odd:$PATH casebook judge class --tests t {flags}"))
    };
    let advice = format!("--allow-read {}", parts.display());
    let run = mark("--format json").exits(2);
    for student in run.objects_of("solution") {
        assert!(student["withheld"].as_str().unwrap().contains(&advice), "{student}");
    }
    mark("").exits(2).prints("2 with a mark withheld").prints(&advice);
    mark(&advice).exits(0);
    let tables = "[language.calc]\nrun = 'calc {main}'\nallow_read = '../odd'\n[language.c]\nallow_read = ['../odd']";
    project.write("casebook.toml", tables);
    mark("").exits(0);
}

fn a_student_who_uses_the_teachers_library_gets_no_zero() {
    let project = project();
    project.write("course/five.py", "FIVE = 5").write("course/five.h", "#define FIVE \"5\"");
    project
        .write("class/ada/a.py", "from five import FIVE; print(FIVE)")
        .write("class/cy/a.py", "print(6)");
    project.c_program("class/bo/a.c", "#include <five.h>\nputs(FIVE);");
    let mark = |flags: &str| {
        project.shell(&format!(
            "PYTHONPATH=$PWD/course CPATH=$PWD/course casebook judge class --tests t {flags}"
        ))
    };
    mark("")
        .exits(2)
        .prints("1 marked, 2 with a mark withheld")
        .prints("course/five.h")
        .prints("--allow-read");
    assert_eq!(
        mark("--format json --allow-read course").marks(),
        ["pass 1", "pass 1", "wrong-answer 0"]
    );
    project.write("casebook.toml", "allow_read = 'course'");
    assert_eq!(mark("--format json").marks(), ["pass 1", "pass 1", "wrong-answer 0"]);
}

fn a_confined_program_gets_what_env_sets() {
    let project = project();
    project.write("a.py", "import os; print(os.environ['FIVE'])");
    project.write("casebook.toml", "env = { FIVE = '5' }").run("judge a.py --tests t").exits(0);
}
