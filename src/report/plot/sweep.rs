//! Plots a sweep: lines for a numeric input, bars for a categorical one, heat maps for several.

use super::bars::{BarChart, BarRow, MAX_ROWS};
use super::colour_map::ColourMap;
use super::data::{Datum, Dimension};
use super::figure::{Figure, MAX_PANELS, Panel};
use super::heat_map::{self, HeatMap, MAX_CELLS};
use super::lines::{LINE_STYLES, LineChart, Series};
use super::odds::part_title;
use super::{FigureSpec, Wording};
use crate::check::SweepInput;
use crate::program::Type;
use crate::report::matrix::layout::{self, Matrices};
use crate::report::matrix::wording::{
    display_units, failure_messages, format_number, is_variant_measure, placeholder,
    ranking_heading, remarks, target_remarks, visible_measures,
};
use crate::report::units::DisplayUnit;
use crate::source::english::capitalise;
use crate::study::MetricKind::{Mean, ProbabilityOf};
use crate::study::{RESULT, SweepGrid, SweepTarget, value_indices};

/// A longer fraction would crowd out the chart, so it is given as a decimal.
const MAX_FRACTION_WIDTH: usize = 11;

pub fn sweep(grid: &SweepGrid, target: Option<&SweepTarget>, spec: &FigureSpec) -> String {
    let measures = visible_measures(grid);
    let field = |measure: usize| grid.part(measure).map(|part| &part.name);
    let groups: Vec<_> = measures.chunk_by(|&a, &b| field(a) == field(b)).collect();
    let (figure, units, has_fields) = (Figure::default(), display_units(grid), groups.len() > 1);
    let wording = &spec.wording;
    let mut builder =
        FigureBuilder { grid, wording, target, units, has_fields, figure, cells: 0, omitted: 0 };
    let matrices = layout::matrices(grid);
    for group in groups {
        match &matrices {
            Some(matrices) => builder.add_heat_maps(group, matrices),
            None if builder.figure.panels.len() >= MAX_PANELS => builder.omitted += 1,
            None => builder.add_single_input(group, &list_dimension(grid, wording)),
        }
    }
    let mut figure = builder.figure;
    figure.findings.extend(ranking_heading(grid));
    let remedy =
        format!("give fewer settings, or pick one figure with {}", grid.shape.vocabulary.of);
    figure.note_omitted(builder.omitted, &remedy);
    figure.notes.extend(target.into_iter().flat_map(|target| target_remarks(grid, target)));
    figure.notes.extend(remarks(grid));
    figure.note_failures(failure_messages(grid));
    figure.to_svg(spec)
}

/// Takes the measures in groups: all the enum variants of one field together, and any other
/// measure alone.
struct FigureBuilder<'a> {
    grid: &'a SweepGrid,
    wording: &'a Wording,
    target: Option<&'a SweepTarget>,
    units: Vec<DisplayUnit>,
    has_fields: bool,
    figure: Figure,
    /// The total number of heat-map cells so far.
    cells: usize,
    omitted: usize,
}

