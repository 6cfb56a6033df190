//! Trial runs, from which the page chooses a first heat map and which items of a list to offer.

use serde::Deserialize;
use serde_json::json;

use super::context::RequestContext;
use super::reply::HandlerReply;
use crate::api::Query;

const MAX_QUESTIONS: usize = 64;

#[derive(Deserialize)]
struct Probes {
    questions: Vec<Question>,
    /// Each is a yes or no, or a number.
    figures: Vec<String>,
}

#[derive(Deserialize)]
struct Question {
    rule: String,
    settings: Vec<(String, String)>,
}

pub fn probe(context: &RequestContext) -> HandlerReply {
    let Probes { questions, figures } = context.body()?;
    let queries = questions.iter().take(MAX_QUESTIONS).map(|Question { rule, settings }| {
        let (of, given) = (figures.clone(), context.query().given);
        let query = Query { of, given, ..Query::new(rule).module(context.subject()) };
        settings.iter().fold(query, |query, (name, value)| query.set(name, value))
    });
    let found = context.api().probe(queries);
    Ok(json!(found.map_err(|error| context.to_error(error))?))
}
