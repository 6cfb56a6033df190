//! Property tests that compare the interval algorithms with brute-force enumeration.

use std::sync::Arc;

use num_rational::Rational64;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::program::ComparisonOperator::*;
use crate::program::{Bounds, EnumType, PatternTest, d66_faces};
use crate::source::FileId;

/// A type, representative values of it, and the operands that patterns pick from.
#[derive(Clone, Debug)]
struct TestDomain {
    ty: Type,
    values: Vec<Value>,
    operands: Vec<Value>,
}

fn domains() -> Vec<TestDomain> {
    let parts = |most: i64, parts: i64| -> Vec<_> {
        (-most..=most).map(|numerator| Value::number(Rational64::new(numerator, parts))).collect()
    };
    let domain = |ty, values, operands| TestDomain { ty, values, operands };
    let whole = |numbers: &[i64]| numbers.iter().copied().map(Value::Int).collect();
    let words = ["a", "b", "c"].map(String::from).into();
    let letters = Type::Enum(Arc::new(EnumType::new(0, "Letter", words, false)));
    let positions: Vec<_> = (0..3).map(Value::Word).collect();
    let booleans = vec![Value::Bool(false), Value::Bool(true)];
    vec![
        domain(Type::INT, parts(3, 1), parts(2, 1)),
        domain(Type::Int(Bounds::new(-1, 2)), whole(&[-1, 0, 1, 2]), parts(6, 2)),
        domain(Type::D66, d66_faces().map(Value::Int).collect(), whole(&[9, 11, 16, 18, 21, 66])),
        domain(Type::Number, parts(5, 4), parts(2, 2)),
        domain(letters, positions.clone(), positions),
        domain(Type::Bool, booleans.clone(), booleans),
    ]
}

fn pattern(domain: &TestDomain) -> impl Strategy<Value = Pattern<Value>> + use<> {
    let operand = || prop::sample::select(domain.operands.clone());
    let comparison = prop::sample::select(vec![Equal, NotEqual, Less, AtMost, Greater, AtLeast]);
    let test = prop_oneof![
        1 => Just(PatternTest::Wildcard),
        6 => (comparison, operand()).prop_map(|(how, operand)| PatternTest::Compare(how, operand)),
        2 => (operand(), operand()).prop_map(|(x, y)| PatternTest::Between(x.clone().min(y.clone()), x.max(y))),
    ];
    prop::collection::vec(test, 1..=2).prop_map(Pattern)
}

type TestRow = (Vec<Option<Pattern<Value>>>, bool);

fn tables() -> impl Strategy<Value = (Vec<TestDomain>, Vec<TestRow>)> {
    prop::collection::vec(prop::sample::select(domains()), 1..=3).prop_flat_map(|keys| {
        let patterns: Vec<_> =
            keys.iter().map(|key| prop::option::weighted(0.95, pattern(key))).collect();
        (Just(keys), prop::collection::vec((patterns, prop::bool::weighted(0.1)), 0..9))
    })
}

fn ladders() -> impl Strategy<Value = (TestDomain, Vec<Pattern<Value>>)> {
    prop::sample::select(domains()[..3].to_vec())
        .prop_flat_map(|key| (prop::collection::vec(pattern(&key), 0..4), Just(key)))
        .prop_map(|(rungs, key)| (key, rungs))
}

fn line(number: usize) -> Span {
    Span::new(FileId::default(), number, number)
}

fn table(types: impl IntoIterator<Item = Type>, rows: Vec<TestRow>) -> CaseMatrix {
    let rows = rows.into_iter().zip((0..).map(line));
    let row = |((patterns, has_guard), span)| CaseRow { patterns, has_guard, span, column: None };
    CaseMatrix {
        table: Some("t".into()),
        span: Span::default(),
        keys: types.into_iter().map(|ty| KeyColumn { name: "key".into(), ty }).collect(),
        rows: rows.map(row).collect(),
    }
}

