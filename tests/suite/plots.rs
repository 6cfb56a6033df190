//! `--plot`: the shapes against arithmetic, the markup against an XML parser, and the file.

use std::fs;
use std::path::Path;

use crate::support::{RunningProcess, TestDir};
use crate::svg_reader::Plot;

/// Lengths are written to a tenth of a pixel.
const TOLERANCE: f64 = 0.25;
const RULES: &str = r#"
enum Cover { open, hedge, fort }
ladder Morale(score: Int) {
  | score | state  |
  | 4+    | steady |
  | 2..3  | shaken |
  | ..1   | routed |
}
modifiers aim(cover: Cover) {
  +1 "marksman"
  -2 "smoke"
  -1 "in a fort" if cover == fort
}
rule nerve(losses: 0..2 = 0) = Morale(d6 - losses)
rule shoot(skill: 0..4 = 2, cover: Cover = open) = d6 + skill + aim(cover) >= 6
rule rally(bonus: 0..1 = 0) = d4 + bonus >= 4
"#;
const HOUSE_RULE: &str = r#"
extends "game.wgr"
amend aim { change "marksman" to +3 }
override rule rally(bonus: 0..1 = 0) = d4 + bonus >= 3
"#;

fn game() -> TestDir {
    TestDir::with(&[("game.wgr", RULES), ("ours.wgr", HOUSE_RULE)])
}

fn plot(line: &str) -> Plot {
    plot_in(&game(), line)
}

fn plot_in(folder: &TestDir, line: &str) -> Plot {
    let run = folder.run_line(&format!("{line} --plot out.svg"));
    assert_eq!(run.status, 0, "{}", run.transcript());
    Plot::parse(fs::read_to_string(folder.path().join("out.svg")).unwrap())
}

#[track_caller]
fn assert_near(found: f64, wanted: f64) {
    assert!((found - wanted).abs() <= TOLERANCE, "{found} should be {wanted}");
}

#[test]
fn columns_of_2d6_are_as_tall_as_the_ways_to_roll_them() {
    let plot = plot("odds 2d6");
    let way = (plot.text("0%").1 - plot.text("20%").1) / 0.2 / 36.0;
    for total in 2..=12_i32 {
        let column = plot.mark(&format!("{total}: "));
        assert_near(column.height, way * f64::from(6 - (total - 7).abs()));
        assert_near(column.centre_x(), plot.text(&total.to_string()).0);
    }
    assert_near(plot.guide().0, plot.mark("7: 16.67%").centre_x());
    ["Odds of 2d6", "mean 7.00", "58.33%"].into_iter().for_each(|text| plot.assert_text(text));
}

#[test]
fn numbers_keep_their_distances_and_scattered_ones_become_a_list() {
    let spaced = plot("odds 'd{1, 2, 5}'");
    let [one, two, five] = ["1:", "2:", "5:"].map(|tip| spaced.mark(tip).centre_x());
    assert_near((five - two) / 3.0, two - one);
    assert_near(spaced.guide().0, one + (five - one) * (8.0 / 3.0 - 1.0) / 4.0);
    let scattered = plot("odds 'd{1, 2, 2, 1000}'");
    assert_near(scattered.mark("2:").width, 2.0 * scattered.mark("1000:").width);
    scattered.assert_text("mean 251.25");
    let far_tail = plot("odds 'if d2000 == 1 then 9000 else d60'");
    assert_eq!(far_tail.mark("9000:").x, far_tail.mark("1 to 5:").x);
}

#[test]
fn whole_numbers_between_thin_tails_stand_at_their_own_places() {
    for (dice, mean) in [("100d20.count(20)", "5:"), ("50d2", "75:")] {
        let plot = plot(&format!("odds {dice}"));
        assert_near(plot.guide().0, plot.mark(mean).centre_x());
        assert!(!plot.svg.contains("in bands of"));
    }
}

#[test]
fn thousands_of_outcomes_fall_in_bands_that_make_up_the_whole() {
    let plot = plot("odds d5000");
    let inner = plot.marks.iter().filter(|mark| mark.tooltip.ends_with(" 4.00%"));
    assert_eq!((plot.marks.len(), inner.count()), (25, 25));
    assert_near(plot.guide().0, plot.mark("2401 to 2600").centre_x());
    plot.assert_text("in bands of 200");
}

#[test]
fn bars_of_words_are_in_proportion_and_only_a_ladder_has_at_least() {
    let ladder = plot("odds game.wgr nerve");
    let sixth = (ladder.text("50%").0 - ladder.text("0%").0) / 3.0;
    for (word, faces) in [("Routed", 1.0), ("Shaken", 2.0), ("Steady", 3.0)] {
        assert_near(ladder.mark(word).width, faces * sixth);
    }
    ladder.assert_text("83.33%");
    let words = ["odds", "game.wgr", "d{open, hedge, fort}"];
    assert!(!game().run(&words).stdout.contains("at least"));
    assert!(!plot("odds game.wgr 'd{open, hedge, fort}'").svg.contains("at least"));
}

