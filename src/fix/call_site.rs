//! [`CallSite`]: one call's arguments, matched to its function's [`Params`], and what is known of them.

use super::facts::{Assigned, Facts};
use super::params::Params;
use crate::syntax::ast::{Call, Expr, ExprKind, Piece};
use crate::syntax::{BinaryOp, Constant};

/// How many steps are taken to find the end of a path.
const MOST_STEPS: usize = 8;

const BACKUPS: [&str; 5] = ["bak", "backup", "old", "orig", "tmp"];

/// Functions whose paths end as their last argument does.
const KEEP_ENDING: &str =
    "Path str sorted list join joinpath with_suffix with_name glob iglob rglob";

/// Why a call cannot be rewritten. It displays as the end of "`f` cannot be rewritten ...".
#[derive(Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("with `*` or `**` arguments")]
    Spread,
    #[error("with this many arguments")]
    TooManyArguments,
    #[error("with `{0}=`")]
    Keyword(String),
    #[error("without its `{0}`")]
    Missing(&'static str),
    #[error("unless {0} is a literal")]
    NotLiteral(&'static str),
    #[error("for a standard stream with other than the usual decoding")]
    RecodedStream,
    #[error("unless it has a literal text mode and an encoding")]
    CodecMode,
    #[error("with `followlinks`, since no walk follows links")]
    FollowsLinks,
    #[error("unless it is called here")]
    NotCalled,
    #[error("in a program that calls `os.chdir`")]
    AfterChdir,
    #[error("unless the file is kept, and renamed over its target")]
    NotRenamed,
    #[error("unless it writes a file from `tempfile.mkstemp`")]
    NotTemporary,
    #[error("unless a field of its result is read")]
    WholeStatus,
    /// The call and what follows it are then rewritten one by one.
    #[error("together with what follows it")]
    Chained,
}

pub struct CallSite<'t> {
    facts: &'t Facts<'t>,
    /// In the order in which Python evaluates them.
    pub arguments: Vec<Argument<'t>>,
}

pub struct Argument<'t> {
    pub name: &'static str,
    /// `None` for a parameter of a function that is passed on and not called here.
    pub expr: Option<&'t Expr>,
}

impl<'t> CallSite<'t> {
    pub fn of(facts: &'t Facts<'t>, arguments: Vec<Argument<'t>>) -> Self {
        Self { facts, arguments }
    }

    pub fn unapplied(facts: &'t Facts<'t>, params: Params) -> Self {
        Self::of(
            facts,
            params
                .required()
                .map(|name| Argument { name, expr: None })
                .collect(),
        )
    }

    pub fn bind(
        facts: &'t Facts<'t>,
        params: Params,
        receiver: Option<&'t Expr>,
        call: &'t Call,
    ) -> Result<Self, Obstacle> {
        if call.spreads() {
            return Err(Obstacle::Spread);
        }
        let mut site = Self::of(facts, Vec::new());
        let mut names = params.positional();
        for expr in receiver.into_iter().chain(&call.args) {
            let name = names.next().ok_or(Obstacle::TooManyArguments)?;
            site.arguments.push(Argument {
                name,
                expr: Some(expr),
            });
        }
        for (label, expr) in &call.keywords {
            let keyword = label.as_ref().map_or("", |label| &label.name);
            let name = params
                .all()
                .find(|name| *name == keyword && !site.has(name));
            let name = name.ok_or_else(|| Obstacle::Keyword(keyword.to_owned()))?;
            site.arguments.push(Argument {
                name,
                expr: Some(expr),
            });
        }
        match params.required().find(|name| !site.has(name)) {
            Some(name) => Err(Obstacle::Missing(name)),
            None => Ok(site),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.arguments.iter().any(|argument| argument.name == name)
    }

    pub fn get(&self, name: &str) -> Option<&'t Expr> {
        self.arguments
            .iter()
            .find(|argument| argument.name == name)?
            .expr
    }

    /// The argument's value, if it is a literal or a name that only ever holds one.
    pub fn constant(&self, name: &str) -> Option<&'t Constant> {
        match &self.facts.value(self.get(name)?).kind {
            ExprKind::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    pub fn text(&self, name: &str) -> Option<&'t str> {
        self.facts.value(self.get(name)?).as_str()
    }

    /// Whether the argument is given, and is not plainly `None`.
    pub fn is_set(&self, name: &str) -> bool {
        self.has(name) && self.constant(name) != Some(&Constant::None)
    }

