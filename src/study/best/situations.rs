//! Every situation of one player's decision, in flat arrays of interned values: there may be
//! millions.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::features::is_whole;
use crate::eval::OptionAdvice;
use crate::odds::{DecisionInfo, SituationName, SolvedSituation};
use crate::program::{FramePart, GoalKind, Type, Value};
use crate::source::{Sources, Span};

const MAX_QUOTED: usize = 24;

/// Those of one label and player, at however many places in the rules.
pub struct SituationTable {
    pub label: Arc<str>,
    pub player: String,
    pub player_spelling: String,
    /// The player's position in their enum.
    pub player_position: i64,
    /// The earliest of its places in the source.
    pub first_span: Span,
    /// 1 if the player wants the goal's value high, and -1 if low.
    pub direction: f64,
    pub sites: Vec<Arc<DecisionInfo>>,
    /// By site, what to call each of its values, with a name or without.
    pub titles: Vec<Vec<String>>,
    /// By site and value: whether it is always a pool of one number.
    is_lone_die: Vec<Vec<bool>>,
    rows: Vec<Row>,
    values: Vec<Value>,
    ids: FxHashMap<Value, u32>,
    cells: Vec<u32>,
    advice: Vec<OptionAdvice>,
    payoffs: Vec<f64>,
}

/// `cells`, `advice` and `payoffs` are where its entries start.
struct Row {
    site: u32,
    options: u32,
    cells: u32,
    advice: u32,
    payoffs: u32,
    is_picked: bool,
    visits: f64,
}

#[derive(Clone, Copy)]
pub struct Situation<'t> {
    table: &'t SituationTable,
    index: usize,
}

/// A value that every site has.
pub struct SharedName {
    /// As a formula would write it: `unit.hits`, or `game.blues` for a caller's.
    pub text: String,
    pub ty: Type,
    pub is_own: bool,
    pub is_lone_die: bool,
    /// The value that stands for itself and all greater ones, if any does.
    pub saturates_at: Option<i64>,
    /// By site.
    positions: Vec<usize>,
}

/// Adds a situation to the table of its label and player.
pub fn record(tables: &mut Vec<SituationTable>, solved: SolvedSituation, sources: &Sources) {
    let site = solved.decision;
    let is_its =
        |x: &SituationTable| x.player_position == solved.player.as_int() && x.label == site.label;
    let position = tables.iter().position(is_its).unwrap_or_else(|| {
        tables.push(SituationTable::new(&solved));
        tables.len() - 1
    });
    tables[position].push(solved, sources);
}

pub fn is_named(name: &SituationName) -> bool {
    name.unnamed.is_none() && !name.path.is_empty()
}

fn is_own(name: &SituationName) -> bool {
    is_named(name) && name.caller.is_none()
}

/// A name as a formula would write it. A value that has none is called after its source.
fn title(name: &SituationName, sources: &Sources) -> String {
    let root = name.unnamed.map(|(part, span)| {
        let line = sources.file(span.file).position(span.start).line;
        let text = sources.text(span);
        match part {
            FramePart::Position(_) => format!("round (line {line})"),
            FramePart::Items(_) => format!("items (line {line})"),
            _ if text.len() > MAX_QUOTED || text.contains('\n') => format!("value (line {line})"),
            FramePart::Input(_) => format!("({text} at first)"),
            _ => format!("({text})"),
        }
    });
    let path = root.iter().chain(&name.caller).chain(&name.path).map(String::as_str);
    path.collect::<Vec<_>>().join(".")
}

impl SituationTable {
    /// Whether the decision is anywhere made in `secretly`.
    pub fn is_secret(&self) -> bool {
        self.sites.iter().any(|site| site.is_secret)
    }

