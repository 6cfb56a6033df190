//! A study of best play in words and formatted figures, for a front end to lay out. It is unstable.

use serde_json::{Value, json};

use super::{Finding, GoalFormat, findings, remarks, rule_lines, ways};
use crate::check::Query;
use crate::report::Theme;
use crate::study::best::{Assessment, DecisionStudy, GameStudy, Variant};

pub fn summary(study: &GameStudy, query: &Query) -> Value {
    let format = GoalFormat::new(study);
    let assessed = study.decisions.iter().filter_map(|x| Some((x, x.assessment.as_ref()?)));
    let decisions = assessed.map(|(x, assessment)| decision(study, x, assessment, format));
    json!({
        "goal": study.goal,
        "isChance": format.is_chance(),
        "value": format.value(study.analysis.value.p),
        "decisions": Value::from_iter(decisions),
        "remarks": remarks(study, query, true),
    })
}

fn decision(
    study: &GameStudy,
    decision: &DecisionStudy,
    assessment: &Assessment,
    format: GoalFormat,
) -> Value {
    let way = |(label, variant): (&str, Option<&Variant>)| {
        let value = *variant?.as_ref().ok()?;
        let loss = study.loss(decision, value);
        let (value, cost) = (format.value(value), (loss != 0.0).then(|| format.amount(loss)));
        Some(json!({ "label": label, "value": value, "loss": loss, "cost": cost }))
    };
    let finding = |finding| match finding {
        Finding::Flaw(text) => json!({ "kind": "flaw", "text": text }),
        Finding::Remark(text) => json!({ "kind": "remark", "text": text }),
        Finding::Caveat(text) => json!({ "kind": "caveat", "text": text }),
        Finding::Rule(rule) => json!({
            "kind": "rule",
            "text": rule_lines(rule, Theme::PLAIN).join("\n"),
            "rows": rule.rows,
            "otherwise": rule.otherwise,
        }),
    };
    let findings = findings(study, decision, assessment, format).into_iter().map(finding);
    json!({
        "label": decision.table.label,
        "player": decision.table.player_spelling,
        "situations": decision.table.count(),
        "ways": Value::from_iter(ways(assessment).into_iter().filter_map(way)),
        "findings": Value::from_iter(findings),
    })
}
