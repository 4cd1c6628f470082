//! [`Variables`]: what each variable holds at the statement being analysed, and how branches, loops
//! and inner scopes change that. Changes are logged and undone, so no step copies all variables.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::calls::MODULE;
use super::heap::{Cell, Heap};
use super::value::Value;
use super::{At, Flow, modelled};
use crate::base::Span;
use crate::check::{Checked, Name, Slot, VarId};

/// A loop's body is analysed once for each element if there are no more than this, so that
/// `f"{name}/{name}.py"` pairs each name with itself. Nested loops share the second number.
const MAX_CASES: (usize, usize) = (16, 64);

/// A name that loop after loop uses may still hold what any of them left in it. Past this many atoms
/// it is widened, since each later loop would have to copy them.
const MAX_LEFTOVERS: usize = 64;

/// Some variables, with a value for each.
pub type Bindings = BTreeMap<VarId, Value>;

/// A variable that inner scopes can see.
#[derive(Clone, Copy)]
struct Shared {
    /// All that it ever holds.
    ever: Cell,
    /// What inner scopes assign to it.
    foreign: Cell,
}

impl Shared {
    fn new(heap: &mut Heap) -> Self {
        Self {
            ever: heap.cell(),
            foreign: heap.cell(),
        }
    }
}

pub struct Variables {
    now: Vec<Value>,
    /// The values that assignments replaced.
    trail: Vec<(VarId, Value)>,
    /// The values that they stored. Undoing a branch leaves these.
    history: Vec<(VarId, Value)>,
    globals: Vec<Shared>,
    /// By the frame that owns the variable.
    cells: HashMap<(usize, VarId), Shared>,
    /// What each loop assigns, by its frame and its iterable.
    carried: HashMap<(usize, u32), BTreeMap<VarId, Cell>>,
}

/// A moment to return to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Mark {
    trail: usize,
    history: usize,
}

impl Variables {
    pub fn new(checked: &Checked, heap: &mut Heap) -> Self {
        Self {
            now: vec![Value::Empty; checked.variables().len()],
            trail: Vec::new(),
            history: Vec::new(),
            globals: checked
                .globals()
                .iter()
                .map(|_| Shared::new(heap))
                .collect(),
            cells: HashMap::default(),
            carried: HashMap::default(),
        }
    }

    fn get(&self, variable: VarId) -> Value {
        self.now[variable.0 as usize].clone()
    }

    pub fn set(&mut self, variable: VarId, value: Value) {
        self.history.push((variable, value.clone()));
        let old = std::mem::replace(&mut self.now[variable.0 as usize], value);
        self.trail.push((variable, old));
    }

    pub fn mark(&self) -> Mark {
        Mark {
            trail: self.trail.len(),
            history: self.history.len(),
        }
    }

    pub fn undo(&mut self, mark: Mark) {
        for (variable, old) in self.trail.drain(mark.trail..).rev() {
            self.now[variable.0 as usize] = old;
        }
    }

    /// Undoes the assignments since a mark, as if they had never been made.
    pub fn forget(&mut self, mark: Mark) {
        self.undo(mark);
        self.history.truncate(mark.history);
    }

    /// The variables that may have been assigned more than once since a mark.
    pub fn rebound_since(&self, mark: Mark) -> HashSet<VarId> {
        let mut seen = HashSet::default();
        let assigned = self.history[mark.history..].iter().map(|entry| entry.0);
        assigned.filter(|&it| !seen.insert(it)).collect()
    }

    /// Undoes a branch, and gives the variables that it assigned as they were at its end.
    pub fn take_branch(&mut self, mark: Mark) -> Bindings {
        let changed = self.trail[mark.trail..]
            .iter()
            .map(|(variable, _)| (*variable, self.get(*variable)));
        let bindings = changed.collect();
        self.undo(mark);
        bindings
    }
}

