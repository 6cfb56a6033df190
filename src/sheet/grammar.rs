//! Heuristic English grammar, from word lists and suffixes, to make sentences of boolean names.

use super::names::split_identifier;

/// Verbs that take "not" after them.
const AUXILIARIES: [&str; 8] = ["is", "has", "was", "can", "may", "must", "will", "are"];
/// Verbs that could be taken for plurals.
const VERBS: [&str; 34] = [
    "draws", "loses", "takes", "holds", "keeps", "wins", "gives", "strikes", "shoots", "kills",
    "passes", "fights", "captures", "needs", "uses", "ignores", "fires", "clears", "rides",
    "falls", "retires", "routs", "flees", "recoils", "retreats", "breaks", "runs", "fails",
    "ambushes", "collides", "hampers", "blocks", "carries", "grapples",
];
const PARTICIPLES: [&str; 8] =
    ["won", "lost", "failed", "fought", "moved", "fired", "passed", "resisted"];
const PREPOSITIONS: [&str; 13] = [
    "in", "on", "at", "behind", "under", "from", "into", "out", "off", "within", "with", "near",
    "over",
];
/// Adjectives with no recognisable suffix.
const ADJECTIVES: [&str; 28] = [
    "large", "small", "light", "heavy", "fresh", "steady", "uphill", "downhill", "elite",
    "veteran", "raw", "prone", "open", "deep", "fast", "slow", "alive", "dead", "spent", "worn",
    "down", "hit", "caught", "adjacent", "frontal", "closest", "overhead", "overrun",
];

/// Whether a name starts with its own verb, as `has_routed` and `holds_together` do.
pub fn starts_with_verb(name: &str) -> bool {
    let words = split_identifier(name);
    words.first().is_some_and(|x| AUXILIARIES.contains(&&**x) || VERBS.contains(&&**x))
}

/// "unit is not in cover". A noun is something that the subject has, unless `is_category`.
pub fn flag_sentence(subject: &str, words: &str, is_category: bool, holds: bool) -> String {
    let predicate = match words.split(' ').next().unwrap_or_default() {
        _ if starts_with_verb(words) => words.into(),
        first if PARTICIPLES.contains(&first) => format!("has {words}"),
        _ if is_adjectival(words) || is_category => format!("is {words}"),
        _ if holds => return format!("{} {words}", subject_and_verb(subject, "has")),
        _ => return format!("{} no {words}", subject_and_verb(subject, "has")),
    };
    with_predicate(subject, &predicate, holds)
}

/// A sentence whose `predicate` starts with its verb: "unit does not hold together".
pub fn with_predicate(subject: &str, predicate: &str, holds: bool) -> String {
    let (verb, rest) = predicate.split_once(' ').unwrap_or((predicate, ""));
    let object = rest.split(' ').next().unwrap_or_default();
    let is_possession = verb == "has" && (matches!(object, "a" | "an") || is_plural(object));
    let takes_not = AUXILIARIES.contains(&verb) && !is_possession;
    let start = match holds {
        true => subject_and_verb(subject, verb),
        false if takes_not => subject_and_verb(subject, verb) + " not",
        false => format!("{} not {}", subject_and_verb(subject, "does"), plural_verb(verb)),
    };
    format!("{start} {rest}").replace("can not ", "cannot ").trim().into()
}

/// Whether a name certainly makes a sentence with its owner, as "in cover" and "disordered" do.
pub fn is_predicate(words: &str) -> bool {
    let first = words.split(' ').next().unwrap_or_default();
    starts_with_verb(words) || PARTICIPLES.contains(&first) || is_adjectival(first)
}

/// Quotes an enum word that would be ungrammatical after "is".
pub fn quote_if_clause(words: String) -> String {
    let is_clause = starts_with_verb(&words) || words.contains(" is ") || words.starts_with("no ");
    if is_clause { format!("“{words}”") } else { words }
}

/// "unit is", "we are"
pub fn subject_and_verb(subject: &str, verb: &str) -> String {
    match subject {
        "us" => format!("we {}", plural_verb(verb)),
        "them" => format!("they {}", plural_verb(verb)),
        "you" => format!("you {}", plural_verb(verb)),
        _ => format!("{subject} {verb}"),
    }
}

pub fn is_plural(words: &str) -> bool {
    words.ends_with('s') && !["ss", "us", "is"].iter().any(|end| words.ends_with(end))
}

/// Approximate, but enough to compare two words.
pub fn singular(word: &str) -> String {
    let word = word.to_lowercase();
    match word.strip_suffix("ies") {
        Some(stem) => format!("{stem}y"),
        None => word.strip_suffix('s').unwrap_or(&word).into(),
    }
}

fn plural_verb(verb: &str) -> String {
    let adds_es = ["sses", "shes", "ches", "xes", "oes"].iter().any(|end| verb.ends_with(end));
    match verb {
        "is" => "are".into(),
        "has" => "have".into(),
        "was" => "were".into(),
        "dies" | "lies" | "ties" => verb[..3].into(),
        _ if adds_es => verb[..verb.len() - 2].into(),
        _ => singular(verb),
    }
}

/// Whether words read well after "is".
fn is_adjectival(words: &str) -> bool {
    let ends =
        |word: &str, endings: &[&str]| word.len() > 4 && endings.iter().any(|x| word.ends_with(x));
    let (first, last) = (words.split(' ').next(), words.rsplit(' ').next());
    let endings = ["ed", "ing", "ken", "den", "ble", "ous", "ful"];
    first.is_some_and(|word| PREPOSITIONS.contains(&word) || ends(word, &["ing", "ed"]))
        || last.is_some_and(|word| ADJECTIVES.contains(&word) || ends(word, &endings))
}
