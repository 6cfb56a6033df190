//! Plans derived from a question's own: for some of its inputs, for one field of its result, or with
//! its faults in their written order.

use std::mem::discriminant;

use super::{FaceSource, Kernel, KernelKind, Plan, PoolSpec, Rewrite};
use crate::program::{Type, Value};

#[derive(Clone, Default)]
pub struct Variant {
    pub disabled: &'static [Rewrite],
    /// Constants for some of the entry's flattened parameters, by position.
    pub fixed_inputs: Vec<(usize, Value)>,
    /// The only column of the result that is wanted, and its type.
    pub column: Option<(usize, Type)>,
    pub keeps_aborts_in_order: bool,
}

impl Plan {
    pub(super) fn derive(&self, variant: Variant) -> Self {
        let cancellation = self.cancellation.clone();
        Self { variant, cancellation, ..Self::new(&self.program, self.entry) }
    }

    /// Whether some inputs give the length of a loop that is worth unrolling.
    pub fn has_static_inputs(&self) -> bool {
        !self.exact_code().static_inputs.is_empty() && !self.has_games()
    }

    /// Whether the exact engine runs the same kinds of kernel for both, with the same unlimited
    /// explosions. It is false for cards and games, whose kernels do not show what was merged.
    pub fn has_kernels_like(&self, other: &Self) -> bool {
        let is_unlimited = |source: &FaceSource<_>| match source {
            FaceSource::Dice(dice) => Some(dice.has_unlimited_explosion()),
            FaceSource::Repeats(_) => Some(false),
            FaceSource::Deck(_) => None,
        };
        let outline = |kernel: &Kernel| {
            let sources = kernel.kind.pools().iter().flat_map(PoolSpec::face_sources);
            let explosions: Vec<_> = sources.map(is_unlimited).collect::<Option<_>>()?;
            let is_game = matches!(kernel.kind, KernelKind::Play(_));
            (!is_game).then(|| (discriminant(&kernel.kind), explosions))
        };
        let [one, other]: [Option<Vec<_>>; 2] =
            [self, other].map(|plan| plan.exact_code().kernels.iter().map(outline).collect());
        one.is_some() && one == other
    }

    /// A plan for these inputs alone, if they give the length of a loop that is worth unrolling.
    pub(in crate::odds) fn specialised(&self, inputs: &[Value]) -> Option<Self> {
        let wanted = self.has_static_inputs().then(|| &self.exact_code().static_inputs)?;
        let parameters = self.program[self.entry].locals.iter().zip(inputs);
        let values = parameters.flat_map(|(parameter, input)| {
            leaves(&parameter.ty).into_iter().map(move |(path, _)| input.field_at(&path))
        });
        let fixed_inputs = values.cloned().enumerate().filter(|x| wanted.contains(&x.0)).collect();
        Some(self.derive(Variant { fixed_inputs, ..self.variant.clone() }))
    }

    /// The plan that says how the rules abort, if this one says only whether they can.
    pub(in crate::odds) fn with_aborts_in_order(&self) -> Option<Self> {
        let variant = || Variant { keeps_aborts_in_order: true, ..self.variant.clone() };
        self.exact_code().reorders_aborts.then(|| self.derive(variant()))
    }

    /// The path to each leaf field of the result, and a plan for that field alone.
    pub fn fields(&self) -> &[(Vec<usize>, Self)] {
        self.fields.get_or_init(|| {
            let leaves = leaves(self.result_type()).into_iter().enumerate();
            let plan = |(column, (path, ty)): (usize, (_, &Type))| {
                let column = Some((column, ty.clone()));
                (path, self.derive(Variant { column, ..self.variant.clone() }))
            };
            leaves.map(plan).collect()
        })
    }
}

/// The path to each leaf field and its type, in the order of a row's columns.
pub fn leaves(ty: &Type) -> Vec<(Vec<usize>, &Type)> {
    match ty {
        Type::Record(record) => {
            let fields = record.fields.iter().enumerate().flat_map(|(at, field)| {
                let inner = leaves(&field.ty).into_iter();
                inner.map(move |(path, ty)| ([&[at], &path[..]].concat(), ty))
            });
            fields.collect()
        }
        Type::Nothing | Type::Never => Vec::new(),
        _ => vec![(Vec::new(), ty)],
    }
}
