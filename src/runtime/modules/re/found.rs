//! [`Match`]: the groups that a `Scan` found. Offsets become Python's indices only when they are
//! asked for.

use super::regex::Scan;
use super::replace::Output;
use crate::pattern::{Captures, Pattern};
use crate::runtime::meter::Held;
use crate::runtime::prelude::*;

const WHOLE: &Value = &Value::Int(0);

pub(super) static MATCH: Type = Type {
    methods: natives! {
        group(self, *groups),
        groups(self, default = &Value::None),
        groupdict(self, default = &Value::None),
        "start" => (|found: &Match, group| {
            span(found, group).map(|span| span.0)
        })(self, group = WHOLE, /),
        "end" => (|found: &Match, group| {
            span(found, group).map(|span| span.1)
        })(self, group = WHOLE, /),
        span(self, group = WHOLE, /),
        expand(self, template),
    },
    getters: natives! {
        "string" => (|found: &Match| found.scan.subject.value())(self),
        "re" => (|found: &Match| found.scan.regex.clone())(self),
        "pos" => (|found: &Match| found.scan.subject.index(found.scan.origin))(self),
        "endpos" => (|found: &Match| found.scan.subject.index(found.scan.search.end))(self),
        "lastindex" => (|found: &Match| found.captures.last_index())(self),
        lastgroup(self),
        regs(self),
    },
    ..Type::named("re.Match")
};

pub(super) struct Match {
    scan: Scan,
    captures: Captures,
    _held: Held,
}

impl Match {
    #[inline]
    pub fn new(scan: Scan, captures: Captures) -> Match {
        let held = Held::new(16 * scan.regex.pattern().groups());
        Match {
            scan,
            captures,
            _held: held,
        }
    }

    fn pattern(&self) -> &Pattern {
        self.scan.regex.pattern()
    }

    /// The number of the group that a number or a name means.
    #[inline]
    fn number(&self, group: &Value) -> Result<usize> {
        let number = match (group.as_int(), group.plain()) {
            (Some(number), _) => usize::try_from(number)
                .ok()
                .filter(|&number| number <= self.pattern().groups()),
            (None, Value::Str(name)) => self.pattern().group_named(name),
            (None, _) => None,
        };
        number.ok_or_else(|| Error::index_error("no such group"))
    }

    #[inline]
    fn text(&self, group: usize, default: &Value) -> Result<Value> {
        let Some(span) = self.captures.get(group) else {
            return Ok(default.clone());
        };
        self.scan.subject.slice(span)
    }

    fn indices(&self, group: usize) -> (i64, i64) {
        let subject = &self.scan.subject;
        self.captures.get(group).map_or((-1, -1), |span| {
            (subject.index(span.start), subject.index(span.end))
        })
    }
}

fn group(found: &Match, groups: &[Value]) -> Result<Value> {
    let text = |group| found.text(found.number(group)?, &Value::None);
    match groups {
        [] => text(WHOLE),
        [only] => text(only),
        _ => groups
            .iter()
            .map(text)
            .collect::<Result<Tuple>>()
            .map(Value::from),
    }
}

fn groups(found: &Match, default: &Value) -> Result<Tuple> {
    (1..=found.pattern().groups())
        .map(|group| found.text(group, default))
        .collect()
}

fn groupdict(found: &Match, default: &Value) -> Result<Dict> {
    let groups = Dict::new();
    found
        .pattern()
        .group_names()
        .try_for_each(|(name, group)| groups.insert(name, found.text(group, default)?))?;
    Ok(groups)
}

fn span(found: &Match, group: &Value) -> Result<(i64, i64)> {
    Ok(found.indices(found.number(group)?))
}

fn expand(found: &Match, template: &Value) -> Result<Value> {
    let mut output = Output::new(&found.scan.subject);
    found
        .scan
        .regex
        .replacement(template)?
        .write(&found.captures, &mut output)?;
    Ok(output.finish())
}

fn lastgroup(found: &Match) -> Option<&str> {
    let last = found.captures.last_index()?;
    found
        .pattern()
        .group_names()
        .find(|&(_, group)| group == last)
        .map(|(name, _)| name)
}

fn regs(found: &Match) -> Value {
    Value::tuple((0..=found.pattern().groups()).map(|group| found.indices(group)))
}

impl Instance for Match {
    const NAME: &'static str = "re.Match";
}

impl Object for Match {
    fn class(&self) -> &'static Type {
        &MATCH
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        let text: String = self
            .text(0, &Value::None)?
            .repr()?
            .chars()
            .take(50)
            .collect();
        write!(
            out,
            "<re.Match object; span={:?}, match={text}>",
            self.indices(0)
        );
        Ok(())
    }

    fn truth(&self) -> bool {
        true
    }

    fn get_item(&self, _: &mut Vm, _: &Value, key: &Value) -> Result<Value> {
        self.text(self.number(key)?, &Value::None)
    }

    fn duplicate(&self, _: &mut Vm, this: &Value, _: &mut Copier) -> Result<Value> {
        Ok(this.clone())
    }
}