    fn new(SolvedSituation { decision, player, advice, .. }: &SolvedSituation) -> Self {
        let wants_high = advice.has_goal != (advice.kind == GoalKind::Least);
        Self {
            label: decision.label.clone(),
            player: decision.player_type.show_key(player),
            player_spelling: decision.player_type.show(player),
            player_position: player.as_int(),
            first_span: decision.span,
            direction: if wants_high { 1.0 } else { -1.0 },
            sites: Vec::new(),
            titles: Vec::new(),
            is_lone_die: Vec::new(),
            rows: Vec::new(),
            values: Vec::new(),
            ids: FxHashMap::default(),
            cells: Vec::new(),
            advice: Vec::new(),
            payoffs: Vec::new(),
        }
    }

    fn push(&mut self, solved: SolvedSituation, sources: &Sources) {
        let known = self.sites.iter().position(|site| Arc::ptr_eq(site, solved.decision));
        let site = known.unwrap_or_else(|| {
            self.first_span = self.first_span.min(solved.decision.span);
            self.sites.push(solved.decision.clone());
            self.titles.push(solved.decision.names.iter().map(|x| title(x, sources)).collect());
            let is_dice = |x: &SituationName| matches!(&x.ty, Type::Pool(face) if is_whole(face));
            self.is_lone_die.push(solved.decision.names.iter().map(is_dice).collect());
            self.sites.len() - 1
        });
        let row = Row {
            site: site as u32,
            options: self.intern(solved.options),
            cells: self.cells.len() as u32,
            advice: self.advice.len() as u32,
            payoffs: self.payoffs.len() as u32,
            is_picked: solved.is_picked,
            visits: solved.visits,
        };
        self.rows.push(row);
        for (position, value) in solved.values.into_iter().enumerate() {
            self.is_lone_die[site][position] &= value.items().len() == 1;
            let id = self.intern(value);
            self.cells.push(id);
        }
        self.advice.extend(solved.advice.options);
        self.payoffs.extend(solved.payoffs);
    }

    fn intern(&mut self, value: Value) -> u32 {
        *self.ids.entry(value).or_insert_with_key(|value| {
            self.values.push(value.clone());
            self.values.len() as u32 - 1
        })
    }

    pub fn count(&self) -> usize {
        self.rows.len()
    }

    pub fn get(&self, index: usize) -> Situation<'_> {
        Situation { table: self, index }
    }

    pub fn iter(&self) -> impl Iterator<Item = Situation<'_>> + Clone {
        (0..self.rows.len()).map(|index| self.get(index))
    }

    pub fn shared_names(&self) -> Vec<SharedName> {
        let share = |(name, text): (&SituationName, &String)| {
            let positions = self.titles.iter().map(|titles| titles.iter().position(|x| x == text));
            let positions: Vec<_> = positions.collect::<Option<_>>()?;
            let each = || self.sites.iter().zip(&positions).map(|(site, at)| &site.names[*at]);
            let saturates_at = each().filter_map(|x| x.saturates_at).min();
            let (ty, is_own) = (name.ty.clone(), each().all(is_own));
            let is_lone_die = self.is_lone_die.iter().zip(&positions).all(|(site, at)| site[*at]);
            let agrees = each().all(|x| is_same_kind(&x.ty, &ty));
            agrees.then_some(SharedName {
                text: text.clone(),
                ty,
                is_own,
                is_lone_die,
                saturates_at,
                positions,
            })
        };
        self.sites[0].names.iter().zip(&self.titles[0]).filter_map(share).collect()
    }

    /// The titles of values that the deciding rule cannot see, though best play turns on them. They
    /// are those that differ between two situations which look alike, and need different options.
    pub fn unseen_influences(&self) -> Vec<String> {
        let (mut firsts, mut found) = (FxHashMap::default(), BTreeSet::new());
        for situation in self.iter() {
            let (row, names) = (situation.row(), &situation.site().names);
            let cells = self.cells[row.cells as usize..].iter().zip(names);
            let own = cells.filter(|(_, name)| is_own(name)).map(|(cell, _)| *cell);
            let key: SmallVec<[u32; 8]> = [row.site, row.options].into_iter().chain(own).collect();
            let first = *firsts.entry(key).or_insert(situation);
            let mut pairs = first.advice().iter().zip(situation.advice());
            if pairs.any(|(x, y)| (x.play > 0.0 && !y.is_best) || (y.play > 0.0 && !x.is_best)) {
                let differ = (0..names.len()).filter(|at| first.value(*at) != situation.value(*at));
                found.extend(differ.map(|at| &self.titles[situation.site_index()][at]));
            }
        }
        found.into_iter().cloned().collect()
    }

    /// The type of the options, unless the sites disagree.
    pub fn option_type(&self) -> Option<&Type> {
        let ty = &self.sites[0].option_type;
        self.sites.iter().all(|site| is_same_kind(&site.option_type, ty)).then_some(ty)
    }
}