    /// A flag's value, if it is known before the run.
    pub fn flag(&self, name: &str, default: bool) -> Option<bool> {
        match self.constant(name) {
            Some(Constant::Bool(flag)) => Some(*flag),
            Some(Constant::Int(number)) => Some(*number != 0),
            _ => (!self.has(name)).then_some(default),
        }
    }

    /// `, name=$name` for each of these arguments that is set.
    pub fn forward(&self, names: &[&str]) -> String {
        let set = names.iter().filter(|name| self.is_set(name));
        set.map(|name| format!(", {name}=${name}")).collect()
    }

    /// `, keyword=...` with a flag's value, unless that is the tool's own default.
    pub fn forward_flag(
        &self,
        name: &str,
        default: bool,
        keyword: &str,
        tool_default: bool,
    ) -> String {
        match self.flag(name, default) {
            Some(flag) if flag == tool_default => String::new(),
            Some(flag) => format!(", {keyword}={}", if flag { "True" } else { "False" }),
            None => format!(", {keyword}=bool(${name})"),
        }
    }

    /// Whether a path plainly ends in a file's extension. If it is a folder after all, the tool says so.
    pub fn has_extension(&self, name: &str) -> bool {
        self.has_suffix(name, &|suffix| {
            let is_word = suffix.starts_with(|c: char| c.is_ascii_alphabetic())
                && suffix.bytes().all(|byte| byte.is_ascii_alphanumeric());
            is_word
                && suffix.len() <= 5
                && !["d", "git"].contains(&suffix)
                && !BACKUPS.contains(&suffix)
        })
    }

    /// Whether a path plainly names a backup, which is a file if its original is.
    pub fn is_backup(&self, name: &str) -> bool {
        self.has_suffix(name, &|suffix| BACKUPS.contains(&suffix))
    }

    fn has_suffix(&self, name: &str, test: &dyn Fn(&str) -> bool) -> bool {
        self.get(name)
            .is_some_and(|expr| self.ends_in(expr, test, false, MOST_STEPS))
    }

    /// For a path, or for each path in a collection or a glob. `has_stem` says that text leads it.
    fn ends_in(
        &self,
        expr: &'t Expr,
        test: &dyn Fn(&str) -> bool,
        has_stem: bool,
        steps: usize,
    ) -> bool {
        let follow = |expr, has_stem| steps > 0 && self.ends_in(expr, test, has_stem, steps - 1);
        // A name like `.cache` has no suffix.
        let text_ends = |text: &str, has_stem: bool| {
            text.rsplit_once('.').is_some_and(|(stem, suffix)| {
                test(suffix) && !stem.ends_with('/') && (has_stem || !stem.is_empty())
            })
        };
        match &expr.kind {
            ExprKind::Constant(Constant::Str(text)) => text_ends(text, has_stem),
            ExprKind::FString(pieces) => {
                matches!(pieces.last(), Some(Piece::Text(text)) if text_ends(text, pieces.len() > 1))
            }
            ExprKind::Binary(_, op @ (BinaryOp::Add | BinaryOp::Div), right) => {
                follow(right, *op == BinaryOp::Add)
            }
            // A name may be met again and again, so only literals are looked at in a collection.
            ExprKind::List(items) | ExprKind::Tuple(items) => items
                .iter()
                .all(|item| item.as_str().is_some_and(|text| text_ends(text, has_stem))),
            ExprKind::Name(_) => match self.facts.source(expr) {
                Some(Assigned::Value(source) | Assigned::ItemOf(source)) => {
                    follow(source, has_stem)
                }
                None => false,
            },
            ExprKind::Call(call) => {
                let callee = call.callee.last_name();
                KEEP_ENDING.split(' ').any(|name| name == callee)
                    && call
                        .args
                        .last()
                        .is_some_and(|last| follow(last, callee == "with_suffix"))
            }
            _ => false,
        }
    }

    /// Whether a path is plainly a name in the root, and so needs no folder.
    pub fn is_at_top(&self, name: &str) -> bool {
        let path = self.get(name).map(|path| self.facts.value(path));
        let text = path.and_then(|path| match path.as_call() {
            Some(call) if call.args.len() == 1 && self.facts.meaning(&call.callee)? == "Path" => {
                call.args[0].as_str()
            }
            _ => path.as_str(),
        });
        text.is_some_and(|text| !text.contains('/'))
    }
}
