//! The Rust API that programs may rely on. It is never run: the promise is that it compiles.
//!
//! Lines are only ever added, one for each new public item.

#![allow(dead_code, reason = "it is only compiled")]

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::io;
use std::num::NonZeroU64;
use std::ops::{ControlFlow, Deref};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use wgr::api::*;
use wgr::{Question, check};

fn any<T>() -> T {
    unreachable!()
}

fn yields<T>(_: impl Iterator<Item = T>) {}

macro_rules! functions {
    ($($owner:ty { $($name:ident($($input:ty),*) -> $output:ty;)* })*) => {
        $($(let _: $output = <$owner>::$name($(any::<$input>()),*);)*)*
    };
}

macro_rules! fields {
    ($($owner:ty { $($name:ident: $ty:ty,)* })*) => {
        $($(let _: &mut $ty = &mut any::<&mut $owner>().$name;)*)*
    };
}

macro_rules! traits {
    ($($owner:ty: $($bound:path),*;)*) => {
        $({
            fn implements<T: $($bound +)*>() {}
            implements::<$owner>();
        })*
    };
}

/// A program's own loader needs no other method.
struct OwnLoader;

impl Loader for OwnLoader {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        any()
    }
}

fn the_crates_own_names() {
    let _: Vec<wgr::Diagnostic> = check(any::<&str>(), any::<&str>());
    let _: (Diagnostic, Error, Odds) = any::<(wgr::Diagnostic, wgr::Error, wgr::Odds)>();
    let _: (Outcome, Roll, Value) = any::<(wgr::Outcome, wgr::Roll, wgr::Value)>();
}

