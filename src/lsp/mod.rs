//! The language server. The protocol's types stay inside this folder.
//!
//! The [`workspace`] holds the open documents. Every request checks them again, so no result is
//! stale. This file dispatches each message from the [`transport`] to its handler.

mod completion;
mod diagnostics;
mod formatting;
mod hover;
mod line_index;
mod navigation;
mod transport;
mod uri;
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
pub use workspace::LspHost;
use workspace::Workspace;

struct LanguageServer<'a> {
    workspace: Workspace,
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
    let mut server =
        LanguageServer { workspace: Workspace::new(host), output, lifecycle: Starting };
    let inbox = transport::spawn_reader(input);
    loop {
        // Publish only when idle, so that rapid changes are checked together.
        let pending = inbox.try_recv().ok();
        if pending.is_none() {
            server.publish_diagnostics()?;
        }
        match pending.or_else(|| inbox.recv().ok()) {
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
        self.publish_diagnostics()?;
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
                self.workspace.set_root(params["rootUri"].as_str());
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
        Ok(())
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
