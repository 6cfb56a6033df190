//! The language server. The protocol's types stay inside this folder.
//!
//! The [`workspace`] holds the open documents. Every request checks them again, so no result is
//! stale. This file dispatches each message from the [`transport`] to its handler.

mod client;
mod completion;
mod diagnostics;
mod formatting;
mod hover;
mod line_index;
mod navigation;
mod transport;
mod uri;
mod watchers;
mod workspace;

use std::io::{self, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use gen_lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams,
    TextDocumentContentChangeEvent as Change,
};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, from_value, json};

use Lifecycle::*;
use client::Client;
use transport::Inbox;
use watchers::Watchers;
pub use workspace::LspHost;
use workspace::Workspace;

struct LanguageServer<'a> {
    workspace: Workspace,
    /// `None` until the client is ready for requests.
    watchers: Option<Watchers>,
    inbox: Inbox,
    output: &'a mut dyn Write,
    lifecycle: Lifecycle,
}

#[derive(Clone, Copy, PartialEq)]
enum Lifecycle {
    Starting,
    Serving,
    ShutDown,
}

type HandlerResult = Result<Value, (ErrorCode, String)>;

/// Serves one client until it exits, and returns whether it shut down as the protocol requires.
pub fn serve(
    input: impl Read + Send + 'static,
    output: &mut dyn Write,
    host: LspHost,
) -> io::Result<bool> {
    serve_inbox(Inbox::new(transport::spawn_reader(input)), output, host)
}

fn serve_inbox(inbox: Inbox, output: &mut dyn Write, host: LspHost) -> io::Result<bool> {
    let workspace = Workspace::new(host);
    let mut server =
        LanguageServer { workspace, watchers: None, inbox, output, lifecycle: Starting };
    loop {
        // Publish only when idle, so that rapid changes are checked together.
        if server.inbox.is_empty() {
            server.publish_diagnostics()?;
        }
        match server.inbox.receive() {
            Some(Ok(Message::Request(request))) => server.handle_request(request)?,
            Some(Ok(Message::Notification(exit))) if exit.method == "exit" => {
                return Ok(server.lifecycle == ShutDown);
            }
            Some(Ok(Message::Notification(message))) => server.handle_notification(message)?,
            Some(Ok(Message::Response(_))) => {}
            Some(Err(malformed)) => malformed.write_error(server.output)?,
            None => return Ok(server.lifecycle != Serving),
        }
    }
}

