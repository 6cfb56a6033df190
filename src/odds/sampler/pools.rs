//! Rolls pools for the sampler.
//!
//! A small pool's statistics are sampled from an alias table of their exact distribution. Other
//! pools are thrown die by die. The choice depends only on the pool, so that threads agree.

use rand::{Rng, RngExt};

use super::alias::AliasTable;
use super::interpreter::{TrialInterpreter, TrialResult, fail_at};
use crate::odds::die::{ResolvedDie, RethrowRule, check_draw_count};
use crate::odds::exact::small_pool_distribution;
use crate::odds::plan::{
    Aggregate, CallSite, DiceGroup, DiceSpec, FaceSource, Kernel, KernelKind, PoolSpec, Repr,
    SlotRow, Statistic, Var,
};
use crate::odds::row_set::RowSet;
use crate::program::{Explosion, Fault, Value};
use crate::source::{Span, limits};

const MAX_CACHE_BYTES: usize = 4 << 20;

/// One kernel's alias tables, keyed by arguments; `None` where it is thrown die by die.
#[derive(Default)]
pub struct AliasCache {
    /// The table of a kernel that has no arguments.
    pub nullary: Option<AliasTable>,
    arguments: RowSet,
    tables: Vec<Option<AliasTable>>,
    bytes: usize,
}

impl AliasCache {
    pub fn new(kernel: &Kernel) -> Self {
        Self { arguments: RowSet::new(kernel.parameters.len()), ..Self::default() }
    }
}

