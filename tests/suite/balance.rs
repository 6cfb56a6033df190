//! `wgr balance`: edges, shares, fair costs, their formula and their house rule.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};
use wgr::api::{
    BalanceRequest, Context, MemoryLoader, ModuleRef, Pricing, Progress, Query, Refusal,
};

use crate::support::{RunOutput, TestDir};

/// At equal numbers the first three beat one another in a ring, and the mob is a poorer rock.
pub const CIRCLE: &str = "
enum Arm {
  | arm      | cost | skill | kind |
  | rock     | 3    | 2     | 0    |
  | scissors | 3    | 2     | 1    |
  | paper    | 3    | 2     | 2    |
  | mob      | 3    | 1     | 0    |
}
rule fight(a: Arm, b: Arm, n: 1..20 = 4, m: 1..20 = 4) =
  n * a.skill + (if b.kind == mod(a.kind + 1, 3) then 1 else 0) + 0 * m
";

/// A side's mean hits are its figures times its shots over 2, so fair costs go as the shots.
const VOLLEY: &str = "
enum Troop {
  | troop         | cost | shots | armour | twice |
  | bows          | 4    | 2     | 0      | 4     |
  | \"Heavy Guns\"  | 5    | 5     | 1      | 10    |
  | \"7.62mm MG\"   | 2.5  | 7     | 0      | 14    |
  | slings        | 6    | 1     | 3      | 2     |
}
rule hits(a: Troop, b: Troop, n: 1..20, m: 1..20) = (n * a.shots) d2.count(2) + 0 * m
";

const PRICED: &str = "a=all b=all --cost cost --points 30 --numbers n,m";

fn balance(rules: &str, arguments: &str) -> RunOutput {
    TestDir::with(&[("a.wgr", rules)]).run_line(&format!("balance a.wgr {arguments}"))
}

fn column(answer: &Value, key: &str) -> Vec<f64> {
    answer["types"].as_array().unwrap().iter().map(|x| x[key].as_f64().unwrap()).collect()
}

#[track_caller]
fn assert_near(found: &[f64], wanted: &[f64]) {
    let is_near = found.iter().zip(wanted).all(|(x, y)| (x - y).abs() < 1e-8);
    assert!(is_near && found.len() == wanted.len(), "{found:?} is not {wanted:?}");
}

#[track_caller]
fn assert_refused(run: &RunOutput, phrases: &[&str]) {
    let says_all = phrases.iter().all(|phrase| run.stderr.contains(phrase));
    assert!(run.status == 1 && says_all, "{}", run.transcript());
}

/// The answer for types 1, 2, … with these edges.
fn for_edges<const N: usize>(edges: [[i32; N]; N]) -> Value {
    let rules = format!("const edges = {edges:?}\nrule f(a: 1..{N}, b: 1..{N}) = edges[a][b] / 2");
    balance(&rules, "f a=all b=all --format json").json()
}

#[test]
fn a_ring_shares_by_the_edge_of_the_other_two() {
    let answer = for_edges([[0, 1, -2, 5], [-1, 0, 3, 5], [2, -3, 0, 5], [-5, -5, -5, 0]]);
    assert_near(&column(&answer, "share"), &[3.0 / 6.0, 2.0 / 6.0, 1.0 / 6.0, 0.0]);
    assert_near(&column(&answer, "edge"), &[4.0 / 3.0, 7.0 / 3.0, 4.0 / 3.0, -5.0]);
    assert_eq!(answer["circles"], json!([["1", "2", "3"]]));
    assert_eq!(answer["types"][3]["outclassed_by"], json!(["1", "2", "3"]));
}

