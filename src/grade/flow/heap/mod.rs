//! [`Heap`]: the [`Cell`]s and [`Object`]s that outlive a statement. They only ever grow, and the
//! heap notices when one grows after it was read, since the pass has then to be repeated.

mod escape;
mod kind;
mod mappings;
mod slots;
mod views;

pub use escape::Hazard;
pub use kind::{Kind, Role};
pub use slots::Table;

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;

use super::loss::{Cause, Loss, Sort};
use super::value::{Atom, MAX_ATOMS, Value};
use crate::base::Span;

/// A cell that has spoilt this many passes is widened whenever it grows, so that it settles.
const PATIENCE: u32 = 4;
/// Comparing a text costs this much less than operating on it.
const COMPARISONS_PER_OPERATION: usize = 16;

/// A place that holds every value that is ever put there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell(pub usize);

#[derive(Default)]
struct Content {
    value: Value,
    /// The last pass that read it.
    read_in: u32,
    /// The last pass that it spoilt, and how many it has.
    spoilt: u32,
    spoilings: u32,
}

/// Where containers are made. All that are made at one site are one [`Object`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Birthplace {
    pub frame: usize,
    pub expression: u32,
    /// Tells apart the containers that one expression makes.
    pub part: usize,
}

struct Object {
    kind: Kind,
    /// Every element, or every value of a mapping.
    all: Cell,
    /// The keys of a mapping.
    keys: Cell,
    /// A mapping's values under keys that are not literal. In a sequence it is empty for as long
    /// as `items` hold.
    loose: Cell,
    /// The elements by position, if it was made with a known length.
    items: Option<Rc<[Cell]>>,
    /// A mapping's values under literal keys, and any other object's slots.
    fields: BTreeMap<Rc<str>, Cell>,
    class: Option<usize>,
    escaped: Option<Loss>,
    /// For a list of pieces, the separator and the texts that were split.
    whole: Option<(char, Cell)>,
    is_derived: bool,
    /// It is empty while a record is as its tool made it, or until any other object escapes.
    changes: Cell,
    /// The record of which this one stands for a part.
    original: Option<usize>,
}

pub struct Heap {
    cells: Vec<Content>,
    objects: Vec<Object>,
    sites: HashMap<(Birthplace, Kind, Option<usize>, Option<usize>), usize>,
    /// The closures that unmodelled code may call, with where and how each was handed over.
    pub escaped_closures: indexmap::IndexMap<usize, Loss>,
    escaping: Vec<(Atom, Loss)>,
    hazards: [Cell; 7],
    is_draining: bool,
    pub pass: u32,
    /// Whether this pass has read something that has grown since.
    pub is_stale: bool,
    /// A measure of the time spent: expressions evaluated and atoms handled.
    pub work: usize,
    /// What long texts and many paths cost on top of that. It buys no precision, so it takes none away.
    pub toil: usize,
}

impl Heap {
    pub fn new() -> Self {
        let hazards = std::array::from_fn(Cell);
        Self {
            cells: Vec::from(hazards.map(|_| Content::default())),
            objects: Vec::new(),
            sites: HashMap::default(),
            escaped_closures: Default::default(),
            escaping: Vec::new(),
            hazards,
            is_draining: false,
            pass: 0,
            is_stale: false,
            work: 0,
            toil: 0,
        }
    }

    pub fn cell(&mut self) -> Cell {
        self.cells.push(Content::default());
        Cell(self.cells.len() - 1)
    }

    pub fn read(&mut self, cell: Cell) -> Value {
        let content = &mut self.cells[cell.0];
        content.read_in = self.pass;
        self.work += content.value.atoms().len();
        content.value.clone()
    }

    pub fn write(&mut self, cell: Cell, value: &Value, span: Span) {
        self.work += value.atoms().len();
        self.toil += value.text_weight() / COMPARISONS_PER_OPERATION;
        let content = &mut self.cells[cell.0];
        let before = (content.spoilings >= PATIENCE).then(|| content.value.clone());
        if !content.value.join(value) {
            return;
        }
        let mut dropped = Value::Empty;
        if before.is_some() || content.value.atoms().len() > MAX_ATOMS {
            self.work += content.value.atoms().len();
            (content.value, dropped) = widened(&content.value, span);
            content.spoilings = PATIENCE;
        }
        if content.read_in == self.pass && before.as_ref() != Some(&content.value) {
            self.is_stale = true;
            content.spoilings += u32::from(content.spoilt != self.pass);
            content.spoilt = self.pass;
        }
        self.escape_for(&dropped, Loss::new(span, Cause::Budget));
    }

    /// The value itself, or a wider and smaller one if it is over the budget.
    pub fn bounded(&mut self, value: Value, span: Span) -> Value {
        self.work += value.atoms().len();
        self.toil += value.text_weight() / COMPARISONS_PER_OPERATION;
        if value.atoms().len() <= MAX_ATOMS {
            return value;
        }
        let (value, dropped) = widened(&value, span);
        self.escape_for(&dropped, Loss::new(span, Cause::Budget));
        value
    }

