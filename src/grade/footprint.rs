//! [`Footprint`]: the paths that a program's tool calls reach, with its saved programs inlined.

use foldhash::{HashMap, HashSet};

use super::effects::Effects;
use super::flow::{self, Cause, Extent, Loss, Params, Place, Reached, ToolCall, Value};
use super::text::{Text, paths};
use super::{Setting, Unit};
use crate::base::Span;
use crate::base::glob::{self, Glob, GlobSet};
use crate::base::paths::{Cwd, Root};
use crate::check::Checked;
use crate::kit::{Access, Origin};

/// Past this many analyses of saved programs, each has one more, with unknown arguments.
const MAX_INLINED: usize = 512;

/// Past this many globs that start in one folder, all of it is taken. Each is compared with the rest.
const MAX_CROWD: usize = 128;

/// A path that the program spells out.
pub(super) struct Literal {
    /// Normalised.
    pub path: String,
    pub extent: Extent,
    pub span: Span,
}

/// The reads or the writes.
#[derive(Default)]
pub(super) struct Half<'a> {
    pub globs: GlobSet,
    pub literals: Vec<Literal>,
    /// Each value that may be any path, with the tool that gets it.
    pub losses: Vec<(Loss, &'a str)>,
    /// Whether one of those is a listing of all the root.
    has_the_root: bool,
    /// The first call that reaches a path.
    pub first: Option<Span>,
    /// Each with whether it starts from a current folder below the root.
    seen: HashSet<(Text, Extent, bool)>,
    /// How many globs with wildcards start in each folder.
    crowds: HashMap<String, usize>,
}

/// What the calls of one program say about their number and order.
#[derive(Clone, Copy, Default)]
pub(super) struct Conduct {
    /// Whether they are a fixed list.
    pub is_fixed: bool,
    writes: bool,
    executes: bool,
    /// A command that may run after a write.
    pub executes_written: Option<Span>,
}

/// A call of a tool, and the level that it alone needs.
pub(super) struct Call<'a> {
    pub tool: &'a str,
    pub span: Span,
    pub level: u8,
}

/// Where a program's paths start from.
#[derive(Clone, Copy)]
struct Start<'a> {
    root: &'a Root,
    cwd: Option<&'a Cwd>,
}

impl Start<'_> {
    /// The folder that the program takes for the root.
    fn own_root(&self) -> &Root {
        self.cwd.map_or(self.root, Cwd::as_root)
    }

    /// One of the program's globs, spelt from the root.
    fn respell(&self, glob: Glob) -> Vec<Glob> {
        let text = match self.cwd {
            None => return vec![glob],
            Some(_) if glob.is_absolute() => glob.to_string(),
            Some(cwd) => format!("{}/{glob}", glob::escape(cwd.as_str())),
        };
        Glob::resolve(self.root, &text).unwrap_or_else(|_| vec![Glob::everything()])
    }
}

pub(super) struct Footprint<'a> {
    start: Start<'a>,
    pub reads: Half<'a>,
    pub writes: Half<'a>,
    /// The program's own calls.
    pub calls: Vec<Call<'a>>,
    inlined: HashMap<(*const Checked, Vec<Value>), Conduct>,
}

impl<'a> Footprint<'a> {
    pub(super) fn of(program: &'a dyn Unit, setting: &Setting<'a>) -> (Self, Conduct) {
        let mut footprint = Self {
            start: Start {
                root: setting.root,
                cwd: setting.cwd,
            },
            reads: Half::default(),
            writes: Half::default(),
            calls: Vec::new(),
            inlined: HashMap::default(),
        };
        let conduct = footprint.add_program(program, Params::Given(setting.params), None);
        (footprint, conduct)
    }

    /// `caller` is the agent's own call of a saved program, and stands for every place within that.
    fn add_program(&mut self, unit: &'a dyn Unit, params: Params, caller: Option<Span>) -> Conduct {
        let called = unit.checked().tools();
        let analysed = if called.is_empty() {
            Ok(Vec::new())
        } else {
            flow::analyse(unit, params, self.start.own_root(), self.start.cwd)
        };
        let calls = match analysed {
            Ok(calls) => calls,
            Err(span) => return self.give_up(unit, caller.unwrap_or(span)),
        };
        let is_each_tool_seen = called
            .iter()
            .all(|&tool| calls.iter().any(|call| call.tool == tool));
        let mut whole = Conduct {
            is_fixed: is_each_tool_seen,
            ..Conduct::default()
        };
        let (mut first_command, mut recurring_command, mut writes_early) = (None, None, false);
        for call in calls
            .iter()
            .filter(|call| !unit.tools()[call.tool].is_builtin())
        {
            let one = self.add_call(unit, call, caller);
            if caller.is_none() {
                let signature = &unit.tools()[call.tool];
                let level = signature
                    .d
                    .max(if call.is_fixed && one.is_fixed { 1 } else { 2 });
                self.calls.push(Call {
                    tool: signature.name(),
                    span: call.span,
                    level,
                });
            }
            let command = one.executes.then_some(call.span);
            whole.executes_written = whole
                .executes_written
                .or(command.filter(|_| whole.writes || one.executes_written.is_some()));
            first_command = first_command.or(command);
            recurring_command = recurring_command.or(command.filter(|_| call.recurs));
            writes_early |= one.writes && call.is_deferred;
            whole.is_fixed &= call.is_fixed && one.is_fixed;
            whole.writes |= one.writes;
            whole.executes |= one.executes;
        }
        let out_of_order = recurring_command
            .filter(|_| whole.writes)
            .or(first_command.filter(|_| writes_early));
        whole.executes_written = whole.executes_written.or(out_of_order);
        whole
    }