impl Flow<'_> {
    /// Starts a pass: the parameters are bound, and every other global is not.
    pub(super) fn bind_globals(&mut self, params: &[Value]) {
        self.variables.forget(Mark {
            trail: 0,
            history: 0,
        });
        for (index, &variable) in self.checked.globals().iter().enumerate() {
            let name = Name {
                variable,
                slot: self.checked.variable(variable).slot,
            };
            match params.get(index) {
                Some(value) => self.assign(name, value.clone(), Span::default()),
                None if self.checked.fallback(variable).is_some() => {
                    self.unbind(name, Span::default())
                }
                None => {}
            }
        }
    }

    fn shared(&mut self, name: Name) -> Option<Shared> {
        let owner = match name.slot {
            Slot::Local(_) => return None,
            Slot::Global(index) => return Some(self.variables.globals[index as usize]),
            Slot::Cell(_) => self.frame,
            Slot::Free(_) => self
                .calls
                .enclosing(self.frame, self.checked.variable(name.variable).scope),
        };
        let cells = &mut self.variables.cells;
        Some(
            *cells
                .entry((owner, name.variable))
                .or_insert_with(|| Shared::new(&mut self.heap)),
        )
    }

    fn owns(&self, name: Name) -> bool {
        match name.slot {
            Slot::Local(_) | Slot::Cell(_) => true,
            Slot::Global(_) => self.frame == MODULE,
            Slot::Free(_) => false,
        }
    }

    /// What the running frame has put in a variable of its own.
    pub(super) fn own_value(&self, name: Name) -> Option<Value> {
        self.owns(name).then(|| self.variables.get(name.variable))
    }

    pub(super) fn load(&mut self, name: Name) -> Value {
        let now = self.variables.get(name.variable);
        match self.shared(name) {
            None => now,
            // A function that is called here and now sees the globals as they are here and now.
            Some(shared)
                if self.owns(name)
                    || (matches!(name.slot, Slot::Global(_)) && !self.is_deferred) =>
            {
                now.or(&self.heap.read(shared.foreign))
            }
            Some(shared) => self.heap.read(shared.ever),
        }
    }

    pub(super) fn assign(&mut self, name: Name, value: Value, span: Span) {
        if let Some(shared) = self.shared(name) {
            self.heap.write(shared.ever, &value, span);
            if !self.owns(name) {
                return self.heap.write(shared.foreign, &value, span);
            }
        }
        self.variables.set(name.variable, value);
    }

    /// An assignment that may be skipped.
    pub(super) fn maybe_assign(&mut self, name: Name, value: &Value, span: Span) {
        let old = self.own_value(name).unwrap_or_default();
        let value = self.heap.bounded(old.or(value), span);
        self.assign(name, value, span);
    }

    pub(super) fn unbind(&mut self, name: Name, span: Span) {
        let fallback = self.checked.fallback(name.variable);
        self.assign(
            name,
            fallback.map_or(Value::Empty, |name| modelled::predefined(name, span)),
            span,
        );
    }

    /// All that each variable has been given since a mark.
    pub(super) fn assigned_since(&mut self, mark: Mark, span: Span) -> Bindings {
        let mut all = Bindings::new();
        for (variable, value) in &self.variables.history[mark.history..] {
            self.heap.work += 1 + value.atoms().len();
            let joined = all.entry(*variable).or_default();
            joined.join(value);
            if joined.atoms().len() > super::value::MAX_ATOMS {
                *joined = self.heap.bounded(std::mem::take(joined), span);
            }
        }
        all
    }

    /// Lets each variable hold its value in `bindings` as well as the one it has.
    pub(super) fn widen_variables(&mut self, bindings: Bindings, span: Span) {
        for (variable, value) in bindings {
            let mut now = self.variables.get(variable);
            let is_crowded = now.atoms().len() > MAX_LEFTOVERS;
            if now.join(&value) {
                let now = self.heap.bounded(
                    if is_crowded {
                        now.generalised(span)
                    } else {
                        now
                    },
                    span,
                );
                self.variables.set(variable, now);
            }
        }
    }

    /// Continues after branches of which exactly one ran.
    pub(super) fn join_branches(&mut self, branches: Vec<Bindings>, span: Span) {
        let count = branches.len();
        let mut joined = BTreeMap::<VarId, (Value, usize)>::new();
        for (variable, value) in branches.into_iter().flatten() {
            let (all, assigners) = joined.entry(variable).or_default();
            *all = self.heap.bounded(std::mem::take(all).or(&value), span);
            *assigners += 1;
        }
        for (variable, (mut value, assigners)) in joined {
            if assigners < count {
                value = self
                    .heap
                    .bounded(self.variables.get(variable).or(&value), span);
            }
            self.variables.set(variable, value);
        }
    }

    /// Models a loop over `elements`, which may turn any number of times and stop anywhere.
    pub(super) fn repeat(
        &mut self,
        elements: &Value,
        at: At,
        mut body: impl FnMut(&mut Self, Value),
    ) {
        let key = (self.frame, at.expression);
        let mut carried = self.variables.carried.remove(&key).unwrap_or_default();
        let from_earlier_turns = carried
            .iter()
            .map(|(&variable, &cell)| (variable, self.heap.read(cell)))
            .collect();
        self.widen_variables(from_earlier_turns, at.span);

        let (mark, around, count) = (self.variables.mark(), self.cases, elements.atoms().len());
        self.loops += 1;
        if (2..=MAX_CASES.0).contains(&count) && around * count <= MAX_CASES.1 && self.can_afford(4)
        {
            self.cases *= count;
            for atom in elements.atoms() {
                body(self, atom.clone().into());
                self.variables.undo(mark);
            }
        } else {
            body(self, elements.clone());
            self.variables.undo(mark);
        }
        (self.loops, self.cases) = (self.loops - 1, around);

        let assigned = self.assigned_since(mark, at.span);
        self.variables.forget(mark);
        for (&variable, value) in &assigned {
            let cell = *carried.entry(variable).or_insert_with(|| self.heap.cell());
            // The head of the loop needed it, whether or not it had a cell by then.
            self.heap.read(cell);
            self.heap.write(cell, value, at.span);
        }
        self.variables.carried.insert(key, carried);
        // Loops and handlers around this one must learn of each assignment, even of one that adds nothing here.
        self.variables.history.extend(assigned.clone());
        self.widen_variables(assigned, at.span);
    }
}