impl FigureBuilder<'_> {
    fn add_single_input(&mut self, group: &[usize], input: &Dimension) {
        let first = group[0];
        let heading = if self.has_fields { self.field_name(first) } else { String::new() };
        let (axis_title, format) = (self.axis_title(first), self.units[first].into());
        let reference_line = self.reference_line(first);
        if input.is_continuous() && group.len() <= LINE_STYLES.len() {
            let series = group.iter().zip(LINE_STYLES).map(|(&measure, style)| Series {
                name: self.variant_name(measure).unwrap_or_default(),
                style,
                data: (0..self.grid.size()).map(|cell| self.datum(cell, measure)).collect(),
            });
            let lines = LineChart::new(input.clone(), axis_title, format, series.collect());
            self.figure.add(heading, LineChart { reference_line, ..lines });
        } else if self.grid.inputs.is_empty() {
            let label = |measure| self.variant_name(measure).unwrap_or_default();
            let rows =
                group.iter().map(|&measure| BarRow::new(&label(measure), self.datum(0, measure)));
            let bars = BarChart::new("", &axis_title, format, rows.collect());
            self.figure.add(heading, BarChart { reference_line, ..bars });
        } else if is_variant_measure(self.grid, first) {
            let labels = group.iter().filter_map(|&measure| self.variant_name(measure)).collect();
            let variants = Dimension { name: self.field_name(first), labels, numbers: Vec::new() };
            let colour_map = self.colour_map(group);
            let datum = |cell: usize, variant: usize| self.datum(cell, group[variant]);
            let heat_map = match input.is_continuous() {
                true => HeatMap::new([&variants, input], &colour_map, |y, x| datum(x, y)),
                false => HeatMap::new([input, &variants], &colour_map, datum),
            };
            self.figure.panels.extend([Panel::new(heading, heat_map), Panel::new("", colour_map)]);
            let notes = [input, &variants].into_iter().filter_map(heat_map::omission_note);
            self.figure.notes.extend(notes);
        } else {
            let labels = input.labels.iter().enumerate().take(MAX_ROWS);
            let rows = labels.map(|(cell, label)| BarRow::new(label, self.datum(cell, first)));
            let bars = BarChart::new(&input.name, &axis_title, format, rows.collect());
            self.figure.add(heading, BarChart { reference_line, ..bars });
            self.figure.notes.extend(BarChart::omission_note(input));
        }
    }

    /// A heat map per measure and combination of the `outer` inputs, with one shared colour bar.
    fn add_heat_maps(&mut self, group: &[usize], Matrices { outer, axes, blocks }: &Matrices) {
        let (colour_map, drawn) = (self.colour_map(group), self.figure.panels.len());
        for (measure, block) in group.iter().flat_map(|&m| blocks.iter().map(move |b| (m, b))) {
            if self.figure.panels.len() >= MAX_PANELS || self.cells >= MAX_CELLS {
                self.omitted += 1;
                continue;
            }
            let is_named = self.has_fields || is_variant_measure(self.grid, measure);
            let name =
                is_named.then(|| capitalise(&measure_label(self.grid, measure, self.wording)));
            let settings =
                (!outer.is_empty()).then(|| format_settings(outer, block.outer, self.wording));
            let heading = name.into_iter().chain(settings).collect::<Vec<_>>().join(", with ");
            let dimensions = [
                &to_dimension(axes[0], &block.rows, self.wording),
                &to_dimension(axes[1], &block.columns, self.wording),
            ];
            let cell = |row, column| {
                let cell = block.cell(self.grid, row, column);
                cell.map(|cell| self.datum(cell, measure)).unwrap_or_default()
            };
            let heat_map = HeatMap::new(dimensions, &colour_map, cell);
            self.figure.add(heading, heat_map);
            self.cells += heat_map::cell_count(dimensions);
            self.figure.notes.extend(dimensions.into_iter().filter_map(heat_map::omission_note));
        }
        if self.figure.panels.len() > drawn {
            self.figure.add("", colour_map);
        }
    }

    fn datum(&self, cell: usize, measure: usize) -> Datum {
        let Some(number) = self.grid.number(cell, measure) else {
            return Datum::new(None, placeholder(self.grid, cell));
        };
        let mut number = number.clone();
        number.fraction.take_if(|fraction| fraction.to_string().len() > MAX_FRACTION_WIDTH);
        let is_marked =
            self.target.is_some_and(|target| self.grid.is_at_crossing(cell, measure, target));
        Datum { text: format_number(&number, self.units[measure]), number: Some(number), is_marked }
    }

    fn variant_name(&self, measure: usize) -> Option<String> {
        let ProbabilityOf(variant) = &self.grid.metrics[measure].kind else { return None };
        let part = self.grid.part(measure).filter(|_| is_variant_measure(self.grid, measure))?;
        Some(self.wording.value(&part.ty.show(variant)))
    }

    fn field_name(&self, measure: usize) -> String {
        self.wording.name(measured(self.grid, measure))
    }

    fn axis_title(&self, measure: usize) -> String {
        match measured(self.grid, measure) {
            _ if !is_variant_measure(self.grid, measure) => {
                measure_label(self.grid, measure, self.wording)
            }
            RESULT => "chance".into(),
            text => format!("chance of each value of {}", self.wording.expression(text)),
        }
    }

    fn reference_line(&self, measure: usize) -> Option<(f64, String)> {
        let threshold = self.target.filter(|target| target.applies_to(measure))?.wanted;
        Some((threshold.to_f64(), format!("target {threshold}")))
    }

    fn colour_map(&self, group: &[usize]) -> ColourMap {
        let ranges = group.iter().filter_map(|&measure| self.grid.range(measure));
        let values = ranges.flat_map(<[f64; 2]>::from);
        ColourMap::new(self.axis_title(group[0]), values, self.units[group[0]].into())
    }
}

/// The field that a measure reads, what `of` asked for, or the condition.
fn measured(grid: &SweepGrid, measure: usize) -> &str {
    match grid.part(measure) {
        Some(part) => part_title(part, &grid.shape),
        None => grid.shape.given.as_deref().unwrap_or_default(),
    }
}

/// `mean of Hits`, `chance that Loser is Defender`, or for the result itself `chance of Hit`.
pub(super) fn measure_label(grid: &SweepGrid, measure: usize, wording: &Wording) -> String {
    let (text, ty) = (measured(grid, measure), grid.part(measure).map(|part| &part.ty));
    match (&grid.metrics[measure].kind, ty) {
        (Mean, _) => format!("mean of {}", wording.expression(text)),
        (ProbabilityOf(word), Some(ty @ Type::Enum(_))) => match wording.value(&ty.show(word)) {
            word if text == RESULT => format!("chance of {word}"),
            word => format!("chance that {} is {word}", wording.expression(text)),
        },
        _ if text == RESULT => "chance".into(),
        _ => format!("chance {}", wording.clause(text)),
    }
}

/// The cells in their order. Only those of one input that is not ranked lie along a number line.
fn list_dimension(grid: &SweepGrid, wording: &Wording) -> Dimension {
    let positions = &grid.positions;
    match &grid.inputs[..] {
        [] => Dimension::default(),
        [input] if grid.ranking.is_none() => to_dimension(input, positions, wording),
        [input] => Dimension { numbers: Vec::new(), ..to_dimension(input, positions, wording) },
        inputs => Dimension {
            name: "Settings".into(),
            labels: positions
                .iter()
                .map(|&position| format_settings(inputs, position, wording))
                .collect(),
            numbers: Vec::new(),
        },
    }
}

/// `Press = 1, Parry = 0`
fn format_settings(inputs: &[SweepInput], position: usize, wording: &Wording) -> String {
    let choices = inputs.iter().zip(value_indices(inputs, position));
    let each = choices
        .map(|(x, at)| format!("{} = {}", wording.name(&x.name), wording.input_value(x, at)));
    each.collect::<Vec<_>>().join(", ")
}

fn to_dimension(input: &SweepInput, indices: &[usize], wording: &Wording) -> Dimension {
    let numbers = indices.iter().filter(|_| input.ty.is_number());
    Dimension {
        name: wording.name(&input.name),
        labels: indices.iter().map(|&index| wording.input_value(input, index)).collect(),
        numbers: numbers.map(|&index| input.values[index].as_float()).collect(),
    }
}
