//! [`Matcher`], which is `difflib.SequenceMatcher`.

use std::cell::RefCell;
use std::rc::Rc;

use super::edits::{self, Edit};
use super::matching::{self, Block, Index, Standing};
use crate::runtime::meter::Held;
use crate::runtime::prelude::*;
use crate::runtime::types::sequence::afford;

pub static MATCHER: Type = Type {
    module: Some("difflib"),
    constructor: Some(native!(
        "SequenceMatcher" => (Matcher::new)(vm, isjunk = Value::None, a = "".into(), b = "".into(), autojunk = true)
    )),
    methods: natives! {
        find_longest_match(vm, self, alo = 0, ahi = None, blo = 0, bhi = None),
        get_grouped_opcodes(self, n = 3),
        get_matching_blocks(vm, self),
        get_opcodes(vm, self),
        quick_ratio(vm, self),
        ratio(vm, self),
        real_quick_ratio(self),
        set_seq1(self, a),
        set_seq2(vm, self, b),
        set_seqs(vm, self, a, b),
    },
    getters: natives! {
        "a" => (|matcher: &Matcher| matcher.sides().0)(self),
        "b" => (|matcher: &Matcher| matcher.state.borrow().b.clone())(self),
        b2j(self),
        "bjunk" => (|matcher| standing(matcher, Standing::Junk))(self),
        "bpopular" => (|matcher| standing(matcher, Standing::Popular))(self),
    },
    ..Type::named("SequenceMatcher")
};

static MATCH: Type = Type {
    module: Some("difflib"),
    ..Type::named("Match")
};

/// The class `difflib.Match`.
pub struct MatchClass(pub Obj);

impl Default for MatchClass {
    fn default() -> MatchClass {
        MatchClass(Obj::new(NamedTupleClass::native(
            &MATCH,
            &["a", "b", "size"],
        )))
    }
}

fn as_match(vm: &mut Vm, Block { a, b, size }: Block) -> Tuple {
    let class = vm.state::<MatchClass>().0.clone();
    Tuple::named(class, vec![a.into(), b.into(), size.into()])
}

struct Matcher {
    is_junk: Value,
    autojunk: bool,
    /// Never borrowed across a call that takes the VM, since `is_junk` may reach the matcher.
    state: RefCell<State>,
}

#[derive(Default, Clone)]
struct State {
    a: Value,
    b: Value,
    index: Rc<Index>,
    found: Option<Rc<Found>>,
}

/// What matching the two sequences gave.
struct Found {
    blocks: Vec<Block>,
    edits: RefCell<Vec<Edit>>,
    _held: Held,
}

impl Matcher {
    fn new(vm: &mut Vm, is_junk: Value, a: Value, b: Value, autojunk: bool) -> Result<Matcher> {
        let matcher = Matcher {
            is_junk,
            autojunk,
            state: RefCell::default(),
        };
        set_seqs(vm, &matcher, a, b).map(|()| matcher)
    }

    fn sides(&self) -> (Value, Rc<Index>) {
        let state = self.state.borrow();
        (state.a.clone(), state.index.clone())
    }

    fn found(&self, vm: &mut Vm) -> Result<Rc<Found>> {
        let known = self.state.borrow().found.clone();
        if let Some(found) = known {
            return afford(16 * found.blocks.len()).map(|()| found);
        }
        let (a, index) = self.sides();
        let blocks = index.against(vm, &a)?.blocks()?;
        let edits = edits::between(&blocks);
        let found = Rc::new(Found {
            _held: Held::new(size_of_val(&blocks[..]) + size_of_val(&edits[..])),
            blocks,
            edits: edits.into(),
        });
        self.state.borrow_mut().found = Some(found.clone());
        Ok(found)
    }
}

fn set_seq1(matcher: &Matcher, a: Value) {
    let mut state = matcher.state.borrow_mut();
    if !state.a.is(&a) {
        (state.a, state.found) = (a, None);
    }
}

fn set_seq2(vm: &mut Vm, matcher: &Matcher, b: Value) -> Result<()> {
    if !matcher.state.borrow().b.is(&b) {
        let index = Rc::new(Index::new(vm, &b, &matcher.is_junk, matcher.autojunk)?);
        let mut state = matcher.state.borrow_mut();
        (state.b, state.index, state.found) = (b, index, None);
    }
    Ok(())
}

