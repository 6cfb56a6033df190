//! The intermediate representation (IR): a typed expression tree for each function.
//!
//! Invariants that the checker guarantees and every engine relies on:
//!
//! - Operands are well typed. A pool used as a number is wrapped in [`Op::Sum`]; an `Int` is used
//!   as a `Number` without conversion.
//! - A local is definitely assigned before use, and its type covers every value assigned to it.
//! - Bounds on parameter, result and field types hold, because an [`Op::CheckBounds`] guards each
//!   value that flows into them. Bounds on other expressions are not guaranteed.
//! - Operands are evaluated from left to right, in the order of the fields here.

use std::collections::BTreeSet;
use std::ops::Index;
use std::sync::Arc;

use super::{
    Decision, EnumType, Goal, HouseOverride, Narration, Op, Origin, Pattern, PatternOp, Policy,
    RecordNames, SourceTag, Type, Value,
};
use crate::source::{FileId, Sources, Span};

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub functions: Vec<Arc<Function>>,
    /// The files that extend another. An explanation marks what comes from them.
    pub house_rules: Vec<FileId>,
    /// The library's mechanisms. An explanation shows only their dice.
    pub mechanisms: Vec<FileId>,
    /// The definitions that are marked `helper`, by the spans of their names. An explanation shows
    /// only their dice and their results.
    pub helpers: BTreeSet<Span>,
    /// Whether any function has a narration.
    pub has_narration: bool,
    pub record_names: RecordNames,
    /// Whether pools must remember their dice, because some finished pool is re-rolled.
    pub tracks_dice: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FunctionId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LocalId(pub usize);

impl Program {
    /// The house-rule file that contains `span`, if any.
    pub fn house_rule_at(&self, span: Span, sources: &Sources) -> Option<FileId> {
        Some(sources.rule_file(span)).filter(|file| self.house_rules.contains(file))
    }

    /// The functions reachable from `roots` in the call graph, including the roots.
    pub fn reachable_from(&self, roots: &[FunctionId]) -> Vec<FunctionId> {
        let (mut worklist, mut visited) = (roots.to_vec(), BTreeSet::new());
        while let Some(function) = worklist.pop() {
            if visited.insert(function) {
                worklist.extend(self[function].callees());
            }
        }
        visited.into_iter().collect()
    }

    /// By function: whether a call to it can reach a decision of a game between `players`.
    pub fn deciding_functions(&self, players: &Type) -> Vec<bool> {
        self.functions_reaching(&|id, decision| {
            // Only a game keeps the names of a decision's callers for a formula to read.
            let mut reads = decision.probes().flat_map(|probe| &probe.arguments);
            decision.player.ty == *players || reads.any(|(function, _)| *function != id)
        })
    }

    /// By function: whether a call to it can reach a decision that passes `test`, within its game.
    pub fn functions_reaching(&self, test: &dyn Fn(FunctionId, &Decision) -> bool) -> Vec<bool> {
        let (mut callers, mut worklist) = (vec![Vec::new(); self.functions.len()], Vec::new());
        for (id, function) in self.functions.iter().enumerate().filter(|x| x.1.joins_game()) {
            function.body.walk(&mut |expr| match &expr.kind {
                ExprKind::Call(callee, _) => callers[callee.0].push(id),
                ExprKind::Decide(all) if all.iter().any(|x| test(FunctionId(id), x)) => {
                    worklist.push(id)
                }
                _ => {}
            });
        }
        let mut deciding = vec![false; self.functions.len()];
        while let Some(id) = worklist.pop() {
            deciding[id] = true;
            worklist.append(&mut callers[id]);
        }
        deciding
    }

    /// Whether any function reachable from `roots` rolls, draws or decides other than by habit.
    /// Play may be a mixture.
    pub fn rolls_dice(&self, roots: &[FunctionId]) -> bool {
        self.reachable_from(roots).into_iter().any(|id| {
            self[id].goal.is_some()
                || self[id].body.contains(|expr| expr.throws() || expr.open_decision().is_some())
        })
    }

    /// The enums in the types of its functions' locals and results.
    pub fn enums(&self) -> Vec<Arc<EnumType>> {
        let types = self.functions.iter().flat_map(|function| {
            function.locals.iter().map(|local| &local.ty).chain([&function.result_type])
        });
        let (mut worklist, mut records) = (types.collect::<Vec<_>>(), BTreeSet::new());
        let mut enums = std::collections::BTreeMap::new();
        while let Some(ty) = worklist.pop() {
            match ty {
                Type::Enum(declared) => _ = enums.entry(declared.id).or_insert(declared),
                Type::List(item) | Type::Pool(item) => worklist.push(item),
                Type::Record(record) if records.insert(Arc::as_ptr(record)) => {
                    worklist.extend(record.fields.iter().map(|field| &field.ty));
                }
                _ => {}
            }
        }
        enums.into_values().cloned().collect()
    }

