//! Starts a `wgr serve` for one test, and provides a minimal HTTP client for it.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};

use serde_json::Value;

use crate::support::{RunningProcess, TestDir};

pub struct Server {
    pub port: u16,
    _process: RunningProcess,
}

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    /// In lower case.
    pub head: String,
    pub body: String,
}

impl Server {
    pub fn start(folder: &TestDir, path: &str) -> Self {
        let mut process = RunningProcess::spawn(folder.command(&["serve", path, "--port", "0"]));
        let line = process.wait_for("http://127.0.0.1:");
        let port = line.trim_end_matches('/').rsplit(':').next().unwrap().parse().unwrap();
        Self { port, _process: process }
    }

    pub fn host(&self) -> String {
        format!("Host: 127.0.0.1:{}", self.port)
    }

    /// Sends a request, and leaves its response to be read.
    pub fn open(&self, start: &str, headers: &[&str], body: &str) -> TcpStream {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).unwrap();
        let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
        let ending = format!("Content-Length: {}\r\nConnection: close\r\n\r\n", body.len());
        // The server may refuse a request before it has all been sent.
        _ = stream.write_all(format!("{start} HTTP/1.1\r\n{headers}{ending}{body}").as_bytes());
        stream
    }

    pub fn send(&self, start: &str, headers: &[&str], body: &str) -> Response {
        Response::read(self.open(start, headers, body))
    }

    pub fn get(&self, path: &str) -> Response {
        self.send(&format!("GET {path}"), &[&self.host()], "")
    }

    /// Asks as the page does, and leaves the response to be read.
    pub fn post(&self, route: &str, body: &Value) -> TcpStream {
        let headers = [&self.host(), "Content-Type: application/json"];
        self.open(&format!("POST /internal/{route}"), &headers, &body.to_string())
    }

    /// An object with either an `answer` or `mistakes`.
    pub fn ask(&self, route: &str, body: Value) -> Value {
        Response::read(self.post(route, &body)).json()
    }

    #[track_caller]
    pub fn answer(&self, route: &str, body: Value) -> Value {
        let mut reply = self.ask(route, body);
        assert!(reply["mistakes"].is_null(), "{reply}");
        reply["answer"].take()
    }
}

impl Response {
    pub fn read(mut stream: TcpStream) -> Self {
        let mut bytes = Vec::new();
        // A rejection may end in a connection reset, after the response has arrived.
        _ = stream.read_to_end(&mut bytes);
        let text = String::from_utf8(bytes).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").expect("a response");
        let status = head.split(' ').nth(1).unwrap().parse().unwrap();
        Self { status, head: head.to_lowercase(), body: body.into() }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("{self:?}"))
    }
}