fn set_seqs(vm: &mut Vm, matcher: &Matcher, a: Value, b: Value) -> Result<()> {
    set_seq1(matcher, a);
    set_seq2(vm, matcher, b)
}

fn find_longest_match(
    vm: &mut Vm,
    matcher: &Matcher,
    a_start: i64,
    a_end: Option<i64>,
    b_start: i64,
    b_end: Option<i64>,
) -> Result<Tuple> {
    let (a, index) = matcher.sides();
    let mut pair = index.against(vm, &a)?;
    let within = |start: i64, end: Option<i64>, len: usize| match (start, end.unwrap_or(len as i64))
    {
        (start @ 0.., end @ 0..) if end as usize <= len => Ok(start as usize..end as usize),
        _ => Err(Error::index_error("a bound is outside its sequence")),
    };
    let (a_len, b_len) = pair.lengths();
    let (a, b) = (
        within(a_start, a_end, a_len)?,
        within(b_start, b_end, b_len)?,
    );
    Ok(as_match(vm, pair.longest(a, b)?))
}

fn get_matching_blocks(vm: &mut Vm, matcher: &Matcher) -> Result<Value> {
    let found = matcher.found(vm)?;
    let blocks = found.blocks.iter();
    Ok(Value::list(blocks.map(|&block| as_match(vm, block))))
}

fn get_opcodes(vm: &mut Vm, matcher: &Matcher) -> Result<Value> {
    Ok(Value::list(matcher.found(vm)?.edits.borrow().iter()))
}

fn get_grouped_opcodes(this: Value, context: i64) -> Iter {
    super::lazily(move |vm, groups| {
        let Some(matcher) = this.downcast::<Matcher>() else {
            return Err(Error::type_error(
                "get_grouped_opcodes() needs a SequenceMatcher",
            ));
        };
        let hunks = edits::hunks(&mut matcher.found(vm)?.edits.borrow_mut(), context)?;
        hunks
            .iter()
            .try_for_each(|hunk| groups.push(Value::list(hunk)))
    })
}

fn ratio(vm: &mut Vm, matcher: &Matcher) -> Result<f64> {
    Ok(matching::ratio_of(&matcher.found(vm)?.blocks))
}

fn quick_ratio(vm: &mut Vm, matcher: &Matcher) -> Result<f64> {
    let (a, index) = matcher.sides();
    Ok(index.against(vm, &a)?.ratio_in_any_order())
}

fn real_quick_ratio(matcher: &Matcher) -> Result<f64> {
    let (a, index) = matcher.sides();
    Ok(matching::ratio_by_length(a.length()?, index.len()))
}

fn b2j(matcher: &Matcher) -> Result<Dict> {
    let (index, places) = (matcher.sides().1, Dict::new());
    afford(index.len())?;
    for (item, kind) in index.kinds() {
        if kind.standing == Standing::Ordinary {
            places.insert(item, Value::list(kind.places.iter().copied()))?;
        }
    }
    Ok(places)
}

fn standing(matcher: &Matcher, wanted: Standing) -> Result<Set> {
    let (index, items) = (matcher.sides().1, Set::new(Table::new(), false));
    meter::charge(index.len())?;
    for (item, _) in index.kinds().filter(|(_, kind)| kind.standing == wanted) {
        items.add(item.clone())?;
    }
    Ok(items)
}

impl Instance for Matcher {
    const NAME: &'static str = "SequenceMatcher";
    const HOLDS_VALUES: bool = true;
}

impl Object for Matcher {
    fn class(&self) -> &'static Type {
        &MATCHER
    }

    fn duplicate(&self, vm: &mut Vm, _: &Value, copier: &mut Copier) -> Result<Value> {
        let mut state = self.state.borrow().clone();
        (state.a, state.b) = (copier.part(vm, &state.a)?, copier.part(vm, &state.b)?);
        Ok(Value::from(Matcher {
            is_junk: self.is_junk.clone(),
            autojunk: self.autojunk,
            state: state.into(),
        }))
    }

    fn drop_values(&self) {
        self.state.take();
    }
}