    pub fn reaches_game(&self, root: FunctionId) -> bool {
        self.reachable_from(&[root]).into_iter().any(|id| self[id].goal.is_some())
    }
}

impl Index<FunctionId> for Program {
    type Output = Function;

    fn index(&self, id: FunctionId) -> &Function {
        &self.functions[id.0]
    }
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub kind: FunctionKind,
    /// The parameters are the first locals.
    pub parameter_count: usize,
    pub locals: Vec<Local>,
    pub result_type: Type,
    pub body: Expr,
    pub span: Span,
    /// Sorted by `read_at`.
    pub house_overrides: Vec<HouseOverride>,
    pub goal: Option<Goal>,
}

impl Function {
    /// A nameless function with no locals, whose result has the type of `body`.
    pub fn synthetic(body: Expr) -> Self {
        Self {
            name: String::new(),
            kind: FunctionKind::Synthetic,
            parameter_count: 0,
            locals: Vec::new(),
            result_type: body.ty.clone(),
            span: body.span,
            body,
            house_overrides: Vec::new(),
            goal: None,
        }
    }

    /// Whether its decisions belong to its caller's game. Those under a default or a cell do not.
    pub fn joins_game(&self) -> bool {
        self.goal.is_none() && !matches!(self.kind, FunctionKind::Synthetic | FunctionKind::Column)
    }

    /// The functions that it calls directly, or that its goal and its decisions name.
    pub fn callees(&self) -> Vec<FunctionId> {
        let mut callees = Vec::from_iter(self.goal.as_ref().map(|goal| goal.objective));
        self.body.walk(&mut |expr| match &expr.kind {
            ExprKind::Call(callee, _) => callees.push(*callee),
            ExprKind::Decide(all) => {
                callees.extend(all.iter().flat_map(Decision::probes).map(|x| x.function))
            }
            _ => {}
        });
        callees
    }
}

/// The source construct of a function. It affects explanations, never results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Rule,
    Modifiers,
    Ladder,
    Table,
    /// Rolls one of the distinct cells of an enum's or a ladder's column.
    Column,
    Script,
    Test,
    /// Generated by the checker: a question's entry point, or a parameter's default.
    Synthetic,
}

#[derive(Clone, Debug)]
pub struct Local {
    /// `None` for a temporary that the checker made.
    pub name: Option<String>,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    /// The source text, which explanations quote.
    pub span: Span,
    pub origin: Origin,
    pub narration: Option<Arc<Narration>>,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Constant(Value),
    Local(LocalId),
    Op(Op, Vec<Expr>),
    /// Tests a value, or the items of a pool or list, against a pattern.
    PatternOp(PatternOp, Box<Expr>, Pattern<Expr>),
    /// Each argument with its parameter's position. Every parameter is given once.
    Call(FunctionId, Vec<(usize, Expr)>),

    /// Evaluates to a pool.
    Roll(Box<RollExpr>),
    /// Evaluates to a pool with some of its dice changed or thrown again.
    Alter(Box<Alteration>),
    /// A pool of `count` independent evaluations of `item`, which assigns no local that is read
    /// outside it and contains no `Return`.
    Of {
        count: Box<Expr>,
        item: Box<Expr>,
    },
    /// One item of a list; with a count, a list of that many in the order drawn.
    Draw {
        deck: Box<Expr>,
        count: Option<Box<Expr>>,
    },
    /// One decision, which evaluates to its choice; or two made in secret, to a record of both.
    /// Every player and list of options is evaluated before any habit.
    Decide(Vec<Decision>),

