//! `import --listen`, on a port of the loopback address that the system picks for it.

use std::io::Write;
use std::net::TcpStream;

use crate::judge::SUM;
use crate::support::{Project, Running};

crate::trials![
    only_the_extensions_requests_are_imported_and_only_under_the_target,
    problems_of_one_title_are_kept_apart_and_judged_with_no_flag,
];

/// Starts listening, and gives the address too.
fn listen(project: &Project) -> (Running, String) {
    let listening = project.start("import --listen --port 0");
    project.wait_for_log("Ctrl-C stops", 1);
    let log = project.log();
    let address = log.split([' ', ';']).find(|word| word.starts_with("127.0.0.1:"));
    (listening, address.unwrap().to_owned())
}

fn request_with(body: &str) -> String {
    format!(
        "POST / HTTP/1.1\r\nHost: localhost:1\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
}

fn status_of(address: &str, request: &str) -> String {
    let mut stream = TcpStream::connect(address).unwrap();
    stream.write_all(request.as_bytes()).unwrap();
    let mut start = [0; 12];
    std::io::Read::read_exact(&mut stream, &mut start).unwrap();
    String::from_utf8_lossy(&start[9..]).into_owned()
}

fn only_the_extensions_requests_are_imported_and_only_under_the_target() {
    let project = Project::new();
    let (_listening, address) = listen(&project);
    let body = r#"{"name": "../../A. Sum", "timeLimit": 1000, "tests": [{"input": "1 2\n", "output": "3\n"}]}"#;
    let (request, status) = (request_with(body), |request: &str| status_of(&address, request));
    for (from, to, refusal) in [
        ("Host:", "Origin: https://page.example\r\nHost:", "403"),
        ("localhost", "page.example", "403"),
        ("application/json", "text/plain", "403"),
        ("POST", "OPTIONS", "403"),
        ("Content-Length: ", "Content-Length: 99999999", "413"),
        ("tests", "texts", "400"),
    ] {
        assert_eq!(status(&request.replace(from, to)), refusal, "{to}");
    }
    assert!(!project.path("scenarios").exists());
    assert_eq!(status(&request), "200");
    project.wait_for_log("Imported 1 case into scenarios/a-sum", 1);
    project.run("run --program 'act say 3'").exits(0);
}

fn problems_of_one_title_are_kept_apart_and_judged_with_no_flag() {
    let project = Project::new();
    let (_listening, address) = listen(&project);
    let problems = [("A. Sum", 1, 3), ("B. Twin", 2, 4), ("B. Twin", 3, 5), ("B. Twin", 3, 5)];
    for (title, number, answer) in problems {
        let tests = serde_json::json!([{"input": "1 2", "output": answer.to_string()}]);
        let url = format!("https://judge.example/{number}");
        let body = serde_json::json!({"name": title, "url": url, "tests": tests});
        assert_eq!(status_of(&address, &request_with(&body.to_string())), "200");
    }
    project.wait_for_log("into scenarios/b-twin-2; 1 was there already", 1);
    assert!(!project.log().contains("error"), "{}", project.log());
    project.c_program("a.c", SUM).run("judge a.c").exits(0).prints("1 passed");
    project.c_program("round/a.c", SUM).run_in("round", "judge a.c").exits(0).prints("1 passed");
}
