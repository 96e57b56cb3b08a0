//! `import --listen`, on a port of the loopback address that the system picks for it.

use std::io::Write;
use std::net::TcpStream;

use crate::support::Project;

crate::trials![only_the_extensions_requests_are_imported_and_only_under_the_target,];

fn only_the_extensions_requests_are_imported_and_only_under_the_target() {
    let project = Project::new();
    let _listening = project.start("import --listen --port 0");
    project.wait_for_log("Ctrl-C stops", 1);
    let address = project
        .log()
        .split([' ', ';'])
        .find(|word| word.starts_with("127.0.0.1:"))
        .unwrap()
        .to_owned();
    let body = r#"{"name": "../../A. Sum", "timeLimit": 1000, "tests": [{"input": "1 2\n", "output": "3\n"}]}"#;
    let request = format!(
        "POST / HTTP/1.1\r\nHost: localhost:1\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    );
    let status = |request: &str| {
        let mut stream = TcpStream::connect(&address).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        let mut start = [0; 12];
        std::io::Read::read_exact(&mut stream, &mut start).unwrap();
        String::from_utf8_lossy(&start[9..]).into_owned()
    };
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
