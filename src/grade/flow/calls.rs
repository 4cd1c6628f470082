//! [`Calls`]: the program's own functions. Each call gets a frame of its own while the budget
//! lasts. Recursive calls, later ones and those from unmodelled code share one frame per function.

use foldhash::HashMap;

use super::arguments::Args;
use super::heap::{Cell, Kind, Table};
use super::loss::{Cause, Sort};
use super::value::{Atom, Value};
use super::{At, Flow};
use crate::base::Span;
use crate::check::{Arguments, Element, Expr, ExprKind, Function, ParamKind, ScopeId};

/// The frame of the program's top level.
pub const MODULE: usize = 0;

/// Stands for every activation of a scope that is reached through one chain of calls.
struct Activation {
    scope: ScopeId,
    /// The frame in which its function or generator was made.
    outer: usize,
}

struct Closure<'a> {
    function: &'a Function,
    made_in: usize,
    /// One for each parameter.
    defaults: Vec<Cell>,
    summary: Option<Summary>,
}

/// The frame that the calls of a closure share when they are not followed apart.
#[derive(Clone)]
struct Summary {
    frame: usize,
    params: Vec<Cell>,
    result: Cell,
    /// The last pass that analysed the body.
    pass: u32,
}

pub struct Calls<'a> {
    frames: Vec<Activation>,
    /// By the calling frame, the expression and the closure. `None` stands for the summary.
    callees: HashMap<(usize, u32, Option<usize>), Option<usize>>,
    /// The frames that only keep objects apart, by the calling frame, the expression and a number.
    parts: HashMap<(usize, u32, usize), usize>,
    closures: Vec<Closure<'a>>,
    closure_ids: HashMap<(usize, ScopeId), usize>,
    /// How many activations of each function are being analysed.
    active: HashMap<ScopeId, usize>,
}

impl Calls<'_> {
    pub fn new() -> Self {
        Self {
            frames: vec![Activation {
                scope: ScopeId::MODULE,
                outer: MODULE,
            }],
            callees: HashMap::default(),
            parts: HashMap::default(),
            closures: Vec::new(),
            closure_ids: HashMap::default(),
            active: HashMap::default(),
        }
    }

    /// The frame of `scope` that code in `frame` sees.
    pub fn enclosing(&self, mut frame: usize, scope: ScopeId) -> usize {
        while frame != MODULE && self.frames[frame].scope != scope {
            frame = self.frames[frame].outer;
        }
        frame
    }
}

fn new_frame(frames: &mut Vec<Activation>, scope: ScopeId, outer: usize) -> usize {
    frames.push(Activation { scope, outer });
    frames.len() - 1
}

impl<'a> Flow<'a> {
    /// Evaluates a `def` or a `lambda`.
    pub(super) fn closure(&mut self, function: &'a Function) -> Value {
        let Calls {
            closures,
            closure_ids,
            ..
        } = &mut self.calls;
        let id = *closure_ids
            .entry((self.frame, function.scope))
            .or_insert_with(|| {
                let defaults = function.params.iter().map(|_| self.heap.cell()).collect();
                closures.push(Closure {
                    function,
                    made_in: self.frame,
                    defaults,
                    summary: None,
                });
                closures.len() - 1
            });
        for (index, param) in function.params.iter().enumerate() {
            if let Some(default) = &param.default {
                let value = self.eval(default);
                self.heap.write(
                    self.calls.closures[id].defaults[index],
                    &value,
                    default.span,
                );
            }
        }
        Atom::Closure(id).into()
    }