#[test]
fn every_type_in_some_equilibrium_has_a_share() {
    // The first alone is optimal. So is any mix of it and the second that holds off the third.
    let shares = column(&for_edges([[0, 0, 1], [0, 0, -9], [-1, 9, 0]]), "share");
    assert!(shares[1] > 0.0 && 9.0 * shares[1] <= shares[0] && shares[2] == 0.0, "{shares:?}");
    // Two alike divide one share, and with no edges all are alike.
    let twins = for_edges([[0, 0, 1, -1], [0, 0, 1, -1], [-1, -1, 0, 1], [1, 1, -1, 0]]);
    assert_near(&column(&twins, "share"), &[1.0 / 6.0, 1.0 / 6.0, 1.0 / 3.0, 1.0 / 3.0]);
    assert_near(&column(&for_edges([[0; 2]; 2]), "share"), &[0.5; 2]);
}

#[test]
fn fair_costs_of_a_mean_go_as_the_shots_and_fit_a_formula() {
    let answer =
        balance(VOLLEY, &format!("hits {PRICED} --formula shots,armour --format json")).json();
    assert_near(&column(&answer, "fair_cost"), &[4.0, 10.0, 14.0, 2.0]);
    assert_near(&column(&answer, "misfit"), &[0.0; 4]);
    assert_near(&[answer["formula"]["weights"]["shots"].as_f64().unwrap()], &[2.0]);
    // 7.5 bows and 6 guns.
    assert_near(&[answer["edges"][0][1].as_f64().unwrap()], &[7.5 - 15.0]);
    let asked = "hits a=all b=all --cost cost --numbers n,m --pin 'Heavy Guns' --points 15";
    let pinned = balance(VOLLEY, &format!("{asked} --format json")).json();
    assert_near(&column(&pinned, "fair_cost"), &[2.0, 5.0, 7.0, 1.0]);
}

/// Each round one side loses a figure, in proportion to the other's figures times its skill. In
/// half the rounds they change ground first, which makes cycles.
const ATTRITION: &str = "
enum Troop {
  | troop  | cost | skill |
  | foot   | 6    | 3     |
  | rabble | 30   | 1     |
  | horse  | 6    | 5     |
  | giants | 4    | 40    |
}
rule fight(a: Troop, b: Troop, n: 0..30, m: 0..30) {
  uphill = no
  while n > 0 and m > 0 {
    if d2 == 1 { uphill = not uphill }
    else if 1 d(n * a.skill + m * b.skill) <= n * a.skill { m -= 1 }
    else { n -= 1 }
  }
  (won: n > 0, uphill: uphill)
}
";

fn attrition_chance([a, b]: [f64; 2], [x, y]: [f64; 2]) -> f64 {
    let mut wins = [[0.0; 32]; 32];
    for n in 1..32 {
        wins[n][0] = 1.0;
        for m in 1..32 {
            let p = n as f64 * a / (n as f64 * a + m as f64 * b);
            wins[n][m] = p * wins[n][m - 1] + (1.0 - p) * wins[n - 1][m];
        }
    }
    let blend = |x: f64| [(x as usize, 1.0 - x.fract()), (x as usize + 1, x.fract())];
    blend(x).iter().flat_map(|&(n, p)| blend(y).map(|(m, q)| p * q * wins[n][m])).sum()
}

#[test]
fn lopsided_fights_to_the_finish_balance_alike_on_any_threads() {
    let folder = TestDir::with(&[("a.wgr", ATTRITION)]);
    let line =
        "balance a.wgr fight a=all b=all --cost cost --points 50 --numbers n,m --format json";
    let run = |threads: &str| {
        let mut command = folder.command(&line.split(' ').collect::<Vec<_>>());
        let success = "if uphill then won else won and result.won";
        RunOutput::capture(command.args(["--of", success]).env("RAYON_NUM_THREADS", threads))
    };
    let alone = run("1");
    assert_eq!(alone.stdout, run("3").stdout);
    let (answer, skills) = (alone.json(), [3.0, 1.0, 5.0, 40.0]);
    let means = |costs: Vec<f64>| {
        let f = |a: usize, b: usize| {
            attrition_chance([skills[a], skills[b]], [50.0 / costs[a], 50.0 / costs[b]])
        };
        [0, 1, 2, 3].map(|a| (0..4).map(|b| f(a, b) - f(b, a)).sum::<f64>() / 3.0)
    };
    assert_near(&column(&answer, "edge"), &means(column(&answer, "cost")));
    assert_near(&means(column(&answer, "fair_cost")), &[0.0; 4]);
}

