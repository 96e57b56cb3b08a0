//! Takes problems from the Competitive Companion browser extension, over HTTP on this machine only.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::time::{Duration, Instant};

use super::{Kind, Package, companion};

/// The extension sends each problem to all of these. The first that is free is used.
pub(crate) const PORTS: [u16; 7] = [10043, 10045, 10042, 6174, 4244, 1327, 27121];

const MOST_HEAD_BYTES: usize = 16 << 10;
const MOST_BODY_BYTES: usize = 8 << 20;
/// Requests are taken one at a time, so a slow one must not hold up the rest for long.
const PATIENCE: Duration = Duration::from_secs(3);

pub(crate) struct Listener(TcpListener);

/// An HTTP status, and the reason for it.
type Refused = (&'static str, String);

impl Listener {
    pub fn bind(ports: &[u16]) -> io::Result<Self> {
        let addresses = Vec::from_iter(ports.iter().map(|&it| (Ipv4Addr::LOCALHOST, it).into()));
        TcpListener::bind(&addresses[..]).map(Self)
    }

    pub fn port(&self) -> io::Result<u16> {
        Ok(self.0.local_addr()?.port())
    }

    /// Waits for the next request. The inner error is why it was refused.
    pub fn receive(&self) -> io::Result<Result<Package, String>> {
        let (mut stream, _) = self.0.accept()?;
        let package = read_body(&mut stream).and_then(|body| {
            let mut package = Package { kind: Kind::Samples, ..Package::default() };
            package.location.shown_as = "the request".to_owned();
            companion::parse(package, &body).map_err(|error| ("400 Bad Request", error.to_string()))
        });
        let status = package.as_ref().map_or_else(|(status, _)| *status, |_| "200 OK");
        let _ =
            write!(stream, "HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
        Ok(package.map_err(|(_, why)| why))
    }
}

fn read_body(stream: &mut TcpStream) -> Result<String, Refused> {
    let (deadline, mut bytes) = (Instant::now() + PATIENCE, Vec::new());
    let mut read_more = |bytes: &mut Vec<u8>| {
        let mut buffer = [0; 16 << 10];
        let time_left = deadline.saturating_duration_since(Instant::now());
        let read = stream.set_read_timeout(Some(time_left)).and_then(|()| stream.read(&mut buffer));
        let Ok(length @ 1..) = read else {
            return Err(("408 Request Timeout", "it did not arrive whole".to_owned()));
        };
        bytes.extend_from_slice(&buffer[..length]);
        Ok(())
    };
    let bad = |why: &str| ("400 Bad Request", why.to_owned());
    let body = loop {
        read_more(&mut bytes)?;
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut request = httparse::Request::new(&mut headers);
        match request.parse(&bytes) {
            Ok(httparse::Status::Complete(start)) => break start..start + body_length(&request)?,
            Ok(httparse::Status::Partial) if bytes.len() <= MOST_HEAD_BYTES => {}
            _ => return Err(bad("it is not an HTTP request of a usual size")),
        }
    };
    while bytes.len() < body.end {
        read_more(&mut bytes)?;
    }
    String::from_utf8(bytes[body].to_vec()).map_err(|_| bad("it is not UTF-8"))
}

/// Refuses whatever a web page could send. A page's request names the page as its origin, and can
/// have this content type only after a preflight, which is refused too. A page whose own name has
/// been pointed at this machine gives that name as the host.
fn body_length(request: &httparse::Request) -> Result<usize, Refused> {
    let header = |name: &str| {
        let found = request.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
        found.map(|header| String::from_utf8_lossy(header.value).trim().to_lowercase())
    };
    let extensions = ["chrome-extension://", "moz-extension://", "safari-web-extension://"];
    let is_extension = |origin: String| extensions.iter().any(|it| origin.starts_with(it));
    let is_local = |host: String| matches!(host.split(':').next(), Some("localhost" | "127.0.0.1"));
    let is_json =
        |kind: String| kind.split(';').next().is_some_and(|kind| kind.trim() == "application/json");
    let length = header("content-length").and_then(|length| length.parse().ok());
    let is_from_page =
        !header("origin").is_none_or(is_extension) || !header("host").is_some_and(is_local);
    let (status, why) = if is_from_page {
        ("403 Forbidden", "it comes from a web page")
    } else if request.method != Some("POST") || !header("content-type").is_some_and(is_json) {
        ("403 Forbidden", "it is not a POST of JSON")
    } else if let Some(length @ ..=MOST_BODY_BYTES) = length {
        return Ok(length);
    } else {
        ("413 Content Too Large", "it states no length, or one past the limit of 8 MiB")
    };
    Err((status, why.to_owned()))
}