#[test]
fn a_record_has_a_chart_for_each_field_that_can_vary() {
    let plot = plot("odds 'x = d4; (roll: x, top: x == 4, side: 1)'");
    assert_near(plot.mark("no:").width, 3.0 * plot.mark("yes:").width);
    ["Roll", "Top", "Side is always 1."].into_iter().for_each(|text| _ = plot.text(text));
}

#[test]
fn the_question_and_what_the_odds_rest_on_are_said() {
    let given = plot("odds 2d6 --of 'result >= 10' --given 'result > 6'");
    given.assert_text("Chance that the result is at least 10 in 2d6");
    given.assert_text("which has a chance of 58.33%");
    given.text("The result is at least 10");
    given.mark("yes: 28.57%");
    plot("odds 'd6!'").assert_text("an endless tail was cut");
    let assumed = "## Assumed: the book has none.\nconst need = 4\nd6 >= need";
    let folder = TestDir::with(&[("a.wgr", assumed)]);
    plot_in(&folder, "odds a.wgr").assert_text("Rests on assumed values in Need.");
    plot_in(&folder, "sweep a.wgr 'd6 + n >= need' n=1..3").assert_text("Rests on assumed values");
    folder.write("b.wgr", "extends \"a.wgr\"\nconst bonus = 1");
    plot_in(&folder, "diff a.wgr b.wgr 'd6 >= need'").assert_text("Rests on assumed values");
}

#[test]
fn names_and_words_are_the_authors_wherever_they_stand() {
    let rules = r#"## Tank duel: a shot, and the DP that it costs.
enum Crew { class_a, class_c }
enum Hull { "T-34/85", "PzKpfw IV" }
record Tank { crew: Crew = class_a, hull: Hull = "T-34/85", dp: 0..2 = 0 }
## Assumed: a guess.
const to_hit = 4
rule long_shot(own_tank: Tank = Tank(), others: [Tank] = []) {
  if own_tank.dp == 2 then fail "no_crew"
  (own_tank: own_tank, hull_hit: if d6 >= to_hit + own_tank.dp then "PzKpfw IV" else own_tank.hull)
}"#;
    let folder = TestDir::with(&[("tanks.wgr", rules)]);
    let cases = [
        (
            "odds tanks.wgr long_shot own_tank.crew=class_c --given 'own_tank.hull == t_34_85'",
            &[
                "Odds of Long shot",
                "Tank duel · Own tank: Crew = Class C · given Own tank: Hull is T-34/85",
                "Own tank: DP is always 0",
                "Hull hit",
                "PzKpfw IV",
                "Rests on assumed values in To hit.",
            ][..],
        ),
        (
            "sweep tanks.wgr long_shot own_tank.dp=all own_tank.crew=all --of 'hull_hit == t_34_85'",
            &[
                "Chance that Hull hit is T-34/85 in Long shot, by Own tank: DP and Own tank: Crew",
                "Class A",
                "(1) Own tank: DP = 2, Own tank: Crew = Class A and 1 other cell",
            ],
        ),
        (
            "sweep tanks.wgr 'long_shot(others: [(crew: class_c, dp: others_1_dp)])' others_1_dp=0..2 --of own_tank.dp",
            &["by Others 1: DP", "Others = (Crew: Class C)"],
        ),
    ];
    for (line, wanted) in cases {
        let plot = plot_in(&folder, line);
        wanted.iter().for_each(|words| plot.assert_text(words));
        assert!(!plot.svg.contains(['_', '`']) && !plot.svg.contains("wgr"), "{}", plot.svg);
    }
}

#[test]
fn sampled_odds_have_error_bars_as_long_as_their_intervals() {
    let line = "odds 'd2 == 1' --trials 400 --seed 1";
    let plot = plot(line);
    let whole = (plot.text("50%").0 - plot.text("0%").0) * 2.0;
    let whiskers: Vec<_> = plot.lines.iter().filter(|(points, _)| points.len() == 6).collect();
    assert_eq!(whiskers.len(), 2);
    for (points, _) in whiskers {
        // 1.96 standard errors of a coin, on either side.
        let span = (points[3].0 - points[2].0) / whole;
        assert!((span - 2.0 * 1.96 * (0.25_f64 / 400.0).sqrt()).abs() < 0.002, "{span}");
    }
    plot.assert_text("Sampled from 400 trials");
}