#[test]
fn a_house_rule_sets_the_rounded_costs_of_every_kind_of_type() {
    let sheet = "Unit Name,Points Cost,Shots\nBows,4,2\nHeavy Guns,5,5\n7.62mm MG,3,7\n";
    let rule = "rule hits(a: Troop, b: Troop, n: 1..20, m: 1..20) = n * a.shots + 0 * m";
    let records = format!(
        "record Troop {{ cost: Number, shots: Int }}\nconst x = Troop(2.5, 2)\nconst y = x with (shots: 5)\n{rule}"
    );
    let from_sheet = format!("enum Troop from \"units.csv\"\n{rule}");
    let all = "a=all b=all --cost";
    for (rules, arguments, costs, wanted) in [
        (VOLLEY, format!("{all} cost"), "[x.cost for x in Troop]", json!([4, 10, 14, 2])),
        (
            &from_sheet,
            format!("{all} 'Points Cost'"),
            "[x.points_cost for x in Troop]",
            json!([4, 10, 14]),
        ),
        (&records, "a=x,y b=y,x --cost cost".into(), "[x.cost, y.cost]", json!(["5/2", 6])),
    ] {
        let folder = TestDir::with(&[("a.wgr", rules), ("units.csv", sheet), ("new/notes", "")]);
        let line = format!(
            "balance a.wgr hits {arguments} --points 30 --numbers n,m --amend new/fair.wgr"
        );
        let run = folder.run_line(&line);
        assert_eq!(run.status, 0, "{}", run.transcript());
        let rolled = folder.run(&["roll", "new/fair.wgr", costs, "--format", "json"]);
        assert_eq!((&rolled.json()["value"], &*rolled.stderr), (&wanted, ""));

        folder.write("new/fair.wgr", "# mine");
        assert_refused(&folder.run_line(&line), &["fair.wgr"]);
        assert_eq!(std::fs::read(folder.path().join("new/fair.wgr")).unwrap(), b"# mine");
    }
}

#[test]
fn a_house_rule_that_would_not_check_is_not_written() {
    let rules = "record T { cost: 1..5, shots: Int }\nconst x = T(4, 1)\nconst y = T(4, 3)\n\
                 rule hits(a: T, b: T, n: 1..20, m: 1..20) = n * a.shots + 0 * m";
    let folder = TestDir::with(&[("a.wgr", rules)]);
    let line = "balance a.wgr hits a=x,y b=x,y --cost cost --points 30 --numbers n,m --amend f.wgr";
    assert_refused(&folder.run_line(line), &["12", "not written"]);
    assert!(!folder.path().join("f.wgr").exists());
}

#[test]
fn errors_name_their_cause() {
    let volley = |more: &str| balance(VOLLEY, &format!("hits {PRICED} {more}"));
    let changed =
        |from: &str, to: &str| balance(&VOLLEY.replace(from, to), &format!("hits {PRICED}"));
    assert_refused(
        &balance(CIRCLE, "fight a=rock,mob b=rock,paper"),
        &["different types", "`mob`"],
    );
    assert_refused(&balance(CIRCLE, "fight a=all b=rock"), &["only `a`"]);
    assert_refused(
        &changed("m: 1..20", "m: 1..13"),
        &["balance `slings`", "Widen `m` to more than 13"],
    );
    assert_refused(
        &changed("n: 1..20", "n: 3..20"),
        &["balance `7.62mm MG`", "`n` to fewer than 3"],
    );
    assert_refused(&changed("n: 1..20", "n: 1..9"), &["buy 12 of `7.62mm MG`", "Widen `n`"]);
    assert_refused(&changed("n * a.shots", "min(n, 8) * a.shots"), &["`slings` does no better"]);
    assert_refused(&changed("n * a.shots", "m * a.shots"), &["does no better", "worse"]);
    assert_refused(&changed("0 * m", "m * b.cost"), &["itself reads `cost`", "a.wgr:9"]);
    assert_refused(&changed("0 * m", "1 / (m - 6)"), &["The fight is `a=", "m=6`"]);
    assert_refused(&volley("--formula shots,twice"), &["`twice` depends on `shots` among"]);
    assert_refused(&volley("--formula shot"), &["Did you mean `shots`?"]);
    assert_refused(&volley("--pin pikes"), &["`pikes` is not one of the types"]);
    assert_refused(&volley("n=3"), &["Leave out `n=3`"]);
}

