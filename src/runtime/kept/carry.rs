//! [`Carry`]: what a run takes from earlier ones, and leaves for later ones.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use super::thaw::Thawed;
use super::{Group, Item, Kept, Provenance, freeze};
use crate::runtime::prelude::*;

pub struct Carry<'a> {
    pub groups: Vec<&'a Arc<Group>>,
    /// The values of the last parameters, each with the position of its group.
    pub params: &'a [(usize, Parcel)],
    /// The members of those groups that the program does not read. It may still change what they hold.
    pub passengers: &'a [(String, usize, Item)],
    /// The globals to keep, with their positions.
    pub wanted: Vec<(&'a str, usize)>,
    /// The `class` statements that a later run can repeat.
    pub classes: Vec<ClassSite>,
    pub kept: Kept,
}

/// The value of one parameter.
pub enum Parcel {
    Ready(Item),
    /// A function to call once the program has made the classes of these members again. It
    /// finishes the group, and returns a tuple of these items.
    Waiting {
        classes: Vec<usize>,
        items: Vec<Item>,
    },
}

/// A `class` statement.
pub struct ClassSite {
    pub start: u32,
    /// The positions of the globals that it reads. None is bound again after it.
    pub inputs: Vec<(usize, InputUse)>,
}

/// What a `class` statement does with a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InputUse {
    Whole,
    Attribute,
    Call,
}

#[derive(Default)]
struct Passengers(RefCell<Vec<(String, Value)>>);

impl Passengers {
    fn board(vm: &mut Vm, thawed: &Thawed, items: &[(String, Item)]) {
        let values = items
            .iter()
            .map(|(name, item)| (name.clone(), thawed.value(item)));
        vm.state::<Self>().0.borrow_mut().extend(values);
    }
}

/// The function of a [`Parcel::Waiting`].
struct Finisher {
    group: Arc<Group>,
    thawed: RefCell<Option<Thawed>>,
    /// Each with the position of its global.
    classes: Vec<(Item, usize)>,
    items: Vec<Item>,
    passengers: Vec<(String, Item)>,
}

impl Instance for Finisher {
    const NAME: &'static str = "function";
}

impl Object for Finisher {
    fn class(&self) -> &'static Type {
        &crate::runtime::types::singleton::OBJECT
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, vm: &mut Vm, _: &Value, _: Args) -> Result<Value> {
        let Some(mut thawed) = self.thawed.take() else {
            return Err(Error::type_error("these values have been taken already"));
        };
        let classes = (self.classes.iter()).map(|(item, global)| (item, &vm.globals()[*global]));
        thawed.finish(&self.group, classes)?;
        Passengers::board(vm, &thawed, &self.passengers);
        Ok(Value::tuple(
            self.items.iter().map(|item| thawed.value(item)),
        ))
    }
}

impl Carry<'_> {
    /// Adds the last parameters.
    pub(in crate::runtime) fn unpack(&self, vm: &mut Vm, params: &mut Vec<Value>) -> Result<()> {
        let mut next_code = vm.compiled().codes.len();
        // Both lists are in the order of the groups.
        let (mut parcels, mut riders) = (self.params, self.passengers);
        for (position, &group) in self.groups.iter().enumerate() {
            let (own, own_riders);
            (own, parcels) = parcels.split_at(parcels.partition_point(|it| it.0 == position));
            (own_riders, riders) = riders.split_at(riders.partition_point(|it| it.1 == position));
            let passengers = own_riders
                .iter()
                .map(|(name, _, item)| (name.clone(), item.clone()));
            let passengers = Vec::from_iter(passengers);
            let mut thawed = Thawed::begin(group, next_code)?;
            next_code += group.functions.len();
            params.extend(own.iter().filter_map(|(_, parcel)| match parcel {
                Parcel::Ready(item) => Some(thawed.value(item)),
                Parcel::Waiting { .. } => None,
            }));
            if let Some((_, Parcel::Waiting { classes, items })) = own.last() {
                let class = |&member: &usize| {
                    let (name, item) = &group.members[member];
                    let (_, global) = self.wanted.iter().find(|(global, _)| global == name)?;
                    Some((item.clone(), *global))
                };
                let finisher = Finisher {
                    group: Arc::clone(group),
                    thawed: RefCell::new(Some(thawed)),
                    classes: classes.iter().filter_map(class).collect(),
                    items: items.clone(),
                    passengers,
                };
                params.push(finisher.into());
            } else {
                thawed.finish(group, [])?;
                Passengers::board(vm, &thawed, &passengers);
            }
        }
        Ok(())
    }

    /// Keeps the globals that are bound, and the passengers that none of them replaces.
    pub(in crate::runtime) fn pack(&mut self, vm: &mut Vm) -> Result<()> {
        let passengers = vm.state::<Passengers>().0.take();
        let globals = (self.wanted.iter()).map(|&(name, position)| (name, &vm.globals()[position]));
        let mut roots = BTreeMap::new();
        roots.extend(passengers.iter().map(|(name, value)| (&**name, value)));
        roots.extend(globals.filter(|(_, value)| !matches!(value, Value::Unbound)));
        let read = |site: &ClassSite| {
            let inputs = site
                .inputs
                .iter()
                .map(|&(position, usage)| (&vm.globals()[position], usage));
            (site.start, inputs.collect())
        };
        let inputs: HashMap<_, _> = self.classes.iter().map(read).collect();
        let codes = &vm.compiled().codes;
        self.kept = freeze::freeze(&roots, &inputs, &|code| match codes.get(code) {
            Some(code) => Provenance::Text(code.start),
            None => Provenance::Carried(code - codes.len()),
        })?;
        Ok(())
    }
}