#[test]
fn a_line_passes_through_its_figures_and_its_target_is_level_with_its_tick() {
    let plot = plot("sweep 'd10 <= n' n=8,1,2,4 --target 30%");
    let (zero, tenth) = (plot.mark("N = 1").y, (plot.mark("N = 1").y - plot.mark("N = 8").y) / 7.0);
    let step = (plot.mark("N = 8").x - plot.mark("N = 1").x) / 7.0;
    let line = &plot.lines.iter().find(|(points, _)| points.len() == 4).unwrap().0;
    for (n, point) in [1.0, 2.0, 4.0, 8.0].into_iter().zip(line) {
        assert_near(point.0, line[0].0 + (n - 1.0) * step);
        assert_near(point.1, zero - (n - 1.0) * tenth);
    }
    assert_near(plot.text("0%").1 - plot.text("80%").1, 8.0 * tenth);
    assert_near(plot.guide().1, zero - 2.0 * tenth);
    plot.assert_text("target 30%");
}

#[test]
fn a_word_gives_a_named_line_and_a_failure_breaks_one() {
    let words = plot("sweep game.wgr nerve losses=all");
    words.mark("Losses = 2, Routed: 50.0%");
    assert!(words.text("Routed").1 < words.text("Shaken").1);
    assert!(words.text("Shaken").1 < words.text("Steady").1);
    let broken = plot("sweep 'floor(d6 / (n - 3))' n=1..5");
    let [before, after] = ["N = 2", "N = 4"].map(|tip| broken.mark(tip).x);
    let spans = |points: &[(f64, f64)]| {
        points.iter().any(|point| point.0 == before) && points.iter().any(|point| point.0 == after)
    };
    assert!(!broken.lines.iter().any(|(points, _)| spans(points)));
    broken.assert_text("(1) N = 3");
}

#[test]
fn words_as_an_input_get_bars_and_no_line() {
    let plot = plot("sweep game.wgr shoot cover=all skill=3");
    assert_near(plot.mark("Open: 50.0%").width, 1.5 * plot.mark("Fort: 33.3%").width);
    assert!(plot.lines.iter().all(|(points, _)| points.len() == 2));
}

#[test]
fn each_cell_of_a_heat_map_holds_its_figure_and_is_darker_for_a_greater_one() {
    let plot = plot("sweep 'd20 <= a + 3 * b' a=1..3 b=0..3");
    let mut shades = Vec::new();
    for (b, a) in (0..=3).flat_map(|b| (1..=3).map(move |a| (b, a))) {
        let figure = format!("{}.0%", 5 * (a + 3 * b));
        let (cell, (x, y)) =
            (plot.mark(&format!("A = {a}, B = {b}: {figure}")), plot.text(&figure));
        assert!((x - cell.centre_x()).abs() < 1.0 && (cell.y..cell.y + cell.height).contains(&y));
        assert_eq!(
            (cell.x, cell.y),
            (plot.mark(&format!("A = 1, B = {b}")).x, plot.mark(&format!("A = {a}")).y)
        );
        shades.push(cell.lightness());
    }
    assert!(shades.is_sorted_by(|paler, darker| paler > darker), "{shades:?}");
}

#[test]
fn more_inputs_give_small_maps_with_one_scale_and_failed_cells_are_named() {
    let plot = plot("sweep 'd6 * k / a + b' k=1..2 a=0..2 b=0..1");
    let alike: Vec<_> =
        plot.marks.iter().filter(|mark| mark.tooltip.ends_with("B = 0: 3.50")).collect();
    assert!(alike.len() == 2 && alike[0].fill == alike[1].fill, "{alike:?}");
    ["K = 1", "K = 2", "fails (1)"].into_iter().for_each(|text| _ = plot.text(text));
}

#[test]
fn a_huge_sweep_is_thinned_and_says_so() {
    let map = plot("sweep 'a + b' a=1..200 b=1..3 --format csv");
    map.assert_text("Of the 200 values of A, one in 5 is shown.");
    map.mark("A = 196, B = 3: 199.00");
    plot("sweep 'k + a + b' k=1..15 a=1..2 b=1..2").assert_text("3 more charts left out");
    assert!(plot("sweep 'mod(n, 7)' n=1..20000 --format json").svg.len() < 60_000);
}

#[test]
fn a_diff_pairs_its_bars_and_signs_the_change() {
    let plot = plot("diff game.wgr ours.wgr shoot skill=2");
    let [before, after] = ["yes, before: 33.3%", "yes, after: 66.7%"].map(|tip| plot.mark(tip));
    assert_near(after.width, 2.0 * before.width);
    assert!(before.lightness() > after.lightness() + 500, "they differ in greyscale");
    plot.text("+33.3");
}