#[test]
fn a_cost_that_is_read_while_checking_is_still_read() {
    let records = "record Troop { cost: Int, shots: Int }\nconst bows = Troop(4, 2)\n\
        const guns = bows with (cost: bows.cost + 1, shots: 5)\n\
        rule hits(a: Troop, b: Troop, n: 1..20, m: 1..20) = n * a.shots + 0 * m\n";
    let more = "\nconst cheap = bows.cost < 8\nconst bonus = if cheap then 1 else 0\n\
                rule price(troop: Troop) = troop.cost\nconst fee = price(bows)\n";
    for (rules, sides) in [(VOLLEY, "a=all b=all"), (records, "a=bows,guns b=bows,guns")] {
        let ask = |from: &str, to: &str, rest: &str| {
            let line = format!("hits {sides} --cost cost --points 30 --numbers n,m {rest}");
            balance(&(rules.replace(from, to) + more), &line)
        };
        for read in ["bonus", "fee", "bows.cost"] {
            assert_refused(&ask("0 * m", &format!("0 * m + {read}"), ""), &["itself reads `cost`"]);
        }
        assert_refused(&ask("", "", "--of 'result + bonus'"), &["itself reads `cost`"]);
        // A default that the points replace, and a setting of a cost, are no part of the fight.
        for run in [ask("m: 1..20", "m: 1..20 = bonus", ""), ask("", "", "bows.cost=bows.cost+1")] {
            assert_eq!(run.status, 0, "{}", run.transcript());
        }
    }
}

#[test]
fn only_what_is_certain_shows_as_all_or_nothing() {
    for (rule, edges) in [
        ("a > b", ["+100%", "-100%"]),
        ("a > b and 30d6 > 30", [">+99.9%", "<-99.9%"]),
        ("a > b or 30d6 == 30", [">+99.9%", "<-99.9%"]),
        ("a > b and d10000 == 1", ["<+0.1%", ">-0.1%"]),
    ] {
        let said = balance(&format!("rule f(a: 1..2, b: 1..2) = {rule}"), "f a=all b=all").stdout;
        // Each is once a mean edge, and once in the matrix.
        let count = |edge| said.split_whitespace().filter(|word| *word == edge).count();
        assert_eq!(edges.map(count), [2, 2], "{said}");
    }
    let said = balance("rule f(a: 1..3, b: 1..3) = [0, 1/1000, 9][a] + 0 * b", "f a=all b=all");
    assert!(said.stdout.contains("<+0.01"), "{}", said.transcript());
}

#[test]
fn a_house_rule_for_costs_builds_on_those_in_the_question() {
    let quick = "extends \"a.wgr\"\namend Troop {\n| troop | shots | cost |\n| slings | 3 | 7 |\n}";
    let folder = TestDir::with(&[("a.wgr", VOLLEY), ("quick.wgr", quick), ("new/notes", "")]);
    let run = folder
        .run_line(&format!("balance a.wgr hits {PRICED} --with quick.wgr --amend new/fair.wgr"));
    assert_eq!(run.status, 0, "{}", run.transcript());
    let script = "[slings.shots] + [x.cost for x in Troop]";
    let rolled = folder.run(&["roll", "new/fair.wgr", script, "--format", "json"]);
    assert_eq!(rolled.json()["value"], json!([3, 4, 10, 14, 6]));
}

