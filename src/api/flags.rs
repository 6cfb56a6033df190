//! The command line's vocabulary. `Question` shares it, as it quotes commands.

use crate::source::Vocabulary;

pub const FLAGS: &Vocabulary = &Vocabulary {
    of: "--of",
    given: "--given",
    play: "--play",
    at: "--at",
    fractions: "--fractions",
    trials: "--trials",
    seed: "--seed",
    dice: "--dice",
    choices: "--choices",
    target: "--target",
    filter: "--where",
    best: "--best",
    worst: "--worst",
    per: "--per",
    cost: "--cost",
    points: "--points",
    numbers: "--numbers",
    pin: "--pin",
    formula: "--formula",
    csv: "--format csv",
    json: "--format json",
    update: "wgr test --update",
};
