//! A sweep's JSON: serialised whole, or written a cell at a time.

use serde::{Serialize, Serializer};

use super::{Cell, Sweep, typed_inputs};
use crate::report::json::{self, Array, Object, OddsRecord};

#[derive(Serialize)]
struct SweepRecord<Cells, Ranking> {
    cells: Cells,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<TargetRecord>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ranking: Option<Ranking>,
}

#[derive(Serialize)]
struct RankingRecord<Unranked> {
    ranked: usize,
    tied: usize,
    unranked: Vec<Unranked>,
}

#[derive(Serialize)]
struct UnrankedRecord<'a, Inputs> {
    error: &'a str,
    cells: usize,
    inputs: Inputs,
}

#[derive(Serialize)]
struct TargetRecord {
    figure: f64,
    cells: Vec<usize>,
}

#[derive(Serialize)]
struct CellRecord<'a, Inputs> {
    inputs: Inputs,
    #[serde(skip_serializing_if = "Option::is_none")]
    rank: Option<usize>,
    #[serde(flatten)]
    odds: OddsRecord<'a>,
}

impl Sweep {
    fn ranking_record(&self) -> Option<impl Serialize> {
        let (ranking, inputs) = (self.ranking.as_ref()?, &self.sweep.inputs);
        let unranked = ranking.unranked.iter().map(|failure| UnrankedRecord {
            error: &failure.message,
            cells: failure.cell_count,
            inputs: Object(|| typed_inputs(inputs, failure.first_position)),
        });
        Some(RankingRecord {
            ranked: ranking.ranked,
            tied: ranking.tied,
            unranked: unranked.collect(),
        })
    }

    fn target_record(&self) -> Option<TargetRecord> {
        Some(TargetRecord { figure: self.target.as_ref()?.wanted.to_f64(), cells: self.marked() })
    }
}

impl Serialize for Sweep {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        SweepRecord {
            cells: Array(|| self.cells()),
            target: self.target_record(),
            ranking: self.ranking_record(),
        }
        .serialize(serializer)
    }
}

impl Cell<'_> {
    fn odds_record(&self) -> OddsRecord<'_> {
        let solved = self.cell.solution.as_ref().map(|solution| (solution, &self.sweep.shape));
        OddsRecord(solved.map_err(|error| error.message.as_str()))
    }
}

impl Serialize for Cell<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        CellRecord {
            inputs: Object(|| self.typed_inputs()),
            rank: self.rank(),
            odds: self.odds_record(),
        }
        .serialize(serializer)
    }
}

/// A sweep's JSON, written a cell at a time. The caller may drain it between cells.
#[derive(Default)]
pub struct SweepJson {
    pub bytes: Vec<u8>,
    has_cells: bool,
    /// Each input's latest value, and its JSON as an object. Most are the same in the next cell.
    inputs: Vec<(Option<crate::program::Value>, Vec<u8>)>,
}

impl SweepJson {
    /// Writes what serialising the cell would.
    pub fn push(&mut self, cell: Cell) {
        let out = &mut self.bytes;
        let is_first = !std::mem::replace(&mut self.has_cells, true);
        out.extend(if is_first { &b"{\"cells\":[\n"[..] } else { b",\n" });
        out.extend(b"{\"inputs\":{");
        self.inputs.resize(cell.sweep.inputs.len(), Default::default());
        for (position, ((name, value), (latest, text))) in
            cell.typed_inputs().zip(&mut self.inputs).enumerate()
        {
            if latest.as_ref() != Some(value.0) {
                *latest = Some(value.0.clone());
                text.clear();
                json::write(text, &Object(|| std::iter::once((&name, &value))), &[]);
            }
            out.extend((position > 0).then_some(b','));
            out.extend(&text[1..text.len() - 1]);
        }
        out.push(b'}');
        if let Some(rank) = cell.rank() {
            out.extend(format!(",\"rank\":{rank}").bytes());
        }
        let opening = out.len();
        json::write(out, &cell.odds_record(), &[]);
        out[opening] = b',';
    }

    pub fn finish(mut self, sweep: &Sweep) -> String {
        self.bytes.extend(b"\n]");
        if let Some(target) = sweep.target_record() {
            self.bytes.extend(b",\"target\":");
            json::write(&mut self.bytes, &target, &[]);
        }
        if let Some(ranking) = sweep.ranking_record() {
            self.bytes.extend(b",\"ranking\":");
            json::write(&mut self.bytes, &ranking, &[]);
        }
        String::from_utf8(self.bytes).unwrap_or_default() + "}\n"
    }
}
