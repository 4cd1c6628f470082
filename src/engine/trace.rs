//! [`Trace`]: a run's first tool calls, with their arguments cut down.

use std::time::Instant;

use super::ToolCall;
use crate::base::Value;
use crate::kit::Signature;

const KEPT_CALLS: usize = 100_000;
const KEPT_BYTES: usize = 200;
const KEPT_ITEMS: usize = 10;
const KEPT_DEPTH: usize = 2;

pub struct Trace {
    pub calls: Vec<ToolCall>,
    /// How many more bytes it may take.
    room: u64,
}

impl Trace {
    pub fn new(room: u64) -> Self {
        Self {
            calls: Vec::new(),
            room,
        }
    }

    /// Adds a call that is about to be made, unless the trace is full.
    pub fn begin(
        &mut self,
        step: u64,
        signature: &Signature,
        slots: &[Option<Value>],
    ) -> Option<(usize, Instant)> {
        if self.room == 0 || self.calls.len() == KEPT_CALLS {
            return None;
        }
        let args = arguments(signature, slots);
        self.room = self
            .room
            .saturating_sub((size_of::<ToolCall>() + args.weight()) as u64);
        self.calls.push(ToolCall {
            step,
            tool: signature.name().to_owned(),
            args,
            success: false,
            duration_ms: 0.0,
        });
        Some((self.calls.len() - 1, Instant::now()))
    }

    /// Takes what [`Trace::begin`] gave.
    pub fn end(&mut self, begun: Option<(usize, Instant)>, success: bool) {
        if let Some((index, started)) = begun {
            self.calls[index].success = success;
            self.calls[index].duration_ms = (started.elapsed().as_secs_f64() * 1e6).round() / 1e3;
        }
    }
}

/// The arguments that were given, by name.
fn arguments(signature: &Signature, slots: &[Option<Value>]) -> Value {
    let given = signature
        .params
        .iter()
        .zip(slots)
        .filter_map(|(param, slot)| Some((param.name.clone(), cut(slot.as_ref()?, KEPT_DEPTH))));
    Value::Record(given.collect())
}

fn cut(value: &Value, depth: usize) -> Value {
    let inner = |value| cut(value, depth - 1);
    match value {
        Value::Str(text) | Value::Opaque(text) | Value::BigInt(text) if text.len() > KEPT_BYTES => {
            format!(
                "{}... ({} bytes)",
                &text[..text.floor_char_boundary(KEPT_BYTES)],
                text.len()
            )
            .into()
        }
        Value::Bytes(bytes) if bytes.len() > KEPT_BYTES => {
            format!("... ({} bytes)", bytes.len()).into()
        }
        Value::List(_) | Value::Tuple(_) | Value::Dict(_) | Value::Record(_) if depth == 0 => {
            "...".into()
        }
        Value::List(items) | Value::Tuple(items) => {
            let rest =
                (items.len() > KEPT_ITEMS).then(|| format!("... ({} items)", items.len()).into());
            Value::List(
                items
                    .iter()
                    .take(KEPT_ITEMS)
                    .map(inner)
                    .chain(rest)
                    .collect(),
            )
        }
        Value::Dict(pairs) => Value::Dict(
            pairs
                .iter()
                .take(KEPT_ITEMS)
                .map(|(key, value)| (inner(key), inner(value)))
                .collect(),
        ),
        Value::Record(fields) => Value::Record(
            fields
                .iter()
                .take(KEPT_ITEMS)
                .map(|(name, value)| (name.clone(), inner(value)))
                .collect(),
        ),
        short => short.clone(),
    }
}