    pub(super) fn call_expression(
        &mut self,
        callee: &'a Expr,
        arguments: &'a Arguments,
        at: At,
    ) -> Value {
        if let ExprKind::Attribute { object, name } = &callee.kind {
            let (receiver, args) = (self.eval(object), self.arguments(arguments, at));
            let result = self.call_method(&receiver, name, &args, at);
            match (&**name, &args.positional[..]) {
                ("startswith" | "endswith", [affix]) => self.remember_operand(affix, at),
                ("match" | "fullmatch" | "search", _) => {
                    let is_other = |atom: &Atom| !matches!(atom, Atom::Builtin(_) | Atom::Regex(_));
                    let found = if receiver.any(is_other) {
                        at.unmodelled()
                    } else {
                        result.clone()
                    };
                    self.remember_operand(&found, at);
                }
                _ => {}
            }
            return result;
        }
        let callee = self.eval(callee);
        let args = match (&callee, &arguments.positional[..]) {
            (
                Value::One(Atom::Builtin(builtin)),
                [
                    Element {
                        value,
                        starred: false,
                    },
                ],
            ) if builtin.drains()
                && arguments.keywords.is_empty()
                && let ExprKind::Comprehension(comprehension) = &value.kind =>
            {
                Args::of(vec![self.comprehension(comprehension, true, value.into())])
            }
            _ => self.arguments(arguments, at),
        };
        self.call(&callee, &args, at)
    }

    pub(super) fn call(&mut self, callee: &Value, args: &Args, at: At) -> Value {
        let call_one = |atom: &Atom| {
            self.descend(at.span, |flow| match atom {
                Atom::Closure(closure) => flow.call_closure(*closure, args, at),
                Atom::Builtin(builtin) => flow.call_builtin(*builtin, args, at),
                Atom::Unknown(_) => flow.call_unknown(args, at),
                &Atom::Object(object) => match flow.heap.kind(object) {
                    Kind::Class => flow.construct(object, args, at),
                    Kind::Wrapper(role) => flow.call_wrapper(object, role, args, at),
                    _ => Value::Empty,
                },
                _ => Value::Empty,
            })
        };
        callee.atoms().iter().map(call_one).collect()
    }

    /// Models the calls that a builtin makes, one for each element.
    pub(super) fn call_back(&mut self, callee: &Value, args: Vec<Value>, at: At) -> Value {
        self.loops += 1;
        let result = self.call(callee, &Args::of(args), at);
        self.loops -= 1;
        result
    }

    fn call_closure(&mut self, id: usize, args: &Args, at: At) -> Value {
        let Closure {
            function, made_in, ..
        } = self.calls.closures[id];
        let is_recursive = self
            .calls
            .active
            .get(&function.scope)
            .is_some_and(|count| *count > 0);
        let is_apart = !is_recursive && self.can_afford(1);
        let Calls {
            frames, callees, ..
        } = &mut self.calls;
        let frame = *(callees.entry((self.frame, at.expression, Some(id))))
            .or_insert_with(|| is_apart.then(|| new_frame(frames, function.scope, made_in)));
        let values = self.bind(id, args, at);
        match frame {
            Some(frame) => self.run(function, frame, values),
            None => self.call_summary(id, &values, at.span),
        }
    }

    /// The value of each parameter.
    fn bind(&mut self, id: usize, args: &Args, at: At) -> Vec<Value> {
        let params = &self.calls.closures[id].function.params;
        self.heap.toil += params.len() * (1 + args.keywords.len() / 8);
        let mut values = Vec::with_capacity(params.len());
        for (index, param) in params.iter().enumerate() {
            let default = self.heap.read(self.calls.closures[id].defaults[index]);
            let site = self.site(at, param.binding.variable.0 as usize + 1);
            values.push(match param.kind {
                ParamKind::PositionalOnly => self.argument(args, Some(index), None, &default, at),
                ParamKind::Ordinary => {
                    self.argument(args, Some(index), Some(&param.name), &default, at)
                }
                ParamKind::KeywordOnly => {
                    self.argument(args, None, Some(&param.name), &default, at)
                }
                ParamKind::Rest if args.rest.is_some() => {
                    self.heap.collection(site, &args.all_from(index), at.span)
                }
                ParamKind::Rest => self.heap.sequence(
                    site,
                    Kind::Tuple,
                    args.positional.get(index..).unwrap_or_default(),
                    at.span,
                ),
                ParamKind::KeywordRest => {
                    let dict = self.heap.object(site, Kind::Dict, None);
                    self.merge_keywords(dict, args, at);
                    Atom::Object(dict).into()
                }
            });
        }
        values
    }

