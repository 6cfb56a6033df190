//! The balance of a set of types, and the house rule that sets their fair costs.

use serde::Deserialize;
use serde_json::json;

use super::charts::chart_reply;
use super::command::pricing_options;
use super::context::RequestContext;
use super::reply::HandlerReply;
use crate::api::{BalanceRequest, Pricing};

#[derive(Deserialize)]
struct Body {
    pricing: Option<Pricing>,
}

/// The house rule's paths are those of a file in the top folder.
pub fn balance(context: &RequestContext) -> HandlerReply {
    let request =
        BalanceRequest { query: context.query(), pricing: context.body::<Body>()?.pricing };
    let balance = context.api().balance(&request).map_err(|error| context.to_error(error))?;
    let mut command = context.command_line("balance", &[context.subject()], &request.query);
    command.extend(request.pricing.iter().flat_map(pricing_options));
    let mut reply = chart_reply(context, &balance, None, command)?;
    reply["summary"] = balance.summary();
    if request.pricing.is_some() {
        reply["houseRule"] = match balance.house_rule(&context.subject().extends_operand()) {
            Ok(text) => json!({ "answer": text }),
            Err(error) => context.to_error(error).into_json(),
        };
    }
    Ok(reply)
}

pub fn columns(context: &RequestContext) -> HandlerReply {
    let columns = context.api().type_columns(&context.query());
    Ok(json!(columns.map_err(|error| context.to_error(error))?))
}