impl TrialInterpreter<'_> {
    /// Samples from the kernel's nullary table. Returns `false` if it has none.
    #[inline(always)]
    pub fn roll_from_table(&mut self, site: &CallSite) -> bool {
        let Some(table) = &self.tables[site.kernel].nullary else { return false };
        self.machine.load(&site.outputs, table.sample(self.rng.next_u64()));
        true
    }

    /// The cache index of a call's table, for the arguments now in its registers.
    pub fn prepare_table(&mut self, site: &CallSite) -> TrialResult<usize> {
        let (kernel, arguments) =
            (&self.code.kernels[site.kernel], self.machine.row(&site.arguments));
        let cache = &mut self.tables[site.kernel];
        if cache.bytes > MAX_CACHE_BYTES {
            *cache = AliasCache::new(kernel);
        }
        let position = cache.arguments.intern_hashed(&arguments);
        if position == cache.tables.len() {
            let distribution = small_pool_distribution(self.code, kernel, &mut self.machine);
            let mut table =
                distribution.map(|(cells, probabilities)| AliasTable::new(cells, &probabilities));
            if arguments.is_empty() {
                cache.nullary = table.take();
            }
            cache.bytes += 100 + table.as_ref().map_or(0, AliasTable::bytes);
            cache.tables.push(table);
            // Building a table counts as no steps.
            self.poll()?;
        }
        Ok(position)
    }

    pub fn roll_pool(&mut self, kernel: &Kernel, site: &CallSite) -> TrialResult<()> {
        let position = self.prepare_table(site)?;
        let cache = &self.tables[site.kernel];
        if let Some(table) = cache.tables[position].as_ref().or(cache.nullary.as_ref()) {
            self.machine.load(&site.outputs, table.sample(self.rng.next_u64()));
            return Ok(());
        }
        let first = self.faces.len();
        let results = match &kernel.kind {
            KernelKind::Pool(pool) => self.throw_pool(pool, kernel.span)?,
            KernelKind::Beats(contest) => self.throw_beats(&contest.pools, kernel.span)?,
            _ => SlotRow::new(),
        };
        self.faces.truncate(first);
        self.machine.load(&site.outputs, &results);
        Ok(())
    }

    fn throw_pool(&mut self, pool: &PoolSpec<CallSite>, span: Span) -> TrialResult<SlotRow> {
        if let Some(results) = self.histogram(pool, span)? {
            return Ok(results);
        }
        let first = self.throw(pool, span)?;
        let faces = &mut self.faces[first..];
        if pool.statistics.iter().any(Statistic::depends_on_rank) {
            faces.sort_unstable();
        }
        let mut results = SlotRow::new();
        for statistic in &pool.statistics {
            let value = if statistic.views.is_empty() && statistic.aggregate == Aggregate::Sum {
                faces.iter().try_fold(0_i64, |sum, face| sum.checked_add(*face))
            } else {
                let statistic = statistic.map(|var| self.machine.value(*var));
                let interner = &mut self.machine.interner;
                statistic.evaluate(faces, pool.face_repr, interner, &mut self.scratch)
            };
            results.push(value.ok_or(Fault::Overflow).map_err(fail_at(span))?);
        }
        Ok(results)
    }

    /// Additive statistics of more plain dice than sides, computed from a histogram of faces.
    fn histogram(&mut self, pool: &PoolSpec<CallSite>, span: Span) -> TrialResult<Option<SlotRow>> {
        let Some(DiceGroup { count, face_source: FaceSource::Dice(dice) }) = pool.only_group()
        else {
            return Ok(None);
        };
        let DiceSpec { reroll: None, explosion: None, .. } = dice else { return Ok(None) };
        let die = self.resolve(dice, span)?;
        let count = self.machine.get(count.register) as usize;
        if count < die.sides || !pool.statistics.iter().all(Statistic::is_additive) {
            return Ok(None);
        }
        self.charge_steps(count, span)?;
        self.scratch.clear();
        self.scratch.resize(die.sides, 0);
        for _ in 0..count {
            self.scratch[self.rng.random_range(0..die.sides as u32) as usize] += 1;
        }
        let total = |statistic: &Statistic<_>| {
            let statistic = statistic.map(|var| self.machine.value(*var));
            let mut each = die.faces().zip(&self.scratch);
            each.try_fold(0_i64, |total, (face, dice)| {
                total.checked_add(statistic.contribution(&face).checked_mul(*dice)?)
            })
        };
        let totals: Option<SlotRow> = pool.statistics.iter().map(total).collect();
        totals.map(Some).ok_or(Fault::Overflow).map_err(fail_at(span))
    }

    /// The sampler's only contest is a lone `beats`.
    fn throw_beats(&mut self, pools: &[PoolSpec<CallSite>; 2], span: Span) -> TrialResult<SlotRow> {
        let (first, second) = (self.throw(&pools[0], span)?, self.throw(&pools[1], span)?);
        let (ours, theirs) = self.faces[first..].split_at_mut(second - first);
        ours.sort_unstable();
        theirs.sort_unstable();
        let pairs = ours.iter().rev().zip(theirs.iter().rev());
        Ok(SlotRow::from_elem(pairs.filter(|(ours, theirs)| ours > theirs).count() as i64, 1))
    }

    fn resolve(&self, dice: &DiceSpec<Var>, span: Span) -> TrialResult<ResolvedDie> {
        ResolvedDie::new(&dice.map(|var| self.machine.value(*var))).map_err(fail_at(span))
    }

    /// Appends a pool's faces to `self.faces`, and returns where they start.
    fn throw(&mut self, pool: &PoolSpec<CallSite>, span: Span) -> TrialResult<usize> {
        let first = self.faces.len();
        for group in &pool.groups {
            self.throw_group(group, pool.face_repr, span)?;
        }
        Ok(first)
    }

    fn throw_group(
        &mut self,
        group: &DiceGroup<CallSite>,
        repr: Repr,
        span: Span,
    ) -> TrialResult<()> {
        let (first, count) = (self.faces.len(), self.machine.get(group.count.register));
        match &group.face_source {
            FaceSource::Dice(dice) => {
                let die = self.resolve(dice, span)?;
                self.charge_steps(count as usize, span)?;
                (0..count).try_for_each(|_| self.throw_die(&die, first, span))?;
            }
            FaceSource::Repeats(item) => {
                for _ in 0..count {
                    let face = self.call(item)?.first();
                    self.faces.extend(face.map(|register| self.machine.get(*register)));
                }
            }
            FaceSource::Deck(deck) => {
                let deck = self.machine.value(*deck);
                let count = check_draw_count(count, deck.items().len()).map_err(fail_at(span))?;
                self.charge_steps(deck.items().len(), span)?;
                self.scratch.clear();
                self.scratch.extend(0..deck.items().len() as i64);
                for _ in 0..count {
                    let drawn = self.rng.random_range(0..self.scratch.len() as u32) as usize;
                    let card = &deck.items()[self.scratch.swap_remove(drawn) as usize];
                    self.faces.push(self.machine.interner.encode(repr, card));
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn throw_die(&mut self, die: &ResolvedDie, pool_start: usize, span: Span) -> TrialResult<()> {
        let mut face = self.random_face(die);
        let mut throws = 0;
        while die.reroll.as_ref().is_some_and(|rule| should_rethrow(rule, &face, throws)) {
            self.charge_steps(1, span)?;
            (face, throws) = (self.random_face(die), throws + 1);
        }
        self.faces.push(face.as_int());
        let Some((explosion, rule)) = &die.explosion else { return Ok(()) };
        throws = 0;
        while should_rethrow(rule, &face, throws) {
            self.charge_steps(1, span)?;
            (face, throws) = (self.random_face(die), throws + 1);
            let earlier = if *explosion == Explosion::Add { self.faces.pop() } else { None };
            let total = face.as_int().checked_add(earlier.unwrap_or_default());
            self.faces.push(total.ok_or(Fault::Overflow).map_err(fail_at(span))?);
            if self.faces.len() - pool_start > limits::DICE.max {
                return Err(fail_at(span)(Fault::Limit(limits::DICE)));
            }
        }
        Ok(())
    }

    #[inline]
    fn random_face(&mut self, die: &ResolvedDie) -> Value {
        die.face(self.rng.random_range(0..die.sides as u32) as usize)
    }
}

fn should_rethrow(rule: &RethrowRule, face: &Value, throws: u64) -> bool {
    rule.limit != Some(throws) && rule.pattern.matches(face)
}