fn functions_and_tuple_variants() {
    functions! {
        Answer<Odds> {
            warnings(&Answer<Odds>) -> &[Diagnostic];
            assumed(&Answer<Odds>) -> &[ModuleAssumptions];
            render(&Answer<Odds>, Format) -> String;
            plot(&Answer<Odds>, u32) -> String;
        }
        Balance {
            types(&Balance) -> &[Standing];
            edges(&Balance) -> &[Vec<f64>];
            circles(&Balance) -> Vec<[usize; 3]>;
            formula(&Balance) -> Option<&Formula>;
            house_rule(&Balance, &str) -> Result<String, Error>;
        }
        BalanceRequest {
            new(Query) -> BalanceRequest;
        }
        Best {
            value(&Best) -> f64;
            fraction(&Best) -> Option<String>;
            decisions(&Best) -> Vec<Decision>;
        }
        BestRequest {
            new(Query) -> BestRequest;
        }
        Cell {
            inputs(&Cell) -> Vec<(&str, Value)>;
            rank(&Cell) -> Option<usize>;
            odds(&Cell) -> Result<Odds, &str>;
        }
        CheckRequest {
            new(Vec<ModuleRef>) -> CheckRequest;
        }
        Checked {
            diagnostics(&Checked) -> &[Diagnostic];
        }
        Context {
            balance(&Context, &BalanceRequest) -> Result<Answer<Balance>, Error>;
            best(&Context, &BestRequest) -> Result<Answer<Best>, Error>;
            check(&Context, &CheckRequest) -> Result<Answer<Checked>, Error>;
            fmt(&Context, &FmtRequest) -> Result<Answer<Formatted>, Error>;
            diff(&Context, &DiffRequest) -> Result<Answer<Diff>, Error>;
            impact(&Context, &ImpactRequest) -> Result<Answer<Impact>, Error>;
            new(&dyn Loader) -> Context;
            on_progress(Context, &(dyn Fn(Progress) + Sync)) -> Context;
            cancel_when(Context, fn() -> bool) -> Context;
            list(&Context, &ListRequest) -> Result<Answer<Listing>, Error>;
            show(&Context, &ShowRequest) -> Result<Answer<Shown>, Error>;
            sheet(&Context, &SheetRequest) -> Result<Answer<Sheet>, Error>;
            odds(&Context, &OddsRequest) -> Result<Answer<Odds>, Error>;
            roll(&Context, &RollRequest) -> Result<Answer<Rolls>, Error>;
            side_by_side(&Context, &SideBySideRequest) -> Result<Answer<SideBySide>, Error>;
            sweep(&Context, &SweepRequest) -> Result<Answer<Sweep>, Error>;
            stream_sweep(&Context, &SweepRequest, fn(Cell) -> ControlFlow<()>) -> Result<Answer<()>, Error>;
            test(&Context, &TestRequest) -> Result<Answer<Tested>, Error>;
        }
        Diagnostic {
            is_error(&Diagnostic) -> bool;
            code(&Diagnostic) -> &str;
            message(&Diagnostic) -> &str;
            help(&Diagnostic) -> Option<&str>;
            place(&Diagnostic) -> Option<(&str, usize, usize)>;
        }
        Dice {
            Seed(u64) -> Dice;
            Replay(String) -> Dice;
        }
        DiffRequest {
            new(ModuleRef, ModuleRef) -> DiffRequest;
        }
        Error {
            diagnostics(&Error) -> &[Diagnostic];
            refusal(&Error) -> Option<Refusal>;
        }
        FmtRequest {
            new(PathBuf) -> FmtRequest;
        }
        Formatted {
            text(&Formatted) -> &str;
            is_changed(&Formatted) -> bool;
            changes(&Formatted) -> String;
        }
        Impact {
            figure(&Impact) -> f64;
            lines(&Impact) -> Vec<ModifierLine>;
        }
        ImpactRequest {
            new(Query) -> ImpactRequest;
        }
        ListRequest {
            new(Option<ModuleRef>) -> ListRequest;
        }
        Listing {
            names(&Listing) -> Vec<&str>;
        }
        MemoryLoader {
            new() -> MemoryLoader;
            file(MemoryLoader, PathBuf, Vec<u8>) -> MemoryLoader;
        }
        ModuleRef {
            Library(String) -> ModuleRef;
            File(PathBuf) -> ModuleRef;
            Combined(Vec<ModuleRef>) -> ModuleRef;
            library(&str) -> ModuleRef;
            file(PathBuf) -> ModuleRef;
            with(ModuleRef, ModuleRef) -> ModuleRef;
        }
        Odds {
            outcomes(&Odds) -> &[Outcome];
            chance(&Odds, &Value) -> f64;
            mean(&Odds) -> Option<f64>;
            sd(&Odds) -> Option<f64>;
            median(&Odds) -> Option<Value>;
            unresolved(&Odds) -> f64;
            trials(&Odds) -> Option<u64>;
        }
        OddsRequest {
            new(Query) -> OddsRequest;
        }
        Pricing {
            new(&str, f64, [&str; 2]) -> Pricing;
        }
        Query {
            new(&str) -> Query;
            module(Query, ModuleRef) -> Query;
            set(Query, &str, &str) -> Query;
            of(Query, &str) -> Query;
            given(Query, &str) -> Query;
            play(Query, &str, &str) -> Query;
        }
        Question {
            new(&str) -> Question;
            module(Question, &str) -> Question;
            file(Question, &str, &str) -> Question;
            set(Question, &str, &str) -> Question;
            of(Question, &str) -> Question;
            given(Question, &str) -> Question;
            play(Question, &str, &str) -> Question;
            odds(&Question) -> Result<Odds, Error>;
            fractions(&Question) -> Result<Odds, Error>;
            sample(&Question, NonZeroU64, u64) -> Result<Odds, Error>;
            roll(&Question, u64) -> Result<Roll, Error>;
            replay(&Question, &str) -> Result<Roll, Error>;
        }
        Roll {
            value(&Roll) -> &Value;
            dice(&Roll) -> &[String];
            choices(&Roll) -> &[String];
            story(&Roll) -> &[String];
        }
        RollRequest {
            new(Query, Dice) -> RollRequest;
        }
        Sheet {
            html(&Sheet) -> String;
            markdown(&Sheet) -> String;
        }
        SheetRequest {
            new(ModuleRef) -> SheetRequest;
        }
        ShowRequest {
            new(ModuleRef) -> ShowRequest;
        }
        SideBySide {
            conflict(&SideBySide) -> Option<&str>;
        }
        SideBySideRequest {
            new(ModuleRef, Vec<ModuleRef>) -> SideBySideRequest;
        }
        Sweep {
            marked(&Sweep) -> Vec<usize>;
        }
        SweepRequest {
            new(Query) -> SweepRequest;
        }
        TargetValue {
            Probability(f64) -> TargetValue;
            Number(f64) -> TargetValue;
        }
        TestRequest {
            new(ModuleRef) -> TestRequest;
        }
        Value {
            Int(i64) -> Value;
            Fraction(i64, i64) -> Value;
            Bool(bool) -> Value;
            Word(String) -> Value;
            Record(Vec<(String, Value)>) -> Value;
            List(Vec<Value>) -> Value;
        }
    }
}