impl LanguageServer<'_> {
    fn handle_request(&mut self, Request { id, method, params }: Request) -> io::Result<()> {
        if !self.inbox.is_cancelled(&id) {
            self.publish_diagnostics()?;
        }
        // Asked again, since checking takes time.
        if method.starts_with("textDocument/") && self.inbox.is_cancelled(&id) {
            let code = ErrorCode::RequestCanceled as i32;
            return self.send(Response::new_err(id, code, "the request was cancelled".into()));
        }
        let outcome = catch_panic(|| self.dispatch_request(&method, params)).unwrap_or_else(|| {
            Err((ErrorCode::InternalError, format!("wgr has a fault in `{method}`")))
        });
        self.send(match outcome {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        })
    }

    fn dispatch_request(&mut self, method: &str, params: Value) -> HandlerResult {
        match (self.lifecycle, method) {
            (Starting, "initialize") => {
                self.lifecycle = Serving;
                self.workspace.set_client(Client::new(params));
                Ok(initialize_result())
            }
            (Starting, _) => {
                Err((ErrorCode::ServerNotInitialized, "send `initialize` first".into()))
            }
            (ShutDown, _) | (_, "initialize") => {
                Err((ErrorCode::InvalidRequest, format!("it is too late for `{method}`")))
            }
            (_, "shutdown") => {
                self.lifecycle = ShutDown;
                Ok(Value::Null)
            }
            (_, "textDocument/codeAction") => self.call_handler(diagnostics::quick_fixes, params),
            (_, "textDocument/completion") => self.call_handler(completion::complete, params),
            (_, "textDocument/definition") => self.call_handler(navigation::definition, params),
            (_, "textDocument/documentSymbol") => self.call_handler(navigation::symbols, params),
            (_, "textDocument/formatting") => self.call_handler(formatting::format, params),
            (_, "textDocument/hover") => self.call_handler(hover::hover, params),
            _ => Err((ErrorCode::MethodNotFound, format!("wgr does not answer `{method}`"))),
        }
    }

    fn call_handler<P: DeserializeOwned, R: Serialize>(
        &self,
        handler: fn(&Workspace, P) -> R,
        params: Value,
    ) -> HandlerResult {
        let params =
            from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))?;
        Ok(json!(handler(&self.workspace, params)))
    }

    /// A notification has no response, so a malformed one is reported in the client's log.
    fn handle_notification(&mut self, message: Notification) -> io::Result<()> {
        let Notification { method, params } = message;
        let Err(error) = self.apply_notification(&method, params) else { return Ok(()) };
        let warning = json!({ "type": 2, "message": format!("cannot read `{method}`: {error}") });
        self.send(Notification::new("window/logMessage".into(), warning))
    }

    fn apply_notification(&mut self, method: &str, params: Value) -> serde_json::Result<()> {
        match method {
            _ if self.lifecycle != Serving => {}
            "initialized" => _ = self.watchers.get_or_insert_default(),
            "textDocument/didOpen" => {
                let DidOpenTextDocumentParams { text_document: opened } = from_value(params)?;
                self.workspace.set_text(opened.uri, opened.version, opened.text);
            }
            "textDocument/didChange" => {
                let mut changed: DidChangeTextDocumentParams = from_value(params)?;
                let uri = changed.text_document.text_document_identifier.uri;
                match changed.content_changes.pop() {
                    Some(Change::TextDocumentContentChangeWholeDocument(whole)) => {
                        self.workspace.set_text(uri, changed.text_document.version, whole.text);
                    }
                    // The text is now unknown, and an edit based on the old text would corrupt it.
                    Some(Change::TextDocumentContentChangePartial(_)) => {
                        self.workspace.close(uri);
                        return Err(serde::de::Error::custom("wgr asked for the whole text"));
                    }
                    None => {}
                }
            }
            "textDocument/didClose" => {
                let DidCloseTextDocumentParams { text_document } = from_value(params)?;
                self.workspace.close(text_document.uri);
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                self.workspace.invalidate_all()
            }
            _ => {}
        }
        Ok(())
    }

    fn publish_diagnostics(&mut self) -> io::Result<()> {
        for uri in self.workspace.take_dirty() {
            if let Some(found) = catch_panic(|| diagnostics::publish_params(&self.workspace, uri)) {
                self.send(Notification::new("textDocument/publishDiagnostics".into(), found))?;
            }
        }
        let watchers = self.watchers.as_mut().filter(|_| self.lifecycle == Serving);
        let request = watchers.and_then(|watchers| watchers.register_new(&self.workspace));
        request.map_or(Ok(()), |request| self.send(request))
    }

    fn send(&mut self, message: impl Into<Message>) -> io::Result<()> {
        message.into().write(&mut self.output)
    }
}

/// A panic in one handler must not end the session. It is still printed on standard error.
fn catch_panic<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

fn initialize_result() -> Value {
    const SYNC_FULL: u8 = 1;
    json!({
        "serverInfo": { "name": "wgr", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "positionEncoding": "utf-16",
            "textDocumentSync": { "openClose": true, "change": SYNC_FULL, "save": true },
            "codeActionProvider": { "codeActionKinds": ["quickfix"] },
            "completionProvider": { "triggerCharacters": [".", "\""] },
            "definitionProvider": true,
            "documentFormattingProvider": true,
            "documentSymbolProvider": true,
            "hoverProvider": true,
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Loader;

    struct NoFiles;

    impl Loader for NoFiles {
        fn read(&self, _: &std::path::Path) -> io::Result<Vec<u8>> {
            Err(io::ErrorKind::NotFound.into())
        }
    }

    /// Over a pipe, the answer could beat the cancellation.
    #[test]
    fn a_request_that_is_cancelled_while_it_waits_is_not_worked_out() {
        let params = json!({ "textDocument": { "uri": "untitled:a" } });
        let ask =
            |id| json!({ "id": id, "method": "textDocument/documentSymbol", "params": params });
        let (sender, receiver) = std::sync::mpsc::channel();
        for message in [
            json!({ "id": 1, "method": "initialize", "params": {} }),
            ask(2),
            ask(3),
            json!({ "method": "$/cancelRequest", "params": { "id": 2 } }),
        ] {
            assert!(sender.send(Ok(from_value(message).unwrap())).is_ok());
        }
        drop(sender);
        let host = LspHost { disk: &NoFiles, folder: "/".into(), library_file: |_| None };
        let mut output = Vec::new();
        serve_inbox(Inbox::new(receiver), &mut output, host).unwrap();
        let mut output = &output[..];
        let replies = std::iter::from_fn(|| Message::read(&mut output).unwrap());
        let codes: Vec<_> = replies.map(|reply| json!(reply)["error"]["code"].as_i64()).collect();
        assert_eq!(codes, [None, Some(-32800), None]);
    }
}
