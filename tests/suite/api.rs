//! The public `api`: its answers, its agreement with the command, its refusals and its hooks.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::json;
use wgr::api::*;

use crate::support::TestDir;

const GAME: &str = "\
## Assumed: a guess.
const need = 5

modifiers edge(aimed: Bool) {
  +1 \"aimed\" if aimed
}

rule hit(aimed = yes) = d6 + edge(aimed) >= need

test \"half\" {
  expect chance(hit()) == 1/2
  snapshot hit()
}
";
const OURS: &str = "extends \"game.wgr\"\noverride const need = 3\n";
const SLOW: &str = "rule walk() {\n  n = 0\n  for i in 1..50000 { n = n + d20 }\n  n\n}\ntest \"t\" { expect mean(walk()) > 0 }";

/// Makes a request, and keeps only its error.
type Ask<'a> = &'a dyn Fn(&Context) -> Option<Error>;

fn files() -> MemoryLoader {
    MemoryLoader::new().file("game.wgr", GAME).file("ours.wgr", OURS).file("slow.wgr", SLOW)
}

fn game() -> ModuleRef {
    ModuleRef::file("game.wgr")
}

fn hit() -> Query {
    Query::new("hit").module(game())
}

fn is_near(actual: f64, expected: f64) -> bool {
    (actual - expected).abs() < 1e-12
}

#[test]
fn answers_hold_their_figures_warnings_and_assumed_values() {
    let files = files();
    let (context, yes) = (Context::new(&files), Value::Bool(true));
    let odds = context.odds(&OddsRequest::new(hit())).unwrap();
    assert!(is_near(odds.chance(&yes), 3.0 / 6.0));
    assert_eq!(
        (&*odds.assumed()[0].module, &odds.assumed()[0].names),
        ("game.wgr", &vec!["need".to_owned()])
    );
    let unused = context.odds(&OddsRequest::new(Query::new("x = 3; d6"))).unwrap();
    assert_eq!(unused.warnings()[0].code(), "unused-name");

    let rolls = context.roll(&RollRequest::new(hit(), Dice::Replay("4".into()))).unwrap();
    assert_eq!(
        rolls.iter().map(|roll| roll.value().clone()).collect::<Vec<_>>(),
        std::slice::from_ref(&yes)
    );

    let mut request = SweepRequest::new(hit().set("need", "3..6"));
    request.target = Some(TargetValue::Probability(0.6));
    let sweep = context.sweep(&request).unwrap();
    assert_eq!((sweep.cells().len(), sweep.marked()), (4, vec![1, 2]));
    for (need, cell) in (3..).zip(sweep.cells()) {
        assert_eq!(cell.inputs(), [("need", Value::Int(need))]);
        assert!(is_near(cell.odds().unwrap().chance(&yes), (8 - need) as f64 / 6.0));
    }

    let diff = context.diff(&DiffRequest::new(game(), ModuleRef::file("ours.wgr"))).unwrap();
    assert!(is_near(diff.rows().next().unwrap().variant.unwrap().chance(&yes), 5.0 / 6.0));

    let impact = context.impact(&ImpactRequest::new(hit())).unwrap();
    assert!(
        is_near(impact.figure(), 0.5) && is_near(impact.lines()[0].change.unwrap(), -1.0 / 6.0)
    );
}

#[test]
fn files_are_tested_and_formatted_without_being_written() {
    let (files, mut request) = (files().file("untidy.wgr", "const  a=1"), TestRequest::new(game()));
    let context = Context::new(&files);
    assert_eq!(context.test(&request).unwrap().failures[0].code(), "new-snapshot");
    request.update = true;
    let update = context.test(&request).unwrap().update.clone().unwrap();
    assert!(update.text.as_ref().unwrap().contains("50.000000%  yes"));
    let stored = files.clone().file(update.path, update.text.unwrap());
    let tested = Context::new(&stored).test(&TestRequest::new(game())).unwrap();
    assert_eq!((tested.passed, tested.failed), (1, 0));

    let formatted = context.fmt(&FmtRequest::new("untidy.wgr".into())).unwrap();
    assert_eq!((formatted.text(), formatted.is_changed()), ("const a = 1\n", true));
}

#[test]
fn answers_render_and_serialise_as_the_command_prints_them() {
    let (files, folder) = (files(), TestDir::with(&[("game.wgr", GAME), ("ours.wgr", OURS)]));
    let context = Context::new(&files);
    macro_rules! agrees {
        ($answer:expr, $line:literal) => {
            let answer = $answer.unwrap();
            let run = |format| folder.run_line(&format!("{} --format {format}", $line));
            assert_eq!(serde_json::to_value(&answer).unwrap(), run("json").json());
            assert_eq!(answer.render(Format::Json), run("json").stdout);
            assert_eq!(answer.render(Format::Csv), run("csv").stdout);
            assert_eq!(answer.render(Format::Text), run("text").stdout);
            assert_eq!(answer.render(Format::Markdown), run("markdown").stdout);
        };
    }
    agrees!(context.odds(&OddsRequest::new(hit())), "odds game.wgr hit");
    agrees!(
        context.roll(&RollRequest::new(hit(), Dice::Replay("2".into()))),
        "roll game.wgr hit --dice 2"
    );
    agrees!(
        context.sweep(&SweepRequest::new(hit().set("need", "3..4"))),
        "sweep game.wgr hit need=3..4"
    );
    agrees!(
        context.diff(&DiffRequest::new(game(), ModuleRef::file("ours.wgr"))),
        "diff game.wgr ours.wgr"
    );
    agrees!(context.impact(&ImpactRequest::new(hit())), "impact game.wgr hit");
    agrees!(context.check(&CheckRequest::new(vec![game()])), "check game.wgr");
    agrees!(context.list(&ListRequest::new(Some(game()))), "list game.wgr");
    let shown = context.show(&ShowRequest::new(game())).unwrap();
    assert_eq!(shown.to_string(), folder.run_line("show game.wgr").stdout);
    let sheet = context.sheet(&SheetRequest::new(game())).unwrap();
    assert_eq!(sheet.markdown(), folder.run_line("sheet game.wgr").stdout);
}

