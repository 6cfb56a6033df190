//! The values of a rule's locals, as a copy-on-write array.
//!
//! Every branch copies and then merges them. Sharing unchanged chunks keeps that cheap in a long
//! rule, which has many locals and many branches.

use std::rc::Rc;

use super::FlatValue;

const CHUNK: usize = 64;

#[derive(Clone, Default)]
pub struct Locals(Vec<Rc<Vec<Option<FlatValue>>>>);

impl Locals {
    pub fn get(&self, local: usize) -> Option<&FlatValue> {
        self.0.get(local / CHUNK)?.get(local % CHUNK)?.as_ref()
    }

    pub fn set(&mut self, local: usize, flat: Option<FlatValue>) {
        self.0.resize_with(self.0.len().max(local / CHUNK + 1), Rc::default);
        let chunk = Rc::make_mut(&mut self.0[local / CHUNK]);
        chunk.resize(chunk.len().max(local % CHUNK + 1), None);
        chunk[local % CHUNK] = flat;
    }

    /// Combines two later versions of these locals. `combine` may be skipped for a local that
    /// neither has changed.
    pub fn merge(
        &self,
        sides: [&Self; 2],
        mut combine: impl FnMut(Option<&FlatValue>, Option<&FlatValue>) -> Option<FlatValue>,
    ) -> Self {
        let chunks = (0..sides[0].0.len().max(sides[1].0.len())).map(|index| {
            let versions = || sides.into_iter().filter_map(|side| side.0.get(index));
            if let Some(old) = self.0.get(index)
                && versions().all(|chunk| Rc::ptr_eq(chunk, old))
            {
                return Rc::clone(old);
            }
            let length = versions().map(|chunk| chunk.len()).max().unwrap_or(0);
            let locals = index * CHUNK..index * CHUNK + length;
            Rc::new(locals.map(|x| combine(sides[0].get(x), sides[1].get(x))).collect())
        });
        Self(chunks.collect())
    }
}
