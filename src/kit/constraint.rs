//! [`Constraint`]: what a parameter of a kit's own tool demands, beyond its type.

use std::sync::Arc;

use super::KitErrorKind::Invalid;
use super::tool_table::{Literal, ParamKind, ParamTable};
use super::{KitError, Param, Signature, Type};
use crate::base::{Budget, ToolError, Value};
use crate::pattern::{Flags, Pattern};

/// What a parameter demands beyond its type.
#[derive(Clone, Debug, Default)]
pub struct Constraint {
    /// The type of each item, if the parameter takes a list. The other demands are then on the items.
    pub item: Option<Type>,
    pub choices: Option<Vec<String>>,
    /// As written, and compiled to match a whole value.
    pub pattern: Option<(String, Arc<Pattern>)>,
    /// The word that a true `bool` stands for in a command.
    pub flag: Option<String>,
    /// The parameter's description and these demands, in words.
    pub note: Option<String>,
    /// For another server's tool: the parameter's JSON Schema, which only that server enforces.
    pub schema: Option<serde_json::Value>,
}

impl Constraint {
    pub(super) fn new(param: &ParamTable) -> Result<Self, KitError> {
        let is_text = !matches!(param.kind, ParamKind::Int | ParamKind::Bool);
        let fault = match param.kind {
            ParamKind::Choice if param.choices.is_none() => "a choice needs `choices = [...]`",
            ParamKind::Pattern if param.pattern.is_none() => "a pattern needs `pattern = \"...\"`",
            _ if param.choices.as_ref().is_some_and(Vec::is_empty) => {
                "`choices` is empty; list at least one"
            }
            _ if !is_text && (param.choices.is_some() || param.pattern.is_some()) => {
                "`choices` and `pattern` are for text"
            }
            kind if kind != ParamKind::Bool && param.flag.is_some() => "`flag` is for a bool",
            ParamKind::Bool if param.list == Some(true) => "a bool cannot be a list",
            _ => {
                let pattern = param
                    .pattern
                    .as_deref()
                    .map(whole_value_pattern)
                    .transpose()?;
                let mut constraint = Self {
                    item: (param.list == Some(true)).then(|| type_of(param.kind)),
                    choices: param.choices.clone(),
                    pattern,
                    flag: param.flag.clone(),
                    note: None,
                    schema: None,
                };
                constraint.note = constraint.describe(param);
                return Ok(constraint);
            }
        };
        Err(Invalid.because(fault))
    }

    /// Adds the parameter to a signature.
    pub(super) fn add_to(
        &self,
        signature: Signature,
        name: &str,
        param: &ParamTable,
    ) -> Result<Signature, KitError> {
        let kind = match self.item {
            None => type_of(param.kind),
            Some(Type::Int) => Type::List,
            Some(_) => Type::Strs,
        };
        let default = match param.default.as_ref().map(Literal::value) {
            None if param.optional => Value::None,
            None if param.flag.is_some() => Value::Bool(false),
            None => return Ok(signature.param(name.to_owned(), kind)),
            Some(value) if is_of(kind, &value) => value,
            Some(_) => {
                return Err(
                    Invalid.because(format!("its default is not of its type, {}", kind.name()))
                );
            }
        };
        match self.fault(&default, &Budget::default()) {
            Ok(None) => Ok(signature.optional(name.to_owned(), kind, default)),
            Ok(Some(why)) => Err(Invalid.because(format!("its default {why}"))),
            Err(why) => Err(Invalid.because(why)),
        }
    }

    /// The type of the parameter's value, or of each of its items.
    pub fn kind(&self, param: &Param) -> Type {
        self.item.unwrap_or(param.kind)
    }

    fn describe(&self, param: &ParamTable) -> Option<String> {
        let parts = [
            param
                .description
                .as_ref()
                .map(|text| text.trim_end_matches('.').to_owned()),
            self.item.map(|_| "a list".to_owned()),
            self.choices
                .as_ref()
                .map(|choices| format!("one of {}", choices.join(", "))),
            self.pattern
                .as_ref()
                .map(|(text, _)| format!("matches `{text}`")),
        ];
        let parts: Vec<String> = parts.into_iter().flatten().collect();
        (!parts.is_empty()).then(|| parts.join("; "))
    }

    /// What is wrong with an argument, as the end of a sentence.
    pub(super) fn fault(
        &self,
        value: &Value,
        budget: &Budget,
    ) -> Result<Option<String>, ToolError> {
        let (Some(kind), Value::List(items)) = (self.item, value) else {
            return self.fault_of_one(value, budget);
        };
        for item in items {
            if !is_of(kind, item) {
                let (wanted, found) = (kind.name(), item.type_name());
                return Ok(Some(format!("must hold only {wanted}, not {found}")));
            }
            if let Some(why) = self.fault_of_one(item, budget)? {
                return Ok(Some(why));
            }
        }
        Ok(None)
    }

    fn fault_of_one(&self, value: &Value, budget: &Budget) -> Result<Option<String>, ToolError> {
        let Value::Str(text) = value else {
            return Ok(None);
        };
        if let Some(choices) = self
            .choices
            .as_ref()
            .filter(|choices| !choices.contains(text))
        {
            return Ok(Some(format!(
                "must be one of {}, not {text:?}",
                choices.join(", ")
            )));
        }
        match &self.pattern {
            Some((written, pattern)) if !pattern.is_match(text, budget)? => Ok(Some(format!(
                "must match `{written}`, and {text:?} does not"
            ))),
            _ => Ok(None),
        }
    }
}

fn type_of(kind: ParamKind) -> Type {
    match kind {
        ParamKind::Str | ParamKind::Choice | ParamKind::Pattern => Type::Str,
        ParamKind::Int => Type::Int,
        ParamKind::Bool => Type::Bool,
        ParamKind::Path => Type::Path,
    }
}

fn is_of(kind: Type, value: &Value) -> bool {
    matches!(
        (kind, value),
        (Type::Str | Type::Path | Type::Strs, Value::Str(_))
            | (Type::Int, Value::Int(_))
            | (Type::Bool, Value::Bool(_))
            | (Type::List | Type::Strs, Value::List(_))
    )
}

fn whole_value_pattern(text: &str) -> Result<(String, Arc<Pattern>), KitError> {
    let compile = |text: &str| {
        Pattern::new(text, Flags::NONE)
            .map_err(|why| Invalid.because(why).at("its pattern is wrong"))
    };
    // Compiled alone first, so that an unbalanced `)` cannot close the group that anchors it.
    compile(text)?;
    let flags_end = (text
        .strip_prefix("(?")
        .and_then(|rest| rest.split_once(')')))
    .filter(|(flags, _)| flags.chars().all(|flag| flag.is_ascii_lowercase()))
    .map_or(0, |(flags, _)| flags.len() + "(?)".len());
    let (flags, body) = text.split_at(flags_end);
    Ok((
        text.to_owned(),
        Arc::new(compile(&format!(r"{flags}\A(?:{body})\Z"))?),
    ))
}
