//! [`Group::outline`]: as much of some kept values as a grade may rely on.

use foldhash::HashMap;

use super::{Content, Group, Item, Kind};
use crate::base::Value;
use crate::runtime::value::DictKind;

/// With more items than this in all, no container is described.
const MOST_ITEMS: usize = 20_000;
/// No path is longer.
const LONGEST_TEXT: usize = 4096;

impl Group {
    /// Copies of the values that one program gets from this group, with `Opaque` for each part that a
    /// copy would misrepresent: an object that is reached twice, or one whose type a copy lacks. Those
    /// are empty, but for a `Path`, which has its text.
    pub fn outline(&self, items: &[&Item]) -> Vec<Value> {
        let (mut visits, mut pending) = (HashMap::<usize, usize>::default(), items.to_vec());
        let mut met = 0;
        while let Some(item) = pending.pop() {
            let Content::Node(index) = item.0 else {
                continue;
            };
            let count = visits.entry(index).or_default();
            *count += 1;
            if *count == 1 {
                met += self.nodes[index].items.len();
                if met > MOST_ITEMS {
                    visits.clear();
                    break;
                }
                pending.extend(&self.nodes[index].items);
            }
        }
        let describe = |item: &&Item| self.describe(item, &visits, Value::MAX_DEPTH);
        items.iter().map(describe).collect()
    }

    fn describe(&self, item: &Item, visits: &HashMap<usize, usize>, room: usize) -> Value {
        let index = match &item.0 {
            Content::None => return Value::None,
            Content::Bool(truth) => return (*truth).into(),
            Content::Int(number) => return (*number).into(),
            Content::Float(bits) => return f64::from_bits(*bits).into(),
            Content::Text(text) => return (**text).into(),
            Content::Node(index) => index,
            _ => return Value::Opaque(String::new()),
        };
        let node = &self.nodes[*index];
        let is_alone = room > 0 && visits.get(index) == Some(&1);
        let inner = |item| self.describe(item, visits, room - 1);
        match &node.kind {
            Kind::Str(text) if text.len() <= LONGEST_TEXT => (**text).into(),
            Kind::Path(text, _) if text.len() <= LONGEST_TEXT => Value::Opaque((**text).into()),
            Kind::List if is_alone => Value::List(node.items.iter().map(inner).collect()),
            Kind::Tuple if is_alone => Value::Tuple(node.items.iter().map(inner).collect()),
            Kind::Dict(DictKind::Plain) if is_alone => {
                let pairs = node.items[1..].chunks_exact(2);
                Value::Dict(pairs.map(|it| (inner(&it[0]), inner(&it[1]))).collect())
            }
            Kind::Dict(DictKind::Record) if is_alone => {
                let fields = node.items[1..]
                    .chunks_exact(2)
                    .map(|it| Some((inner(&it[0]).as_str()?.to_owned().into(), inner(&it[1]))));
                (fields.collect::<Option<_>>()).map_or(Value::Opaque(String::new()), Value::Record)
            }
            _ => Value::Opaque(String::new()),
        }
    }
}
