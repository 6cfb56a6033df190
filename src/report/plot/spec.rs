//! A figure's title, subtitle, footnotes and width, derived from the query.

use std::path::Path;

use super::Wording;
use crate::check::{ModuleAssumptions, Query, SweepInput};
use crate::program::Type;
use crate::report::assumptions::assumptions_clause;
use crate::report::diff::side_by_side;
use crate::report::text::truncate_middle;
use crate::source::english::join_list;
use crate::study::balance::Balance;
use crate::study::diff::{Diff, SideBySide};
use crate::study::{Impact, ResultShape, Sweep, leaf_parts};

/// A longer script, or one of several statements, moves from the title to the subtitle.
const MAX_TOPIC_WIDTH: usize = 48;

pub struct FigureSpec {
    /// Like the subtitle, it takes no space if it is empty.
    pub title: String,
    pub subtitle: String,
    /// Footnotes, to follow those that the plot makes itself.
    pub notes: Vec<String>,
    /// In pixels. Layouts are made for 340 to 900; the height follows from what is drawn.
    pub width: u32,
    pub wording: Wording,
}

/// A query in words.
struct Description {
    /// The rule, a short script, or the module whose own script it is.
    topic: Option<String>,
    /// The topic after "odds" or "chance".
    clause: Option<String>,
    /// The rest of the question: `Impetus · Attacker: VBU = 6 · given Loser is not Neither`.
    context: String,
}

impl FigureSpec {
    pub const DEFAULT_WIDTH: u32 = 720;

    fn new(title: String, subtitle: String, wording: Wording, width: u32) -> Self {
        Self { title, subtitle, notes: Vec::new(), width, wording }
    }

    /// `Odds of Loser in Melee`
    pub fn for_odds(query: &Query, shape: &ResultShape, wording: Wording, width: u32) -> Self {
        let prefix = if shape.ty == Type::Bool { "Chance" } else { "Odds" };
        let about = Description::new(query, &[], &wording);
        let title = format!("{prefix} {}", about.subject(query, &wording));
        Self::new(title, about.context, wording, width)
    }

    /// `Chance that the result is Hit in Attack, by Press and Parry`
    pub fn for_sweep(query: &Query, sweep: &Sweep, wording: Wording, width: u32) -> Self {
        let prefix = match &leaf_parts(&sweep.shape.ty)[..] {
            [only] if only.ty == Type::Bool => "Chance",
            all if all.iter().all(|part| part.is_number()) => "Mean",
            _ => "Odds",
        };
        let wording = wording.with_places_in(query.text.as_deref());
        let names = join_list(sweep.inputs.iter().map(|input| wording.name(&input.name)), "and");
        let by = if names.is_empty() { names } else { format!(", by {names}") };
        let about = Description::new(query, &sweep.inputs, &wording);
        let title = format!("{prefix} {}{by}", about.subject(query, &wording));
        Self::new(title, about.context, wording, width)
    }

    /// `What uphill.wgr changes in impetus`
    pub fn for_diff(diff: &Diff, wording: Wording, width: u32) -> Self {
        let [baseline, variant] = match diff.modules.each_ref().map(|module| file_name(module)) {
            [baseline, variant] if baseline == variant => diff.modules.clone(),
            names => names,
        };
        let given = diff.query.given.iter().map(|x| format!("Given {}", wording.expression(x)));
        let context: Vec<_> = given.chain(describe_plays(&diff.query)).collect();
        let title = format!("What {variant} changes in {baseline}");
        Self::new(title, context.join(" · "), wording, width)
    }

    /// `What uphill.wgr and mud.wgr change in impetus`
    pub fn for_side_by_side(all: &SideBySide, wording: Wording, width: u32) -> Self {
        let titles = side_by_side::titles(all);
        let variants = join_list(&titles[1..=all.variant_count()], "and");
        Self {
            title: format!("What {variants} change in {}", titles[0]),
            ..Self::for_diff(&all.pairs[0], wording, width)
        }
    }

    /// `Which modifiers matter to the chance that Loser is Defender in Melee`
    pub fn for_impact(query: &Query, impact: &Impact, wording: Wording, width: u32) -> Self {
        let quantity = if impact.is_mean { "mean" } else { "chance" };
        let about = Description::new(query, &[], &wording);
        let subject = about.subject(query, &wording);
        let title = format!("Which modifiers matter to the {quantity} {subject}");
        Self::new(title, about.context, wording, width)
    }