    /// The object of a site. `length` is that of a sequence whose positions are followed.
    pub fn object(&mut self, site: Birthplace, kind: Kind, length: Option<usize>) -> usize {
        self.instance(site, kind, length, None)
    }

    /// The same, of one of the program's classes if there is a `class`.
    pub fn instance(
        &mut self,
        site: Birthplace,
        kind: Kind,
        length: Option<usize>,
        class: Option<usize>,
    ) -> usize {
        if let Some(&object) = self.sites.get(&(site, kind, length, class)) {
            return object;
        }
        self.toil += 8 + 2 * length.unwrap_or(0);
        let object = Object {
            kind,
            all: self.cell(),
            keys: self.cell(),
            loose: self.cell(),
            items: length.map(|length| (0..length).map(|_| self.cell()).collect()),
            fields: BTreeMap::new(),
            class,
            escaped: None,
            whole: None,
            is_derived: false,
            changes: self.cell(),
            original: None,
        };
        self.objects.push(object);
        self.sites
            .insert((site, kind, length, class), self.objects.len() - 1);
        self.objects.len() - 1
    }

    pub fn kind(&self, object: usize) -> Kind {
        self.objects[object].kind
    }

    /// A sequence of exactly these items.
    pub fn sequence(&mut self, site: Birthplace, kind: Kind, items: &[Value], span: Span) -> Value {
        let object = self.object(site, kind, Some(items.len()));
        self.with_items(object, items, span)
    }

    pub fn named_tuple(
        &mut self,
        site: Birthplace,
        class: usize,
        items: &[Value],
        span: Span,
    ) -> Value {
        let object = self.instance(site, Kind::Tuple, Some(items.len()), Some(class));
        self.with_items(object, items, span)
    }

    fn with_items(&mut self, object: usize, items: &[Value], span: Span) -> Value {
        let cells = self.objects[object].items.clone().unwrap_or_default();
        for (&cell, item) in cells.iter().zip(items) {
            self.write(cell, item, span);
            self.hold(object, self.objects[object].all, item, span);
        }
        Atom::Object(object).into()
    }

    /// A sequence of any length.
    pub fn collection(&mut self, site: Birthplace, elements: &Value, span: Span) -> Value {
        let object = self.object(site, Kind::List, None);
        self.add(object, elements, span);
        Atom::Object(object).into()
    }

    /// A tool's record, with a value for each of the known fields.
    pub fn record(
        &mut self,
        site: Birthplace,
        known: &'static [&'static str],
        values: &[Value],
        span: Span,
    ) -> Value {
        let object = self.object(site, Kind::Record(known), None);
        for (&name, value) in known.iter().zip(values) {
            self.put(object, &name.into(), value, span);
        }
        for cell in [self.objects[object].keys, self.objects[object].all] {
            self.write(cell, &Value::unknown(span, Cause::Input), span);
        }
        Atom::Object(object).into()
    }

    /// Changes a sequence in any way, and maybe adds these elements.
    pub fn add(&mut self, object: usize, elements: &Value, span: Span) {
        self.write(self.objects[object].loose, &Value::NONE, span);
        self.hold(object, self.objects[object].all, elements, span);
    }

    fn hold(&mut self, object: usize, cell: Cell, value: &Value, span: Span) {
        self.write(cell, value, span);
        if let Some(escaped) = self.objects[object].escaped {
            self.escape_for(value, escaped);
        }
    }

    /// The cells of a sequence's items, if nothing ever changes it.
    pub fn positions(&mut self, object: usize) -> Option<Rc<[Cell]>> {
        let cells = self.objects[object].items.clone()?;
        self.read(self.objects[object].loose)
            .is_empty()
            .then_some(cells)
    }

    pub fn items(&mut self, object: usize) -> Option<Vec<Value>> {
        Some(
            self.positions(object)?
                .iter()
                .map(|&cell| self.read(cell))
                .collect(),
        )
    }

    /// The elements of a sequence, or the values of a mapping.
    pub fn values(&mut self, object: usize) -> Value {
        self.read(self.objects[object].all)
    }

    /// What iterating over it gives.
    pub fn elements(&mut self, object: usize) -> Value {
        let Object {
            kind, keys, all, ..
        } = self.objects[object];
        self.read(if kind.is_mapping() { keys } else { all })
    }

    fn field(&mut self, object: usize, name: &str) -> Cell {
        if let Some(&cell) = self.objects[object].fields.get(name) {
            return cell;
        }
        let cell = self.cell();
        // Whoever has listed the entries has, in effect, read this one too.
        self.cells[cell.0].read_in = self.cells[self.objects[object].keys.0].read_in;
        self.objects[object].fields.insert(name.into(), cell);
        cell
    }
}

/// A small value that covers a large one, provided that the second result escapes.
fn widened(value: &Value, span: Span) -> (Value, Value) {
    let value = value.generalised(span);
    if value.atoms().len() <= MAX_ATOMS {
        return (value, Value::Empty);
    }
    let loss = value.loss().unwrap_or(Loss::new(span, Cause::Budget));
    (loss.giving(Sort::Any), value)
}