#[test]
fn a_diff_over_ranges_gives_lines_or_a_map_of_changes() {
    let lines = plot("diff game.wgr ours.wgr shoot skill=0..2");
    assert_near(lines.mark("Skill = 0, after: 33.3%").y, lines.mark("Skill = 2, before: 33.3%").y);
    let map = plot("diff ours.wgr game.wgr shoot skill=0..1 cover=all");
    let losses = ["Skill = 0, Cover = Fort: -16.7", "Skill = 1, Cover = Open: -33.3"];
    assert!(map.mark(losses[0]).lightness() > map.mark(losses[1]).lightness());
}

#[test]
fn a_diff_of_several_rules_ranks_them_and_one_of_none_says_so() {
    let several = plot("diff game.wgr ours.wgr");
    assert_near(several.mark("Shoot: 33.3").width * 0.75, several.mark("Rally: 25.0").width);
    let same = plot("diff game.wgr game.wgr");
    same.assert_text("Nothing changes");
    assert!(same.marks.is_empty());
}

#[test]
fn impact_bars_go_each_way_from_one_line() {
    let plot = plot("impact game.wgr shoot");
    let [gain, loss] = ["smoke: +33.3", "marksman: -16.7"].map(|tip| plot.mark(tip));
    assert_near(gain.width, 2.0 * loss.width);
    assert_near(loss.x + loss.width, gain.x);
    plot.assert_text("No effect here, in aim: \"in a fort\"");
}

#[test]
fn markup_and_control_characters_in_a_label_stay_text() {
    let label = "<script>a&b</script>]]>\u{7}\u{ffff}";
    let rules = format!("modifiers m() {{ +1 \"{label}\" }}\nd6 + m()");
    let plot = plot_in(&TestDir::with(&[("a&b.wgr", &rules)]), "impact 'a&b.wgr'");
    plot.text("<script>a&b</script>]]>␇\u{fffd}");
    plot.assert_text("A&b");
}

#[test]
fn the_text_is_printed_as_it_is_without_a_plot() {
    let folder = game();
    for line in ["odds 2d6", "sweep d6+n n=1..3 --format json", "impact game.wgr shoot"] {
        let words: Vec<_> = line.split(' ').collect();
        let with_plot = folder.run(&[&words[..], &["--plot", "out.SVG"]].concat());
        assert_eq!(with_plot.stdout, folder.run(&words).stdout);
    }
}

#[test]
fn a_file_that_cannot_be_the_plot_is_refused_before_any_answer() {
    let rules = "enum Troop from \"troops.svg\"\nrule cost(troop: Troop = foot) = troop.cost";
    let folder = TestDir::with(&[
        ("a.wgr", rules),
        ("troops.svg", "troop,cost\nfoot,3\n"),
        ("old.svg/x", ""),
    ]);
    let refusals = [
        ("out.png", 2, "ends in .svg"),
        ("a.wgr", 2, "ends in .svg"),
        ("nowhere/out.svg", 1, "there is no folder `nowhere`"),
        ("old.svg", 1, "it is a folder"),
        ("./troops.svg", 1, "the rules are read from it"),
    ];
    for command in ["odds", "sweep", "impact", "diff a.wgr"] {
        for (file, status, reason) in refusals {
            let words: Vec<_> =
                command.split(' ').chain(["a.wgr", "cost", "--plot", file]).collect();
            let run = folder.run(&words);
            let is_refused = run.status == status && run.stderr.contains(reason);
            assert!(is_refused && run.stdout.is_empty(), "{}", run.transcript());
        }
    }
}

#[test]
fn a_watch_draws_again_and_a_mistake_keeps_the_last_plot() {
    let folder = TestDir::with(&[("a.wgr", "d4")]);
    let mut odds =
        RunningProcess::spawn(folder.command(&["odds", "a.wgr", "--plot", "a.svg", "--watch"]));
    let mut columns = || {
        odds.wait_for("Watching 1 file");
        Plot::parse(fs::read_to_string(folder.path().join("a.svg")).unwrap()).marks.len()
    };
    assert_eq!(columns(), 4);
    folder.write("a.wgr", "d10");
    assert_eq!(columns(), 10);
    folder.write("a.wgr", "oops");
    assert_eq!(columns(), 10);
}

/// `WGR_UPDATE_DOCS=1` draws it afresh.
#[test]
fn the_readme_shows_what_its_command_draws() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let readme = fs::read_to_string(root.join("README.md")).unwrap();
    let command = readme.lines().find_map(|line| line.strip_prefix("wgr ")?.split_once(" --plot "));
    let (question, file) = command.unwrap();
    assert!(readme.contains(&format!("](docs/{file})")));
    let (path, drawn) = (root.join("docs").join(file), plot(question).svg);
    if std::env::var_os("WGR_UPDATE_DOCS").is_some() {
        fs::write(&path, &drawn).unwrap();
    }
    let kept = fs::read_to_string(path).unwrap();
    assert!(kept.lines().eq(drawn.lines()), "docs/{file} is stale (see WGR_UPDATE_DOCS)");
}
