//! At every width, and whatever the labels, no text is clipped or overlaps other text.

use std::io;
use std::path::Path;

use roxmltree::{Document, Node};

use super::canvas::{Rect, TextAnchor};
use super::font::{Font, LABEL};
use super::{FigureSpec, Wording, diff, impact, odds, sweep};
use crate::check::{Checker, ModuleRef, Query, Setting};
use crate::source::{Loader, Sources};
use crate::study::diff::Diff;
use crate::study::{CompiledQuestion, Impact, SolveOptions, Sweep, SweepGrid, TargetValue};

const WIDTHS: [u32; 5] = [300, 340, 480, 720, 900];
const GAME: &str = r#"
enum Troop {
  foot, тяжёлая_кавалерия_Щитоносцы, 重装騎兵と長槍足軽の混成部隊,
  the_emperors_own_most_loyal_and_distinguished_regiment_of_mounted_grenadiers_of_the_guard
}
modifiers edge(troop: Troop) {
  +1 "WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW"
  -2 "丘の上から突撃する場合、ただし雨天と夜間を除く"
  +3 "on foot" if troop == foot
}
rule fight(troop: Troop = foot, a: 0..60 = 1, b: 0..60 = 1) =
  (losses_among_the_rank_and_file_before_any_saves: d6 + edge(troop) + a, rout: d20 * a > b,
   met: draw([each for each in Troop]))
"#;
const VARIANT: &str = "extends \"game.wgr\"\namend edge { change \"on foot\" to +5 }";

struct FixtureLoader;

impl Loader for FixtureLoader {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Ok(if path.ends_with("game.wgr") { GAME } else { VARIANT }.into())
    }
}

fn query(text: &str, settings: &str, of: &str) -> Query {
    let settings = settings.split_whitespace().filter_map(|setting| setting.split_once('='));
    Query {
        module: Some(ModuleRef::File("game.wgr".into())),
        text: Some(text.into()),
        settings: settings.map(|(n, v)| Setting { name: n.into(), value: v.into() }).collect(),
        of: Vec::from_iter((!of.is_empty()).then(|| of.into())),
        ..Query::default()
    }
}

fn wording() -> Wording {
    Wording::new(&Sources::default(), &[])
}

/// The bounding box of a horizontal text element, in the figure's coordinates.
fn text_bounds(text: Node) -> Option<Rect> {
    let number = |name| text.attribute(name).unwrap().parse::<f64>().unwrap();
    let (mut x, mut y) = (number("x"), number("y"));
    for transform in text.ancestors().filter_map(|ancestor| ancestor.attribute("transform")) {
        let (dx, dy) = transform.strip_prefix("translate(")?.strip_suffix(')')?.split_once(' ')?;
        (x, y) = (x + dx.parse::<f64>().ok()?, y + dy.parse::<f64>().ok()?);
    }
    let anchor = match text.attribute("text-anchor") {
        Some("middle") => TextAnchor::Middle,
        Some(_) => TextAnchor::End,
        None => TextAnchor::Start,
    };
    let font =
        Font { size: number("font-size"), is_bold: text.has_attribute("font-weight"), ..LABEL };
    Some(Rect::text_bounds((x, y - 0.35 * font.size), anchor, font, text.text()?).inset(1.2))
}

#[track_caller]
fn assert_legible(draw: impl Fn(u32) -> String) {
    for width in WIDTHS {
        let svg = draw(width);
        let document = Document::parse(&svg).unwrap();
        let height = document.root_element().attribute("height").unwrap().parse().unwrap();
        let bounds = Rect::from_corners((0.0, 0.0), (width.into(), height));
        let texts = document.descendants().filter(|node| node.has_tag_name("text"));
        let texts: Vec<_> =
            texts.filter_map(|text| Some((text.text()?, text_bounds(text)?))).collect();
        let title = texts[0].0;
        assert!(texts.len() > 4, "{svg}");
        for (position, (text, area)) in texts.iter().enumerate() {
            assert!(bounds.contains(*area), "at {width}, `{text}` is clipped in `{title}`");
            let other = texts[..position].iter().find(|other| other.1.intersects(*area));
            assert_eq!(other.map(|other| other.0), None, "at {width}, `{text}` in `{title}`");
        }
    }
}

#[test]
fn odds_are_legible() {
    let scripts =
        ["fight", "4d6kh3", "d6!", "30d20", "d66", "d12 / 7", "3d6.sorted()", "d6 * 123456789"];
    for query in scripts.map(|script| query(script, "", "")) {
        let question = CompiledQuestion::new(&mut Checker::new(&FixtureLoader), &query).unwrap();
        for options in [SolveOptions::DEFAULT, SolveOptions::Sample { trials: 300, seed: 1 }] {
            let (found, shape) = (question.solve(options, &|_| {}).unwrap(), &question.shape);
            assert_legible(|width| {
                odds(&found, shape, &FigureSpec::for_odds(&query, shape, wording(), width))
            });
        }
    }
}

#[test]
fn sweeps_are_legible() {
    let settings = [
        "",
        "a=0..5",
        "b=all",
        "troop=all",
        "a=1..3 troop=all",
        "troop=all b=0..30",
        "a=1..3 b=1..2 troop=all",
    ];
    for query in settings.map(|settings| query("fight", settings, "")) {
        let swept = Sweep::new(&mut Checker::new(&FixtureLoader), &query).unwrap();
        let mut grid = SweepGrid::new(&swept).unwrap();
        let keep = |cell| {
            grid.push(&cell);
            Ok(())
        };
        swept.run(SolveOptions::DEFAULT, crate::study::Reads::Joint, &|_| {}, keep).unwrap();
        let target = grid.resolve_target(TargetValue::Probability(0.25)).unwrap();
        assert_legible(|width| {
            sweep(&grid, Some(&target), &FigureSpec::for_sweep(&query, &swept, wording(), width))
        });
    }
}

#[test]
fn diffs_are_legible() {
    let cases = [
        ("fight", "a=1"),
        ("fight", "a=1..6"),
        ("fight", "troop=all"),
        ("fight", "a=1..3 troop=all"),
        ("5d6 + edge(foot)", ""),
    ];
    for query in cases.map(|(text, settings)| Query { module: None, ..query(text, settings, "") }) {
        let subjects = ["game.wgr", "variant.wgr"].map(|name| ModuleRef::File(name.into()));
        let found =
            Diff::new(&mut Checker::new(&FixtureLoader), subjects, &query, &|_| {}).unwrap();
        assert_legible(|width| diff(&found, &FigureSpec::for_diff(&found, wording(), width)));
    }
}

#[test]
fn an_impact_is_legible() {
    let query = query("fight", "", "losses_among_the_rank_and_file_before_any_saves > 6");
    let mut checker = Checker::new(&FixtureLoader);
    let question = CompiledQuestion::new(&mut checker, &query).unwrap();
    let found = Impact::new(&mut checker, &query, &question, &|_| {}).unwrap();
    assert_legible(|width| {
        impact(&found, &FigureSpec::for_impact(&query, &found, wording(), width))
    });
}
