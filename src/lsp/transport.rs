//! Reads framed JSON-RPC messages. lsp-server's own reader exits at the first malformed one.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use lsp_server::{ErrorCode, Message, RequestId};
use serde::Deserialize;
use serde_json::{Value, json};

pub struct Malformed {
    id: Value,
    code: ErrorCode,
    reason: String,
}

type Incoming = Result<Message, Malformed>;

/// The messages that wait their turn, among which a cancellation can be seen early.
pub struct Inbox {
    receiver: Receiver<Incoming>,
    waiting: VecDeque<Incoming>,
}

impl Inbox {
    pub fn new(receiver: Receiver<Incoming>) -> Self {
        Self { receiver, waiting: VecDeque::new() }
    }

    /// Blocks until there is a message. `None` at the end of the input.
    pub fn receive(&mut self) -> Option<Incoming> {
        self.waiting.pop_front().or_else(|| self.receiver.recv().ok())
    }

    pub fn is_empty(&mut self) -> bool {
        self.waiting.extend(self.receiver.try_iter());
        self.waiting.is_empty()
    }

    pub fn is_cancelled(&mut self, request: &RequestId) -> bool {
        self.waiting.extend(self.receiver.try_iter());
        let id = json!(request);
        self.waiting.iter().flatten().any(|message| {
            matches!(message, Message::Notification(x)
                if x.method == "$/cancelRequest" && x.params["id"] == id)
        })
    }
}

/// Reads messages on a thread, until the input ends.
pub fn spawn_reader(input: impl Read + Send + 'static) -> Receiver<Incoming> {
    let (sender, inbox) = mpsc::channel();
    thread::spawn(move || {
        let mut input = BufReader::new(input);
        std::iter::from_fn(|| next_body(&mut input)).try_for_each(|body| sender.send(parse(&body)))
    });
    inbox
}

/// Skips whatever precedes `Content-Length`, to resynchronise after a wrong length.
fn next_body(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length = None;
    let length = loop {
        let mut line = Vec::new();
        input.read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        match (line.rsplit_once("content-length:"), length) {
            (Some((_, number)), _) => length = number.trim().parse().ok(),
            (None, Some(length)) if line.trim().is_empty() => break length,
            _ => {}
        }
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok()?;
    Some(body)
}

fn parse(body: &[u8]) -> Result<Message, Malformed> {
    let value: Value = serde_json::from_slice(body).map_err(|error| Malformed {
        id: Value::Null,
        code: ErrorCode::ParseError,
        reason: error.to_string(),
    })?;
    match Message::deserialize(&value) {
        // A request with an invalid `id` deserialises as a notification.
        Ok(Message::Notification(_)) if !value["id"].is_null() => {}
        Ok(message) => return Ok(message),
        Err(_) => {}
    }
    let reason = "this is not a request, a response or a notification".into();
    Err(Malformed { id: value["id"].clone(), code: ErrorCode::InvalidRequest, reason })
}

impl Malformed {
    /// lsp-server has no response without an `id`, so this one is written by hand.
    pub fn write_error(self, output: &mut dyn Write) -> io::Result<()> {
        let error = json!({ "code": self.code as i32, "message": self.reason });
        let body = json!({ "jsonrpc": "2.0", "id": self.id, "error": error }).to_string();
        write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
        output.flush()
    }
}