/// Whether two types differ at most in their bounds.
pub fn is_same_kind(x: &Type, y: &Type) -> bool {
    match (x, y) {
        (Type::Int(_) | Type::D66, Type::Int(_) | Type::D66) => true,
        (Type::List(x), Type::List(y)) | (Type::Pool(x), Type::Pool(y)) => is_same_kind(x, y),
        _ => x == y,
    }
}

impl<'t> Situation<'t> {
    fn row(self) -> &'t Row {
        &self.table.rows[self.index]
    }

    pub fn index(self) -> usize {
        self.index
    }

    pub fn site_index(self) -> usize {
        self.row().site as usize
    }

    pub fn site(self) -> &'t DecisionInfo {
        &self.table.sites[self.site_index()]
    }

    pub fn titles(self) -> &'t [String] {
        &self.table.titles[self.site_index()]
    }

    /// How often best play meets it, on average.
    pub fn visits(self) -> f64 {
        self.row().visits
    }

    pub fn is_picked(self) -> bool {
        self.row().is_picked
    }

    /// The value of one of its site's names.
    pub fn value(self, position: usize) -> &'t Value {
        &self.table.values[self.table.cells[self.row().cells as usize + position] as usize]
    }

    /// As a person would give it, with a lone die as its face.
    pub fn shown(self, position: usize) -> (&'t Value, &'t Type) {
        let (value, ty) = (self.value(position), &self.site().names[position].ty);
        match self.table.is_lone_die[self.site_index()][position] {
            true => (&value.items()[0], ty.item()),
            false => (value, ty),
        }
    }

    pub fn read(self, name: &SharedName) -> &'t Value {
        self.value(name.positions[self.site_index()])
    }

    /// The same for situations with the same options.
    pub fn options_id(self) -> u32 {
        self.row().options
    }

    pub fn options(self) -> &'t [Value] {
        self.table.values[self.row().options as usize].items()
    }

    /// One for each option.
    pub fn advice(self) -> &'t [OptionAdvice] {
        &self.table.advice[self.row().advice as usize..][..self.options().len()]
    }

    pub fn has_choice(self) -> bool {
        self.options().len() > 1
    }

    /// What the player loses by taking the options at these positions with these probabilities, if
    /// best play follows. A secret choice is held to the other player's best reply.
    pub fn regret(self, mixture: &[(usize, f64)]) -> f64 {
        let (advice, direction) = (self.advice(), self.table.direction);
        let value: f64 = advice.iter().filter_map(|x| Some(x.play * x.worth?)).sum();
        let end = self.table.rows.get(self.index + 1).map(|next| next.payoffs as usize);
        let payoffs = &self.table.payoffs[self.row().payoffs as usize..];
        let replies =
            end.map_or(payoffs.len(), |end| end - self.row().payoffs as usize) / advice.len();
        let alone = |option: &OptionAdvice| match option.worth {
            _ if option.is_best => 0.0,
            Some(worth) => direction * (value - worth),
            None => f64::INFINITY,
        };
        let against = |reply: usize| {
            let worths = mixture.iter().map(|(at, share)| share * payoffs[at * replies + reply]);
            direction * (value - worths.sum::<f64>())
        };
        match replies {
            0 => mixture.iter().map(|(at, share)| share * alone(&advice[*at])).sum(),
            _ => (0..replies).map(against).fold(0.0, f64::max),
        }
    }
}
