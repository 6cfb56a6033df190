//! The base's parameters that an override leaves out, which it passes on to `base.NAME`.
//!
//! They have no names in its body, whose own names may be the same by chance.

use super::BodyChecker;
use crate::check::definitions::{Parameter, ParameterDefault};
use crate::check::house_rules::RulebookEntry;
use crate::check::ir_builders::{assign, choose, equal};
use crate::program::{Expr, LocalId, Type};
use crate::syntax::tree::Name;

pub struct InheritedParameter<'a> {
    /// The override's copy, which has the span of the base's.
    name: &'a Name,
    local: LocalId,
    /// Holds whether it has its default, if that is worked out from other parameters.
    has_default: Option<LocalId>,
}

impl<'a> BodyChecker<'_, 'a> {
    /// Declares a callable's parameters, and gives the statements that must start its body.
    pub fn declare_parameters(
        &mut self,
        parameters: &[Parameter<'a>],
        entry: &RulebookEntry,
    ) -> Vec<Expr> {
        let (mut inherited, mut start) = (Vec::new(), Vec::new());
        for parameter @ Parameter { name, ty, span, .. } in parameters {
            if entry.inherits_parameter(*span) {
                inherited.push((parameter, self.declare_anonymous_parameter(ty.clone(), *span)));
            } else {
                self.declare_parameter(name, ty.clone());
            }
        }
        for (parameter, local) in inherited {
            let span = parameter.span;
            let is_derived = matches!(&parameter.default, Some(ParameterDefault::Call(id, reads))
                if !reads.is_empty() && !self.definitions.program.rolls_dice(&[*id]));
            let has_default = is_derived.then(|| {
                let all = (0..parameters.len()).map(|at| self.peek_local(LocalId(at), span));
                let all: Vec<_> = all.collect();
                let default = self.lower_default(parameter, |at| all.get(at).cloned());
                let flag = self.new_temporary(Type::Bool, span);
                let is_same = equal(all[local.0].clone(), default, span);
                start.push(assign(flag, is_same, span));
                flag
            });
            self.inherited.push(InheritedParameter { name: parameter.name, local, has_default });
        }
        start
    }

    /// The value for a parameter that a call omits: `default`, unless the callee is a version that
    /// this override inherits it from. A derived default follows the values that the base is given.
    pub fn pass_on(&mut self, parameter: &Parameter, default: Expr) -> Expr {
        let Parameter { name, ty, span, .. } = parameter;
        let is_heir =
            |x: &&InheritedParameter| x.name.span == name.span && !std::ptr::eq(x.name, *name);
        let Some(&InheritedParameter { local, has_default, .. }) =
            self.inherited.iter().find(is_heir)
        else {
            return default;
        };
        let given = self.read_local(local, *span);
        match has_default {
            Some(flag) => {
                choose(vec![(self.read_local(flag, *span), default)], given, ty.clone(), *span)
            }
            None => given,
        }
    }
}
