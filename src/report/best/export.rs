//! A study of best play as JSON and CSV.

use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};

use super::situations::named_values;
use crate::eval::OptionAdvice;
use crate::program::Value;
use crate::report::json::{Array, TypedValue};
use crate::report::spreadsheet::{CsvWriter, number};
use crate::study::best::{Assessment, DecisionStudy, GameStudy, Situation, Variant, is_named};

#[derive(Serialize)]
struct StudyRecord<D> {
    value: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    value_fraction: Option<String>,
    decisions: D,
}

#[derive(Serialize)]
struct DecisionRecord<'a, S> {
    label: &'a str,
    player: &'a str,
    if_random: Option<f64>,
    if_usual: Option<f64>,
    never_best: Vec<TypedValue<'a>>,
    rule_of_thumb: Option<RuleRecord<'a>>,
    situations: S,
}

#[derive(Serialize)]
struct RuleRecord<'a> {
    text: &'a str,
    value: Option<f64>,
}

#[derive(Serialize)]
struct SituationRecord<'a> {
    names: Names<'a>,
    options: Vec<OptionRecord<'a>>,
}

#[derive(Serialize)]
struct OptionRecord<'a> {
    option: TypedValue<'a>,
    value: Option<f64>,
    play: f64,
}

/// Values by their paths, which serialise as nested objects.
struct Names<'a>(Vec<(Vec<&'a str>, TypedValue<'a>)>);

pub fn json(study: &GameStudy) -> impl Serialize {
    let value = &study.analysis.value;
    StudyRecord {
        value: value.p,
        value_fraction: value.fraction.as_ref().map(ToString::to_string),
        decisions: Array(|| study.decisions.iter().map(decision_record)),
    }
}

fn figure(variant: Option<&Variant>) -> Option<f64> {
    variant?.as_ref().ok().copied()
}

fn decision_record(decision: &DecisionStudy) -> impl Serialize {
    let assessment = decision.assessment.as_ref();
    DecisionRecord {
        label: &decision.table.label,
        player: &decision.table.player,
        if_random: figure(assessment.map(|x| &x.if_random)),
        if_usual: figure(assessment.and_then(|x| x.if_usual.as_ref())),
        never_best: decision.never_best().map(|x| TypedValue(&x.option, &x.ty)).collect(),
        rule_of_thumb: assessment
            .map(|x| RuleRecord { text: &x.rule.text, value: figure(Some(&x.if_rule)) }),
        situations: Array(|| decision.listed().map(situation_record)),
    }
}

fn situation_record<'a>(situation: Situation<'a>) -> SituationRecord<'a> {
    let site = situation.site();
    let named = site.names.iter().enumerate().filter(|(_, name)| is_named(name));
    let names = named.map(|(position, name)| {
        let path = name.caller.iter().chain(&name.path).map(String::as_str).collect();
        let (value, ty) = situation.shown(position);
        (path, TypedValue(value, ty))
    });
    let option = |(option, advice): (&'a Value, &OptionAdvice)| OptionRecord {
        option: TypedValue(option, &site.option_type),
        value: advice.worth,
        play: advice.play,
    };
    let options = situation.options().iter().zip(situation.advice()).map(option).collect();
    SituationRecord { names: Names(names.collect()), options }
}

impl Serialize for Names<'_> {
    /// Of two names that clash, the first is kept, which is the nearer to the decision.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (position, (path, value)) in self.0.iter().enumerate() {
            if self.0[..position].iter().any(|(earlier, _)| earlier[0] == path[0]) {
                continue;
            } else if path.len() == 1 {
                map.serialize_entry(path[0], value)?;
            } else {
                let inner =
                    self.0.iter().filter(|(other, _)| other[0] == path[0] && other.len() > 1);
                let inner = inner.map(|(path, x)| (path[1..].to_vec(), TypedValue(x.0, x.1)));
                map.serialize_entry(path[0], &Names(inner.collect()))?;
            }
        }
        map.end()
    }
}

/// A row for each decision, or if situations were picked, for each option in each of them.
pub fn csv(study: &GameStudy, is_filtered: bool) -> String {
    if is_filtered { situations_csv(study) } else { decisions_csv(study) }
}

fn decisions_csv(study: &GameStudy) -> String {
    let fraction = study.analysis.value.fraction.as_ref().map(ToString::to_string);
    let header =
        ["label", "player", "value"].into_iter().chain(fraction.as_ref().map(|_| "fraction"));
    let rest = ["if_random", "if_usual", "if_rule_of_thumb", "rule_of_thumb", "never_best"];
    let mut writer = CsvWriter::new(header.chain(rest));
    for decision @ DecisionStudy { table, assessment, .. } in &study.decisions {
        let Some(Assessment { if_random, if_usual, rule, if_rule }) = assessment else { continue };
        let start = [table.label.to_string(), table.player.clone(), number(study.analysis.value.p)];
        let figures = [Some(if_random), if_usual.as_ref(), Some(if_rule)]
            .map(|variant| figure(variant).map(number).unwrap_or_default());
        let never_best: Vec<_> = decision.never_best().map(|x| x.ty.show_key(&x.option)).collect();
        let fields = start.into_iter().chain(fraction.clone()).chain(figures);
        writer.write_row(fields.chain([rule.text.clone(), never_best.join("; ")]));
    }
    writer.finish()
}

fn situations_csv(study: &GameStudy) -> String {
    let mut names = Vec::<String>::new();
    let listing = study.decisions.iter().filter(|decision| !decision.listed.is_empty());
    for title in listing.flat_map(|decision| &decision.table.titles).flatten() {
        names.extend((!names.contains(title)).then(|| title.clone()));
    }
    let header = ["label", "player"].into_iter().chain(names.iter().map(String::as_str));
    let mut writer = CsvWriter::new(header.chain(["met", "option", "value", "play"]));
    for decision in &study.decisions {
        for situation in decision.listed() {
            let values: Vec<_> = named_values(situation).collect();
            let value =
                |name: &String| values.iter().find(|x| x.0 == *name).map_or("", |x| x.1.as_str());
            let keys = [&*decision.table.label, &decision.table.player].into_iter();
            for (option, advice) in situation.options().iter().zip(situation.advice()) {
                let rest = [
                    number(situation.visits()),
                    situation.site().option_type.show_key(option),
                    advice.worth.map(number).unwrap_or_default(),
                    number(advice.play),
                ];
                let fields = keys.clone().chain(names.iter().map(value));
                writer.write_row(fields.map(String::from).chain(rest));
            }
        }
    }
    writer.finish()
}
