//! The limits: that the page lists them, and that exceeding them is an error.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::support::{TestDir, fractions, wgr};

#[test]
fn the_page_lists_every_limit_and_no_other() {
    let root = env!("CARGO_MANIFEST_DIR");
    let mut declared = BTreeSet::new();
    for file in walkdir::WalkDir::new(format!("{root}/src")).into_iter().flatten() {
        let text = fs::read_to_string(file.path()).unwrap_or_default();
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        for limit in text.split("Limit { max: ").skip(1) {
            let (most, rest) = limit.split_once(", unit: \"").unwrap();
            // A fuzzer has lower limits, which the page leaves out.
            let most = most.rsplit("else { ").next().unwrap().trim_end_matches(" }");
            let what = rest.split('"').next().unwrap();
            declared.insert(format!("| {} | {what} |", most.replace('_', ",")));
        }
    }
    let page = fs::read_to_string(format!("{root}/docs/limits.md")).unwrap();
    let tables = page.split("| At most | Of |").skip(1);
    let listed = tables.flat_map(|rest| rest.lines().skip(2).take_while(|row| !row.is_empty()));
    assert_eq!(listed.map(String::from).collect::<BTreeSet<_>>(), declared);
}

#[test]
fn lists_that_share_their_items_cannot_double_for_ever() {
    let doublings: String = (0..40).map(|n| format!("a{} = [a{n}, a{n}]; ", n + 1)).collect();
    let run = wgr(&["odds", &format!("a0 = [x for x in 1..(2000 * d1)]; {doublings} a40 == a40")]);
    assert_eq!(run.status, 1);
    assert!(run.stderr.contains("limit of 20,000,000 steps"), "{}", run.transcript());
}

#[test]
fn a_sample_that_would_take_minutes_is_offered_and_not_started() {
    let run = wgr(&["odds", "50000d6.beats(50000d6)"]);
    assert_eq!(run.status, 1);
    assert!(run.stderr.contains("--trials 1000"), "{}", run.transcript());
}

#[test]
fn a_long_chain_of_rolls_stays_exact() {
    // Adding a d2 swaps odd and even half of the time, however often it is done.
    let chain = "total = mod(total + d2, 2)\n".repeat(2000);
    assert_eq!(fractions(&format!("total = 0\n{chain}total")), "0: 1/2, 1: 1/2");
}

#[track_caller]
fn assert_refused(line: &str, words: &str) {
    let run = TestDir::with(&[]).run_line(line);
    assert!(run.status == 1 && run.stderr.contains(words), "{}", run.transcript());
}

#[test]
fn many_rolls_are_refused_once_their_rate_is_plain() {
    // Going through a list counts a step for each item, and takes the test little time.
    let list = "a = [i for i in 1..1000]; a += a; a += a; a += a; a += a";
    let long =
        format!("roll '{list}; n = 0; for _ in 1..700 {{ n += a.count(0) }}; n' --times 999");
    assert_refused(&long, "steps in all the rolls");
    assert_refused(&format!("roll '{list}; a' --times 5000"), "values in all the results");
}

#[test]
fn a_sample_may_not_hold_too_many_values() {
    let rules = "const a = [i for i in 1..100000]\n(list: a, die: d1000)";
    let run = TestDir::with(&[("a.wgr", rules)]).run_line("odds a.wgr --trials 999");
    assert!(run.stderr.contains("values in all the results"), "{}", run.transcript());
}

#[test]
fn a_trial_has_one_limit_on_steps_however_many_loops_share_it() {
    // Each loop takes 6,000,000 steps.
    let loops = "for _ in 1..60 { n += a.count(== n) }\n".repeat(4);
    let rules = format!("const a = [i for i in 1..100000]\nn = d6\n{loops}n");
    let run = TestDir::with(&[("a.wgr", &rules)]).run_line("odds a.wgr --trials 1");
    assert!(run.stderr.contains("steps in one roll"), "{}", run.transcript());
}

#[test]
fn a_mean_with_a_vast_denominator_is_refused() {
    let line = "odds '1 / (d100000 + 1000000000000000000)' --fractions";
    assert_refused(line, "limit on work");
}

