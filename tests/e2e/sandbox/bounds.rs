//! A program that takes too much loses its own case, and nothing else.
//!
//! Each program here stops by itself soon after it has passed a bound, so that it also runs unconfined.

use crate::support::Project;

crate::trials![
    // The POSIX back end adopts no orphans, so it can neither count them nor end them.
    #[cfg(not(casebook_posix))]
    too_many_processes_or_threads_cost_only_that_case,
    #[cfg(not(casebook_posix))]
    a_program_that_multiplies_is_held_back_before_it_can_starve_another,
    too_much_written_costs_only_that_case,
    no_folder_that_a_program_leaves_stops_the_run,
];

const HEADERS: &str =
    "#include <fcntl.h>\n#include <pthread.h>\n#include <stdio.h>\n#include <stdlib.h>
#include <sys/stat.h>\n#include <sys/wait.h>\n#include <unistd.h>
static char block[1 << 20];
static void fill(int file) { for (int i = 0; i < 100; i++) write(file, block, sizeof block); }
static void *rest(void *forever) { do sleep(1); while (forever); return 0; }";

/// Judges these bodies of `main` beside a right program, and gives each one's verdict and message.
fn judge(bodies: &[&str], flags: &str) -> Vec<String> {
    let (project, mut names) = (Project::new().as_ordinary_user(), String::new());
    for (number, body) in bodies.iter().chain(&[""]).enumerate() {
        project.write(
            format!("{number}.c"),
            format!("{HEADERS}\nint main(void) {{ {body} puts(\"1\"); }}"),
        );
        names += &format!(" {number}.c");
    }
    project.pair("t/1", "", "1").write("../temporary/other", "");
    let mut command =
        project.command(&format!("judge {names} --tests t --format json --time-limit 1m {flags}"));
    let run = crate::support::Run::of(command.env("TMPDIR", project.path("../temporary")));
    assert_eq!(std::fs::read_dir(project.path("../temporary")).unwrap().count(), 1);
    let endings = run.field("verdict").into_iter().zip(run.field("message"));
    let mut endings = Vec::from_iter(
        endings.map(|(verdict, message)| format!("{verdict} {message}").trim().to_owned()),
    );
    assert_eq!(endings.pop().as_deref(), Some("pass"), "{}", run.err);
    endings
}

#[cfg(not(casebook_posix))]
fn too_many_processes_or_threads_cost_only_that_case() {
    let most = (2 * std::thread::available_parallelism().unwrap().get()).max(128);
    let doublings = most.ilog2() + 2;
    let doubling = |step: &str| {
        format!(
            "int first = getpid(); for (int i = 0; i < {doublings}; i++) if (!fork()) {{ {step} }}
            sleep(1); while (wait(0) > 0); if (getpid() != first) return 0;"
        )
    };
    let threads = format!(
        "pthread_attr_t small; pthread_attr_init(&small); pthread_attr_setstacksize(&small, 1 << 18);
        pthread_t thread; for (int i = 0; i < {}; i++) pthread_create(&thread, &small, rest, block); rest(0);",
        9 * most
    );
    let bodies = [&*doubling(""), &doubling("setsid();"), &threads];
    let too_many = format!("crash had more than {most} processes at once");
    let too_many_threads = format!("crash had more than {} threads at once", 8 * most);
    assert_eq!(judge(&bodies, ""), [&*too_many, &too_many, &too_many_threads]);
    assert_eq!(judge(&bodies, "--no-sandbox"), ["pass"; 3]);
}

/// Each process counts itself in shared memory, and the program stops by itself at 16 times the bound.
#[cfg(not(casebook_posix))]
fn a_program_that_multiplies_is_held_back_before_it_can_starve_another() {
    let most = (2 * std::thread::available_parallelism().unwrap().get()).max(128);
    let project = Project::new();
    project.pair("t/1", "", "1").c_program("a.c", &format!(
        "extern int fork(void), setsid(void); extern void *mmap(void *, size_t, int, int, int, long);
        _Atomic int *started = mmap(0, 4, 3, 0x21, -1, 0);
        for (long spins = 0; spins < 200000000; spins++)
            if (*started < 16 * {most} && !fork()) {{
                setsid();
                if (++*started == 3 * {most}) fputs(\"far past the bound\", stderr);
            }} else if (*started >= 16 * {most}) break;"
    ));
    project.run("judge a.c --tests t").prints("processes at once").never_says("far past the bound");
    project.run("judge a.c --tests t --no-sandbox").prints("far past the bound");
}

fn too_much_written_costs_only_that_case() {
    let bodies = [
        r#"int file = creat("a", 0600); fill(file); fill(file); fill(file);"#,
        r#"fill(creat("a", 0600)); fill(creat("b", 0600)); fill(creat("c", 0600));"#,
        "for (int i = 0; i < 3; i++) fill(fileno(tmpfile())); rest(0);",
        r#"mkdir("d", 0300); fill(creat("d/a", 0600)); fill(creat("d/b", 0600)); fill(creat("d/c", 0600)); rest(0);"#,
    ];
    assert_eq!(judge(&bodies, ""), ["output-limit wrote more than 256 MiB of files"; 4]);
    assert_eq!(judge(&bodies, "--no-sandbox"), ["pass"; 4]);
    assert_eq!(judge(&[r#"fill(creat("a", 0600)); fill(creat("b", 0600));"#], ""), ["pass"]);
}

fn no_folder_that_a_program_leaves_stops_the_run() {
    let bodies = [
        r#"for (int i = 0; i < 5000; i++) { mkdir("d", 0700); chdir("d"); }"#,
        r#"mkdir("d", 0700); creat("d/a", 0); chmod("d", 0); chmod(".", 0);"#,
    ];
    assert_eq!(judge(&bodies, "--jobs 1"), ["pass"; 2]);
}