    fn run(&mut self, function: &'a Function, frame: usize, values: Vec<Value>) -> Value {
        let callers = std::mem::take(&mut self.returned);
        let was_deferred = self.is_deferred;
        self.is_deferred |= function.is_generator;
        *self.calls.active.entry(function.scope).or_default() += 1;
        self.in_frame(frame, |flow| {
            for (param, value) in function.params.iter().zip(values) {
                flow.assign(param.binding, value, function.span);
            }
            flow.block(&function.body);
        });
        *self.calls.active.entry(function.scope).or_default() -= 1;
        self.is_deferred = was_deferred;
        let mut returned = std::mem::replace(&mut self.returned, callers);
        if !self.always_leaves(&function.body) {
            returned.join(&Value::NONE);
        }
        match function.is_generator {
            true => self.finish_generator(frame, &returned, function.span),
            false => returned,
        }
    }

    fn in_frame<T>(&mut self, frame: usize, step: impl FnOnce(&mut Self) -> T) -> T {
        let (caller, mark) = (
            std::mem::replace(&mut self.frame, frame),
            self.variables.mark(),
        );
        let result = step(self);
        self.variables.forget(mark);
        self.frame = caller;
        result
    }

    /// Runs the body of a generator expression or of a class.
    pub(super) fn in_scope<T>(
        &mut self,
        scope: ScopeId,
        at: At,
        step: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let Calls {
            frames, callees, ..
        } = &mut self.calls;
        let frame = callees
            .entry((self.frame, at.expression, None))
            .or_default();
        let frame = *frame.get_or_insert_with(|| new_frame(frames, scope, self.frame));
        self.in_frame(frame, step)
    }

    /// Takes one of several steps at an expression, so that each makes its own objects. It sees no variable.
    pub(super) fn apart<T>(&mut self, at: At, part: usize, step: impl FnOnce(&mut Self) -> T) -> T {
        let Calls { frames, parts, .. } = &mut self.calls;
        let frame = *(parts.entry((self.frame, at.expression, part)))
            .or_insert_with(|| new_frame(frames, ScopeId::MODULE, self.frame));
        self.in_frame(frame, step)
    }

    fn call_summary(&mut self, id: usize, values: &[Value], span: Span) -> Value {
        let Closure {
            function,
            made_in,
            summary,
            ..
        } = &mut self.calls.closures[id];
        let function = *function;
        let summary = summary.get_or_insert_with(|| Summary {
            frame: new_frame(&mut self.calls.frames, function.scope, *made_in),
            params: values.iter().map(|_| self.heap.cell()).collect(),
            result: self.heap.cell(),
            pass: 0,
        });
        let Summary {
            frame,
            params,
            result,
            pass,
        } = summary.clone();
        summary.pass = self.heap.pass;
        for (&cell, value) in params.iter().zip(values) {
            self.heap.write(cell, value, span);
        }
        if pass != self.heap.pass {
            let values = params.iter().map(|&cell| self.heap.read(cell)).collect();
            let returned = self.deferred(|flow| flow.run(function, frame, values));
            self.heap.write(result, &returned, function.span);
        }
        self.heap.read(result)
    }

    /// Calls each function that unmodelled code holds, with anything.
    pub(super) fn call_escaped(&mut self) {
        let mut next = 0;
        while let Some((&id, &loss)) = self.heap.escaped_closures.get_index(next) {
            let (unknown, attributes) = (loss.giving(Sort::Any), self.heap.table(Table::Functions));
            self.heap.escape_for(&Atom::Object(attributes).into(), loss);
            let defaults = self.calls.closures[id].defaults.clone();
            let values: Vec<Value> = defaults
                .into_iter()
                .map(|cell| self.heap.read(cell).or(&unknown))
                .collect();
            let result = self.call_summary(id, &values, loss.span);
            match loss.cause {
                Cause::Callback => self.heap.escape(&result, loss.span),
                _ => self.heap.escape_for(&result, loss),
            }
            next += 1;
        }
    }
}