fn functions_of_several_types() {
    let _ = MemoryLoader::new().file("", "").file(String::new(), &b""[..]);
    let _ = ModuleRef::file(any::<&str>());
    let (is_stopped, mut count) = (any::<bool>(), 0);
    let _ = any::<Context>().cancel_when(move || is_stopped).stream_sweep(any(), |_| {
        count += 1;
        ControlFlow::Continue(())
    });
}

fn iterators() {
    yields::<DiffRow>(any::<&Diff>().rows());
    yields::<Roll>(any::<&Rolls>().iter());
    yields::<SideBySideRow>(any::<&SideBySide>().rows());
    yields::<Cell>(any::<&Sweep>().cells());
    let _: usize = any::<&Sweep>().cells().len();
}

fn other_variants() {
    let _ = Format::Text;
    let _ = Format::Json;
    let _ = Format::Csv;
    let _ = Format::Markdown;
    let _ = Method::Auto { seed: any::<Option<u64>>() };
    let _ = Method::Fractions;
    let _ = Method::Sample { trials: any::<NonZeroU64>(), seed: any::<u64>() };
    let _ = Refusal::Cancelled;
    let _ = Refusal::OverBudget;
    let _ = Refusal::Limit;
    let _ = Refusal::EndlessTail;
    let _ = Refusal::ImpossibleCondition;
    let _ = Refusal::NoFigure;
    let _ = Refusal::SeveralValues;
    let _ = Refusal::BadTarget;
}

fn public_fields() {
    fields! {
        BalanceRequest {
            query: Query,
            pricing: Option<Pricing>,
        }
        BestRequest {
            query: Query,
            at: Option<String>,
            fractions: bool,
        }
        CheckRequest {
            modules: Vec<ModuleRef>,
        }
        Decision {
            label: String,
            player: String,
            if_random: Option<f64>,
            if_usual: Option<f64>,
            if_rule_of_thumb: Option<f64>,
            rule_of_thumb: String,
            never_best: Vec<Value>,
        }
        DiffRequest {
            base: ModuleRef,
            variant: ModuleRef,
            query: Query,
        }
        DiffRow {
            rule: String,
            inputs: Vec<(String, Value)>,
            base: Result<Odds, String>,
            variant: Result<Odds, String>,
            largest: Option<f64>,
        }
        FmtRequest {
            path: PathBuf,
        }
        Formula {
            constant: f64,
            weights: Vec<(String, f64)>,
        }
        ImpactRequest {
            query: Query,
        }
        ListRequest {
            module: Option<ModuleRef>,
        }
        ModifierLine {
            list: String,
            label: String,
            without: Option<f64>,
            change: Option<f64>,
            error: Option<String>,
        }
        ModuleAssumptions {
            module: String,
            names: Vec<String>,
        }
        OddsRequest {
            query: Query,
            method: Method,
        }
        Outcome {
            value: Value,
            chance: f64,
            fraction: Option<String>,
        }
        Pricing {
            cost: String,
            points: f64,
            numbers: [String; 2],
            pin: Option<String>,
            formula: Vec<String>,
        }
        Progress {
            done: u64,
            total: u64,
            unit: &'static str,
        }
        Query {
            module: Option<ModuleRef>,
            text: Option<String>,
            settings: Vec<Setting>,
            of: Vec<String>,
            given: Option<String>,
            plays: Vec<String>,
        }
        RollRequest {
            query: Query,
            dice: Dice,
            choices: Option<String>,
            times: Option<NonZeroU64>,
            steps: bool,
        }
        Setting {
            name: String,
            value: String,
        }
        SheetRequest {
            module: ModuleRef,
        }
        ShowRequest {
            module: ModuleRef,
            item: Option<String>,
        }
        SideBySideRequest {
            base: ModuleRef,
            variants: Vec<ModuleRef>,
            query: Query,
        }
        SideBySideRow {
            rule: String,
            inputs: Vec<(String, Value)>,
            base: Result<Odds, String>,
            variants: Vec<Result<Odds, String>>,
            together: Option<Result<Odds, String>>,
        }
        SnapshotUpdate {
            path: PathBuf,
            text: Option<String>,
        }
        Standing {
            name: String,
            edge: f64,
            share: f64,
            outclassed_by: Vec<String>,
            cost: Option<f64>,
            fair_cost: Option<f64>,
            misfit: Option<f64>,
        }
        SweepRequest {
            query: Query,
            method: Method,
            target: Option<TargetValue>,
            filter: Option<String>,
            best: Option<NonZeroU64>,
            worst: Option<NonZeroU64>,
            per: Vec<String>,
        }
        TestRequest {
            module: ModuleRef,
            update: bool,
        }
        Tested {
            passed: usize,
            failed: usize,
            failures: Vec<Diagnostic>,
            update: Option<SnapshotUpdate>,
            has_unchecked_snapshots: bool,
        }
    }
}