    /// `Best play in Duel`
    pub fn for_best(query: &Query, wording: Wording, width: u32) -> Self {
        let about = Description::new(&Query { plays: Vec::new(), ..query.clone() }, &[], &wording);
        Self::new(format!("Best play{}", about.place()), about.context, wording, width)
    }

    /// `Listed and fair costs in Battle`
    pub fn for_balance(query: &Query, balance: &Balance, wording: Wording, width: u32) -> Self {
        let what =
            if balance.prices.is_some() { "Listed and fair costs" } else { "Who beats whom" };
        let about = Description::new(query, &balance.sides, &wording);
        let title = format!("{what}{}", about.place());
        let points = balance.prices.iter().map(|prices| format!("{} points a side", prices.points));
        let measure = query.of.iter().map(|of| wording.expression(&to_single_line(of)));
        let context = [about.context].into_iter().chain(measure.map(|of| format!("by {of}")));
        let context: Vec<_> = context.chain(points).filter(|x| !x.is_empty()).collect();
        Self::new(title, context.join(" · "), wording, width)
    }

    /// Adds a footnote on the assumed values that the result depends on, if any.
    pub fn with_assumptions(mut self, assumed: &[ModuleAssumptions]) -> Self {
        let label = |name: &str| self.wording.value(file_name(name).trim_end_matches(".wgr"));
        let note = assumptions_clause(assumed, &label);
        self.notes.extend(note.map(|start| start + "."));
        self
    }
}

impl Description {
    fn new(query: &Query, swept: &[SweepInput], wording: &Wording) -> Self {
        let swept: Vec<_> = swept.iter().map(|input| &*input.name).collect();
        let (rule, settings) = wording.question(query.text.as_deref(), &query.settings, &swept);
        let mut module = query.module.as_ref().map(|module| wording.module(module));
        let mut script = query.text.as_deref().map(to_single_line).filter(|_| rule.is_none());
        // A file that is only one short line of dice says more than its name does.
        if let (None, Some(file)) = (&query.text, &query.module)
            && let Some(line) = wording.text_of(file).map(to_single_line)
            && is_short(&line)
            && !line.contains('#')
        {
            (module, script) = (None, Some(line));
        }
        let (topic, clause) = match script.take_if(|text| is_short(text)) {
            Some(text) => (Some(wording.expression(&text)), Some(wording.clause(&text))),
            None => {
                let name = rule.or_else(|| module.take_if(|_| query.text.is_none()));
                (name.clone(), name.map(|name| format!("of {name}")))
            }
        };
        let given = query.given.iter().map(|x| format!("given {}", wording.expression(x)));
        let all = module.into_iter().chain(script).chain(settings).chain(given);
        let context = all.chain(describe_plays(query)).collect::<Vec<_>>().join(" · ");
        Self { topic, clause, context }
    }

    /// ` in Melee`
    fn place(&self) -> String {
        self.topic.as_ref().map(|topic| format!(" in {topic}")).unwrap_or_default()
    }

    /// `of Loser in Melee`, or `that Hits is at least 3 in Volley`.
    fn subject(&self, query: &Query, wording: &Wording) -> String {
        match (&query.of[..], &self.clause) {
            ([only], _) => wording.clause(only.trim()) + &self.place(),
            ([], Some(clause)) => clause.clone(),
            // With several `of` expressions, each chart names its own.
            _ => format!("of {}", self.topic.as_deref().unwrap_or("the result")),
        }
    }
}

/// Drops the directories, which mean nothing to the reader of a published plot.
fn file_name(module: &str) -> String {
    Path::new(module).file_name().map_or(module.into(), |name| name.to_string_lossy().into())
}

fn describe_plays(query: &Query) -> impl Iterator<Item = String> {
    query.plays.iter().map(|play| format!("playing {}", to_single_line(play)))
}

fn is_short(text: &str) -> bool {
    truncate_middle(text, MAX_TOPIC_WIDTH) == text && !text.contains(';')
}

fn to_single_line(script: &str) -> String {
    script.trim().lines().map(str::trim).collect::<Vec<_>>().join("; ")
}