#[test]
fn a_refusal_is_typed_and_its_remedy_names_the_request() {
    let files = files();
    let refuse =
        |request| Context::new(&files).odds(&serde_json::from_value(request).unwrap()).unwrap_err();
    let endless = refuse(json!({ "query": { "text": "d6!" }, "method": "fractions" }));
    assert_eq!(endless.refusal(), Some(Refusal::EndlessTail));
    assert!(endless.diagnostics()[0].help().unwrap().ends_with("leave out `fractions`."));
    let impossible = refuse(json!({ "query": { "text": "2 * d6", "given": "result == 5" } }));
    assert_eq!(impossible.refusal(), Some(Refusal::ImpossibleCondition));
    assert_eq!(refuse(json!({ "query": { "text": "d6 +" } })).refusal(), None);
    assert!(serde_json::from_value::<OddsRequest>(json!({ "query": { "txet": "d6" } })).is_err());
}

#[test]
fn a_streamed_sweep_reports_progress_and_can_be_broken_off() {
    let (files, done, mut seen) = (files(), Mutex::new(Vec::new()), 0);
    let record = |progress: Progress| done.lock().unwrap().push((progress.done, progress.total));
    let request = SweepRequest::new(Query::new("[d6, n]").set("n", "1..500"));
    let result = Context::new(&files).on_progress(&record).stream_sweep(&request, |_| {
        seen += 1;
        if seen < 2 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    assert_eq!((seen, result.unwrap_err().refusal()), (2, Some(Refusal::Cancelled)));
    assert_eq!(*done.lock().unwrap(), [(0, 500), (1, 500), (2, 500)]);
}

/// Whichever poll asks to stop, and though the hook says so only once, no answer comes back.
#[test]
fn every_request_is_cancelled_at_any_poll() {
    let files = files();
    let ours = DiffRequest::new(game(), ModuleRef::file("ours.wgr"));
    let requests: [Ask; 11] = [
        &|x| x.odds(&OddsRequest::new(hit())).err(),
        &|x| x.roll(&RollRequest::new(hit(), Dice::Seed(1))).err(),
        &|x| x.sweep(&SweepRequest::new(hit().set("need", "3..4"))).err(),
        &|x| x.diff(&ours).err(),
        &|x| x.impact(&ImpactRequest::new(hit())).err(),
        &|x| x.check(&CheckRequest::new(vec![game()])).err(),
        &|x| x.test(&TestRequest::new(game())).err(),
        &|x| x.fmt(&FmtRequest::new("game.wgr".into())).err(),
        &|x| x.list(&ListRequest::new(Some(game()))).err(),
        &|x| x.show(&ShowRequest::new(game())).err(),
        &|x| x.sheet(&SheetRequest::new(game())).err(),
    ];
    for (index, request) in requests.iter().enumerate() {
        for stop_at in 0.. {
            let (context, polls) = stopping_at(&files, stop_at);
            let refusal = request(&context).map(|error| error.refusal());
            if polls.load(Ordering::SeqCst) <= stop_at {
                assert!(refusal.is_none() && stop_at > 0, "request {index}");
                break;
            }
            assert_eq!(refusal, Some(Some(Refusal::Cancelled)), "request {index}, poll {stop_at}");
        }
    }
}

/// The walk would use a whole budget, and checking it takes far fewer polls than these.
#[test]
fn the_engine_is_stopped_in_the_middle_of_its_work() {
    let (files, slow) = (files(), ModuleRef::file("slow.wgr"));
    let walk = || Query::new("walk").module(slow.clone());
    let requests: [Ask; 4] = [
        &|x| x.odds(&OddsRequest::new(walk())).err(),
        &|x| x.sweep(&SweepRequest::new(walk())).err(),
        &|x| x.impact(&ImpactRequest::new(walk())).err(),
        &|x| x.test(&TestRequest::new(slow.clone())).err(),
    ];
    for request in requests {
        let error = request(&stopping_at(&files, 60).0).unwrap();
        assert_eq!(error.refusal(), Some(Refusal::Cancelled), "{error}");
    }
}

fn stopping_at(files: &MemoryLoader, poll: usize) -> (Context<'_>, Arc<AtomicUsize>) {
    let polls = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&polls);
    (Context::new(files).cancel_when(move || counter.fetch_add(1, Ordering::SeqCst) == poll), polls)
}