#[test]
fn the_api_answers_draws_and_can_be_cancelled() {
    let (files, stop) =
        (MemoryLoader::new().file("a.wgr", CIRCLE), Arc::new(AtomicBool::new(false)));
    let query =
        Query::new("fight").module(ModuleRef::file("a.wgr")).set("a", "all").set("b", "all");
    let mut request = BalanceRequest::new(query);
    let answer = Context::new(&files).balance(&request).unwrap();
    assert_eq!((answer.circles(), answer.edges()[0][3]), (vec![[0, 1, 2]], 4.0));
    assert!(answer.house_rule("\"a.wgr\"").is_err());
    assert!(answer.plot(720).contains("type = Rock, against = Mob: +4.00"));

    request.pricing = Some(Pricing::new("cost", 12.0, ["n", "m"]));
    let answer = Context::new(&files).balance(&request).unwrap();
    assert!(answer.house_rule("\"a.wgr\"").unwrap().contains("amend Arm"));
    assert!(answer.plot(720).contains("Listed and fair costs"));

    let is_stopped = Arc::clone(&stop);
    let stop_at_once =
        |progress: Progress| stop.store(progress.unit == "fights", Ordering::Relaxed);
    let context = Context::new(&files).on_progress(&stop_at_once);
    let error = context.cancel_when(move || is_stopped.load(Ordering::Relaxed)).balance(&request);
    assert_eq!(error.unwrap_err().refusal(), Some(Refusal::Cancelled));
}

/// As in `VOLLEY`, with 1 shot, 2 more for `Rapid Fire` and 1 for each `Barrels`.
fn balance_sheet(bows_cost: &str, arguments: &str) -> RunOutput {
    let rules = "enum Troop from \"a.csv\" { rules: Tags }
rule hits(a: Troop, b: Troop, n: 1..20, m: 1..20) =
  (n * (1 + a.rules.barrels + (if a.rules.rapid_fire then 2 else 0))) d2.count(2) + 0 * m";
    let sheet = format!(
        "Troop,Pts,To Hit,Rules\nSlings,2,4+,Foot\nBows,{bows_cost},3+,\"Foot, Rapid Fire\"\n\
         Guns,5,4+,\"Foot, Barrels 1\"\nOrgan,5,4+,\"Foot, Rapid Fire, Barrels 2\"\n"
    );
    TestDir::with(&[("a.wgr", rules), ("a.csv", &sheet), ("fair.wgr", "")]).run_line(&format!(
        "balance a.wgr hits a=all b=all --cost Pts --points 30 --numbers n,m {arguments}"
    ))
}

#[test]
fn a_formula_prices_tags_and_takes_the_sheets_headings() {
    // Slings pin a shot at 2 points.
    for (formula, weights) in [
        ("rules", &[("rapid_fire", 4.0), ("barrels", 2.0)][..]),
        ("rapid_fire,rules.barrels", &[("rapid_fire", 4.0), ("rules.barrels", 2.0)]),
        ("'To Hit,Rapid Fire,Barrels'", &[("to_hit", 0.0), ("rapid_fire", 4.0), ("barrels", 2.0)]),
    ] {
        let answer = balance_sheet("5", &format!("--formula {formula} --format json")).json();
        let found = answer["formula"]["weights"].as_object().unwrap();
        assert_eq!(found.len(), weights.len());
        for (name, weight) in weights {
            assert!((found[*name].as_f64().unwrap() - weight).abs() < 1e-5, "{found:?}");
        }
    }
    assert_refused(&balance_sheet("5", "--formula barels"), &["Did you mean `barrels`?"]);
    assert_refused(&balance_sheet("5", "--formula foot"), &["the same for every type"]);
}

#[test]
fn a_refusal_names_the_cell_or_the_file_that_is_in_the_way() {
    assert_refused(&balance_sheet("N/A", ""), &["cell B3 of a.csv holds `N/A`"]);
    assert_refused(&balance_sheet("#DIV/0!", ""), &["[spreadsheet-error]", "cell B3"]);
    assert_refused(&balance_sheet("5", "--amend fair.wgr"), &["This command never writes over"]);
}