    /// Evaluates to its last expression, or to nothing if it is empty.
    Block(Vec<Expr>),
    /// Assigns to a local or a part of one. The path's indexes are evaluated before the value.
    Assign {
        local: LocalId,
        path: Vec<PathStep>,
        value: Box<Expr>,
    },
    /// The body of the first condition that holds. If the type is `Nothing`, its value is dropped.
    If {
        branches: Vec<(Expr, Expr)>,
        otherwise: Box<Expr>,
    },
    For {
        local: LocalId,
        iterable: Box<Iterable>,
        body: Box<Expr>,
    },
    While {
        condition: Box<Expr>,
        body: Box<Expr>,
    },
    Repeat {
        body: Box<Expr>,
        until: Box<Expr>,
    },
    /// The list of what its body yields.
    Collect(Box<Expr>),
    /// Adds an item to the nearest enclosing `Collect`.
    Yield(Box<Expr>),
    Return(Box<Expr>),
    /// Raises a fault, with a diagnostic code and the parts of its message.
    Fail(&'static str, Vec<MessagePart>),
    /// Rejects this outcome, which conditions the distribution as `given` does.
    Discard,
    /// Occurs only in a test, whose hook decides how the operands are evaluated.
    TestOp(TestOp, Vec<Expr>),

    /// Evaluates to the inner expression, and records its source construct for the explainer.
    Tagged(SourceTag, Box<Expr>),
}

/// An operation available only in tests: loading dice, or an assertion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestOp {
    /// Loads a face, or a list of one roll's faces.
    LoadFaces,
    /// Loads its operands as one roll's faces.
    LoadRoll,
    Assert,
    /// A number, and the literal that it should round to.
    AssertApprox(DecimalFormat),
    /// An expression that is expected to fault.
    AssertFails,
    /// This and the next two take a question, which has no `TestOp` and assigns no outer local.
    Snapshot,
    Chance,
    Mean,
}

/// The precision of a decimal literal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DecimalFormat {
    pub decimals: usize,
    pub is_percentage: bool,
}

impl DecimalFormat {
    /// The format of an unsigned literal, if it is a decimal or a percentage.
    pub fn parse(literal: &str) -> Option<Self> {
        let digits = literal.strip_suffix('%').unwrap_or(literal);
        let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
        let is_decimal = digits.chars().all(|digit| digit.is_ascii_digit() || digit == '.');
        is_decimal.then_some(Self { decimals, is_percentage: digits != literal })
    }
}

#[derive(Clone, Debug)]
pub enum PathStep {
    Field(usize),
    Index(Expr),
}

/// What a `for` iterates over. It is evaluated once, before the first iteration.
#[derive(Clone, Debug)]
pub enum Iterable {
    Range(Expr, Expr),
    List(Expr),
}

#[derive(Clone, Debug)]
pub enum MessagePart {
    Text(String),
    Value(Expr),
}

/// A roll of identical dice. All its operands are evaluated before the first throw.
#[derive(Clone, Debug)]
pub struct RollExpr {
    pub count: Expr,
    pub faces: RollFaces,
    pub reroll: Option<RethrowClause>,
    pub explosion: Option<(Explosion, RethrowClause)>,
}

#[derive(Clone, Debug)]
pub enum RollFaces {
    /// From 1 up to this.
    Sides(Expr),
    /// At least one face: integers, words or booleans.
    Listed(Vec<Expr>),
    /// The items of a list.
    Items(Expr),
}

/// Picks the lowest matching dice of a finished pool, and among equals the first thrown.
#[derive(Clone, Debug)]
pub struct Alteration {
    pub pool: Expr,
    pub pattern: Pattern<Expr>,
    /// Their new face. Without one they are thrown again.
    pub to: Option<Expr>,
    pub most: Option<Expr>,
}

/// Which dice are thrown again, and how often.
#[derive(Clone, Debug)]
pub struct RethrowClause {
    /// `None` means the highest face, as in `d6!`.
    pub pattern: Option<Pattern<Expr>>,
    /// The maximum number of rethrows for each original die; 1 for `.reroll`.
    pub limit: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Explosion {
    /// The new throw is added to the die that caused it.
    Add,
    /// The new throw joins the pool as a die of its own.
    Extra,
}

impl RollExpr {
    /// Whether each face of its pool is one throw of its die.
    pub fn has_single_throws(&self) -> bool {
        !matches!(self.explosion, Some((Explosion::Add, _)))
    }
}

impl Expr {
    pub fn new(kind: ExprKind, ty: Type, span: Span) -> Self {
        Self { kind, ty, span, origin: Origin::Plain, narration: None }
    }

    /// Whether this instruction itself throws dice or draws cards.
    pub fn throws(&self) -> bool {
        match &self.kind {
            ExprKind::Alter(alteration) => alteration.to.is_none(),
            kind => matches!(kind, ExprKind::Roll(_) | ExprKind::Draw { .. }),
        }
    }

    /// A decision of this instruction itself that no habit would settle outside a game.
    pub fn open_decision(&self) -> Option<&Decision> {
        let ExprKind::Decide(all) = &self.kind else { return None };
        let is_held = |policy: &Policy| matches!(policy, Policy::Random | Policy::Formula(_));
        all.iter().find(|x| x.habit.is_none() || x.policies.iter().any(is_held))
    }

    pub fn with_origin(self, origin: Origin) -> Self {
        Self { origin, ..self }
    }
}