/// A long `match` is searched, so this one has every kind of arm that the search must keep.
#[test]
fn a_long_match_gives_the_first_arm_that_fits() {
    type Arm = (String, Box<dyn Fn(i64, i64) -> bool>);
    let arm = |n: i64| -> Arm {
        let (k, j) = (3 * n, n % 3 + 1);
        match n % 6 {
            0 => (format!("({k}, _)"), Box::new(move |x, _| x == k)),
            1 => (
                format!("({k}..{}, {j})", k + 7),
                Box::new(move |x, y| y == j && (k..=k + 7).contains(&x)),
            ),
            2 => (format!("(<= {k}, 2+)"), Box::new(move |x, y| x <= k && y >= 2)),
            3 => (format!("({k}, _), ({}, _)", k + 4), Box::new(move |x, _| x == k || x == k + 4)),
            4 => (
                format!("({k}..{}, _) if y < 3", k + 2),
                Box::new(move |x, y| y < 3 && (k..=k + 2).contains(&x)),
            ),
            _ if n % 60 == 5 => {
                (format!("(_, _) if x + y == {k}"), Box::new(move |x, y| x + y == k))
            }
            _ => (format!("(< {k}, _)"), Box::new(move |x, _| x < k)),
        }
    };
    for kept in [|_| true, |n| n % 6 != 3, |n| matches!(n % 6, 0 | 1 | 4), |n| n % 6 == 5]
        as [fn(i64) -> bool; 4]
    {
        let arms: Vec<_> = (1..=240).filter(|n| kept(*n)).map(arm).collect();
        let text: String =
            arms.iter().enumerate().map(|(at, x)| format!("{} => {at}\n", x.0)).collect();
        let mut ways = BTreeMap::new();
        for (x, y) in (1..=733).flat_map(|x| (1..=3).map(move |y| (x, y))) {
            *ways.entry(arms.iter().position(|arm| arm.1(x, y)).unwrap_or(999)).or_insert(0) += 1;
        }
        // 733 is prime, so only a 3 can cancel.
        let show = |(arm, ways): (&usize, &i32)| match ways % 3 {
            0 => format!("{arm}: {}/733", ways / 3),
            _ => format!("{arm}: {ways}/2199"),
        };
        let odds = fractions(&format!("x = d733\ny = d3\nmatch (x, y) {{\n{text}_ => 999\n}}"));
        assert_eq!(odds, ways.iter().map(show).collect::<Vec<_>>().join(", "));
    }
}

#[test]
fn a_rule_with_many_names_and_branches_keeps_each_apart() {
    // Each name is the one before plus 1, by a branch or a loop; the first roll alone returns early.
    let step = |n: usize| match n % 3 {
        0 => format!("x{n} = x{}\nif k > 1 then x{n} += 1\n", n - 1),
        1 => format!("x{n} = x{}\nfor _ in 1..1 {{ x{n} += 1 }}\n", n - 1),
        _ => format!("if k == 1 then return x{0}\nx{n} = x{0} + 1\n", n - 1),
    };
    let steps: String = (1..=200).map(step).collect();
    let rule = format!("rule f(k: Int) {{\nx0 = k\n{steps}x200 + x70\n}}\nf(d3)");
    assert_eq!(fractions(&rule), "2: 1/3, 274: 1/3, 276: 1/3");
}

#[test]
fn a_long_run_of_branches_stays_exact() {
    // The result is that of the last line to apply.
    let lines: String = (1..=60).map(|n| format!("if d2 == 1 then x = {}\n", n % 2)).collect();
    let odds = fractions(&format!("x = 0\n{lines}x"));
    // An odd line is the last with chance 1/4 + 1/16 + …, to 30 terms.
    let (all, odd) = (1_u64 << 60, ((1_u64 << 60) - 1) / 3);
    assert_eq!(odds, format!("0: {}/{all}, 1: {odd}/{all}", all - odd));
}

#[test]
fn only_the_first_hundred_mistakes_are_shown() {
    let lines: String = (0..300).map(|n| format!("const c{n} = unknown_{n}\n")).collect();
    let found = wgr::check("rules.wgr", &lines);
    assert_eq!(found.len(), 101);
    assert!(found[100].to_string().contains("100 mistakes shown"), "{}", found[100]);
}