fn implemented_traits() {
    traits! {
        Answer<Odds>: Send, Sync, Deref<Target = Odds>, Serialize, Debug;
        Balance: Send, Sync, Serialize;
        BalanceRequest: Send, Sync, Clone, Debug, Serialize, DeserializeOwned;
        Best: Send, Sync, Serialize;
        BestRequest: Send, Sync, Clone, Debug, Serialize, DeserializeOwned;
        Cell: Send, Sync, Serialize, Clone, Copy;
        CheckRequest: Send, Sync, Clone, Debug, Serialize, DeserializeOwned;
        Checked: Send, Sync, Serialize;
        Context: Send, Sync, Clone;
        Decision: Send, Sync, Clone, Debug, PartialEq;
        Diagnostic: Send, Sync, Clone, Display, Debug, Serialize;
        Dice: Send, Sync, Clone, Debug, PartialEq, Eq, Serialize, DeserializeOwned;
        Diff: Send, Sync, Serialize;
        DiffRequest: Send, Sync, Clone, Debug, Serialize, DeserializeOwned;
        DiffRow: Send, Sync, Clone, Debug;
        Error: Send, Sync, Clone, Debug, Serialize, std::error::Error, Display;
        FmtRequest: Send, Sync, Clone, Debug, Serialize, DeserializeOwned;
        Format: Send, Sync, Clone, Copy, Debug, PartialEq, Eq, Serialize, DeserializeOwned;
        Formatted: Send, Sync, Serialize;
        Formula: Send, Sync, Clone, Debug, PartialEq;
        Impact: Send, Sync, Serialize;
        ImpactRequest: Send, Sync, Clone, Debug, Serialize, DeserializeOwned;
        ListRequest: Send, Sync, Clone, Debug, Serialize, DeserializeOwned;
        Listing: Send, Sync, Serialize;
        MemoryLoader: Send, Sync, Clone, Debug, Default, Loader;
        Method: Send, Sync, Clone, Copy, Debug, PartialEq, Eq, Serialize, DeserializeOwned, Default;
        ModifierLine: Send, Sync, Clone, Debug, PartialEq, Serialize;
        ModuleAssumptions: Send, Sync, Clone, Debug, Serialize;
        ModuleRef: Send, Sync, Clone, Debug, PartialEq, Eq, Hash, Serialize, DeserializeOwned, Display;
        Odds: Send, Sync, Clone, Debug, Display, Serialize;
        OddsRequest: Send, Sync, Clone, Debug, Serialize, DeserializeOwned;
        Outcome: Send, Sync, Clone, Debug, PartialEq;
        Pricing: Send, Sync, Clone, Debug, Serialize, DeserializeOwned;
        Progress: Send, Sync, Clone, Copy, Debug;
        Query: Send, Sync, Clone, Debug, Default, Serialize, DeserializeOwned;
        Question: Send, Sync, Clone, Debug;
        Refusal: Send, Sync, Clone, Copy, Debug, PartialEq, Eq, Serialize;
        Roll: Send, Sync, Clone, Debug, Display;
        RollRequest: Send, Sync, Clone, Debug, Serialize, DeserializeOwned;
        Rolls: Send, Sync, Serialize;
        Setting: Send, Sync, Clone, Debug, Serialize, DeserializeOwned;
        Sheet: Send, Sync, Serialize;
        SheetRequest: Send, Sync, Clone, Debug, Serialize, DeserializeOwned;
        ShowRequest: Send, Sync, Clone, Debug, Serialize, DeserializeOwned;
        Shown: Send, Sync, Serialize, Display;
        SideBySide: Send, Sync, Serialize;
        SideBySideRequest: Send, Sync, Clone, Debug, Serialize, DeserializeOwned;
        SideBySideRow: Send, Sync, Clone, Debug;
        SnapshotUpdate: Send, Sync, Clone, Debug, Serialize;
        Standing: Send, Sync, Clone, Debug, PartialEq, Serialize;
        Sweep: Send, Sync, Serialize;
        SweepRequest: Send, Sync, Clone, Debug, Serialize, DeserializeOwned;
        TargetValue: Send, Sync, Clone, Copy, Debug, PartialEq, Serialize, DeserializeOwned, Display;
        TestRequest: Send, Sync, Clone, Debug, Serialize, DeserializeOwned;
        Tested: Send, Sync, Serialize;
        Value: Send, Sync, Clone, Debug, PartialEq, Eq, Hash, Display;
    }
}