fn combinations(keys: &[TestDomain]) -> Vec<Vec<Value>> {
    keys.iter().fold(vec![Vec::new()], |shorter, key| {
        let longer = |start: Vec<Value>| {
            key.values.iter().map(move |value| [&start[..], std::slice::from_ref(value)].concat())
        };
        shorter.into_iter().flat_map(longer).collect()
    })
}

/// Whether any row unconditionally matches `values`. Marks the rows that they may reach.
fn try_rows(rows: &[TestRow], values: &[Value], reached: &mut [bool]) -> bool {
    rows.iter().zip(reached).any(|((patterns, has_guard), reached)| {
        let fits =
            patterns.iter().zip(values).all(|(p, x)| p.as_ref().is_none_or(|p| p.matches(x)));
        *reached |= fits;
        fits && !has_guard && patterns.iter().all(Option::is_some)
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1815),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn holes_and_unreachable_rows_are_those_that_brute_force_finds((keys, rows) in tables()) {
        let cases = table(keys.iter().map(|key| key.ty.clone()), rows.clone());
        let axes = cases.axes();
        let witnesses = usefulness::compute_usefulness(&axes, &cases.rows).unwrap().witnesses;
        let mut reached = vec![false; rows.len()];
        let mut unmatched = combinations(&keys);
        unmatched.retain(|values| !try_rows(&rows, values, &mut reached));
        for witness in witnesses {
            let shows = |values: &Vec<Value>| {
                axes.iter().zip(values).zip(&witness).all(|((axis, x), interval)| interval.contains(&axis.position(x)))
            };
            let shown = combinations(&keys).into_iter().filter(shows).count();
            prop_assert!(shown > 0 && shown == unmatched.iter().filter(|values| shows(values)).count());
        }

        let (errors, warnings): (Vec<_>, Vec<_>) = check_cases(cases).into_iter().partition(|d| d.is_error());
        prop_assert_eq!(errors.is_empty(), unmatched.is_empty());
        let warned: Vec<_> = warnings.iter().filter_map(|warning| warning.span()).collect();
        let unreached: Vec<_> = (0..rows.len()).filter(|&row| !reached[row]).map(line).collect();
        prop_assert_eq!(warned, unreached);
    }

    #[test]
    fn gaps_and_overlaps_are_those_that_brute_force_finds((key, patterns) in ladders()) {
        let rungs = patterns.iter().map(|pattern| RungPattern { pattern: pattern.clone(), word: "w".into(), span: line(0) });
        let found = check_ladder(LadderCoverage {
            name: "L".into(),
            span: line(0),
            key: KeyColumn { name: "key".into(), ty: key.ty.clone() },
            rungs: rungs.collect(),
        });
        let has_code = |code| found.iter().any(|diagnostic| diagnostic.code == code);
        let rungs_for = |value| patterns.iter().filter(|pattern| pattern.matches(value)).count();
        prop_assert_eq!(has_code("ladder-gap"), key.values.iter().any(|value| rungs_for(value) == 0));
        prop_assert_eq!(has_code("ladder-overlap"), key.values.iter().any(|value| rungs_for(value) > 1));
        let outside = patterns.iter().any(|pattern| !key.values.iter().any(|value| pattern.matches(value)));
        prop_assert_eq!(has_code("rung-outside"), outside);
    }
}

#[test]
fn a_long_table_stays_within_the_limit() {
    let key = |comparison, number| Some(Pattern::from_comparison(comparison, Value::Int(number)));
    let rows = (1..=5000).rev().flat_map(|least| {
        (1..=4).map(move |column| (vec![key(AtLeast, least), key(Equal, column)], false))
    });
    let types = [Bounds::new(0, 5000), Bounds::new(1, 4)].map(Type::Int);
    let found: Vec<_> =
        check_cases(table(types, rows.collect())).into_iter().map(|d| d.code).collect();
    assert_eq!(found, ["table-hole"]);
}