    fn add_call(&mut self, unit: &'a dyn Unit, call: &ToolCall, caller: Option<Span>) -> Conduct {
        let span = caller.unwrap_or(call.span);
        if let Some(saved) = unit.saved(call.tool) {
            return self.inline(saved, &call.args, span);
        }
        let signature = &unit.tools()[call.tool];
        for Reached { access, place } in &call.reached {
            let is_root_listed = self.reads.has_the_root;
            let half = if *access == Access::Write {
                &mut self.writes
            } else {
                &mut self.reads
            };
            half.first.get_or_insert(span);
            let loss = match place {
                Place::Lost(loss) => Some(Loss {
                    span: caller.unwrap_or(loss.span),
                    ..*loss
                }),
                _ => half.reach(place, span, self.start).map(|cause| {
                    let is_own = matches!(signature.origin, Origin::Command | Origin::Host);
                    let is_declared = is_own && !matches!(place, Place::Named(..));
                    let is_computed =
                        matches!(place, Place::Named(path, _) if path.exact().is_none());
                    Loss::new(
                        span,
                        match cause {
                            _ if is_declared => Cause::Declared,
                            Cause::Listing if is_computed && !is_root_listed => Cause::Unplaced,
                            _ => cause,
                        },
                    )
                }),
            };
            loss.into_iter()
                .for_each(|loss| half.lose(loss, signature.name()));
        }
        Conduct {
            is_fixed: true,
            writes: signature
                .touches
                .iter()
                .any(|touch| touch.access == Access::Write),
            executes: signature.origin == Origin::Command,
            executes_written: None,
        }
    }

    fn inline(&mut self, saved: &'a dyn Unit, args: &[Value], span: Span) -> Conduct {
        let args = match self.inlined.len() < MAX_INLINED {
            true => args.to_vec(),
            false => vec![Value::unknown(Span::default(), Cause::Budget); args.len()],
        };
        let key = (std::ptr::from_ref(saved.checked()), args);
        if let Some(&conduct) = self.inlined.get(&key) {
            return conduct;
        }
        // A saved program works from the root.
        let cwd = self.start.cwd.take();
        let conduct = self.add_program(saved, Params::Passed(&key.1), Some(span));
        self.start.cwd = cwd;
        self.inlined.insert(key, conduct);
        conduct
    }

    /// Assumes the worst of every tool that a program names.
    fn give_up(&mut self, unit: &'a dyn Unit, span: Span) -> Conduct {
        let effects = Effects::of(unit);
        for (half, tool) in [
            (&mut self.reads, effects.reader),
            (&mut self.writes, effects.writer),
        ] {
            tool.into_iter()
                .for_each(|tool| half.lose(Loss::new(span, Cause::Budget), tool));
        }
        let (writes, executes) = (effects.writer.is_some(), !effects.executes.is_empty());
        Conduct {
            is_fixed: false,
            writes,
            executes,
            executes_written: (writes && executes).then_some(span),
        }
    }
}

impl<'a> Half<'a> {
    fn lose(&mut self, loss: Loss, tool: &'a str) {
        if self.losses.is_empty() {
            self.globs = GlobSet::everything();
        }
        self.has_the_root |= loss.cause == Cause::Listing;
        self.losses.push((loss, tool));
    }

    /// Adds a place, and says why if that takes in every path.
    fn reach(&mut self, place: &Place, span: Span, start: Start) -> Option<Cause> {
        let (globs, cause) = match place {
            Place::Lost(loss) => return Some(loss.cause),
            Place::Named(path, extent) => {
                let Some(globs) = self.globs_of(path, *extent, span, start) else {
                    return Some(Cause::Budget);
                };
                let respelt = globs.into_iter().flat_map(|glob| start.respell(glob));
                (
                    respelt.collect(),
                    if path.climbs() {
                        Cause::Climb
                    } else {
                        Cause::Listing
                    },
                )
            }
            Place::Matching(glob) => (start.respell(glob.clone().normal()), Cause::Listing),
            Place::Rooted(glob) => (vec![glob.clone()], Cause::Declared),
            Place::Everything => return Some(Cause::Listing),
        };
        if globs.iter().any(Glob::is_everything) {
            return Some(cause);
        }
        let mut is_crowded_root = false;
        for mut glob in globs {
            if !glob.is_literal() && !self.globs.covers(&glob) {
                let crowd = self.crowds.entry(glob.prefix()).or_default();
                *crowd += 1;
                if *crowd > MAX_CROWD {
                    glob = Glob::literal(&glob.prefix()).with_descendants();
                    is_crowded_root |= glob.is_everything();
                }
            }
            self.globs.insert(glob);
        }
        is_crowded_root.then_some(Cause::Budget)
    }

    /// The globs that a path adds, unless it cannot be written as globs.
    fn globs_of(
        &mut self,
        path: &Text,
        extent: Extent,
        span: Span,
        start: Start,
    ) -> Option<Vec<Glob>> {
        let root = start.own_root();
        // The empty path names no file.
        if (path.exact().is_some_and(|path| path.is_empty()) && extent == Extent::File)
            || !self
                .seen
                .insert((path.clone(), extent, start.cwd.is_some()))
        {
            return Some(Vec::new());
        }
        if let Some(path) = path.as_literal() {
            let own = root.normalize(path);
            let path = start
                .cwd
                .map_or_else(|| own.to_string(), |cwd| cwd.to_root(&own));
            self.literals.push(Literal {
                path: start.root.normalize(&path).into_owned(),
                extent,
                span,
            });
        }
        match extent {
            Extent::File | Extent::Entry => path.globs(root),
            Extent::Subtree => path.subtree(root),
            Extent::Children => {
                paths::join(path, &Text::name()).and_then(|children| children.first()?.globs(root))
            }
        }
    }
}
