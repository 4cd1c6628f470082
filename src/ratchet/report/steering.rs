//! What the controller and the coach really did: [`SwitchCount`] and [`AdviceCount`].

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::sheet::{Sheet, or_dash};
use crate::ratchet::tables::{Tables, share};
use crate::ratchet::terminal::{one_line, percent_or_dash};

/// The switches between two modes for one cause.
#[derive(Serialize)]
pub struct SwitchCount<'a> {
    from_mode: &'a str,
    to_mode: &'a str,
    triggered_by: Option<&'a str>,
    switches: u64,
}

/// What became of one kind of advice.
#[derive(Default, Serialize)]
pub struct AdviceCount<'a> {
    advice: &'a str,
    /// With those whose task ended before it was clear.
    given: u64,
    followed: u64,
    ignored: u64,
    /// Followed, over followed and ignored.
    follow_rate: Option<f64>,
}

impl<'a> SwitchCount<'a> {
    /// The commonest first. The start of a task is no switch.
    pub fn of(tables: &'a Tables) -> Vec<Self> {
        let mut counts = BTreeMap::new();
        for row in &tables.rows.transitions {
            if let Some(from) = row.from_mode.as_deref() {
                let key = (from, &*row.to_mode, row.triggered_by.as_deref());
                *counts.entry(key).or_default() += 1;
            }
        }
        let count = |((from_mode, to_mode, triggered_by), switches)| SwitchCount {
            from_mode,
            to_mode,
            triggered_by,
            switches,
        };
        let mut counts: Vec<Self> = counts.into_iter().map(count).collect();
        counts.sort_by_key(|count| Reverse(count.switches));
        counts
    }

    /// A row for each.
    pub fn sheet(counts: &[Self]) -> Sheet {
        let row = |count: &Self| {
            vec![
                one_line(count.from_mode, 40),
                one_line(count.to_mode, 40),
                or_dash(count.triggered_by.map(words)),
                count.switches.to_string(),
            ]
        };
        let labels: (&[_], &[_]) = (&["from", "to", "cause"], &["switches"]);
        Sheet::new("Mode switches", labels, counts.iter().map(row))
    }
}

impl<'a> AdviceCount<'a> {
    /// The advice that works best comes first.
    pub fn of(tables: &'a Tables) -> Vec<Self> {
        let mut counts: BTreeMap<&str, Self> = BTreeMap::new();
        for hint in &tables.rows.hints {
            let count = counts.entry(&hint.advice).or_default();
            count.advice = &hint.advice;
            count.given += 1;
            count.followed += u64::from(hint.followed == Some(true));
            count.ignored += u64::from(hint.followed == Some(false));
            count.follow_rate = share(count.followed, count.followed + count.ignored);
        }
        let mut counts: Vec<Self> = counts.into_values().collect();
        let rate = |count: &Self| count.follow_rate.unwrap_or(-1.0);
        counts.sort_by(|a, b| rate(b).total_cmp(&rate(a)));
        counts
    }

    /// A row for each.
    pub fn sheet(counts: &[Self]) -> Sheet {
        let row = |count: &Self| {
            vec![
                words(count.advice),
                count.given.to_string(),
                count.followed.to_string(),
                count.ignored.to_string(),
                percent_or_dash(count.follow_rate),
            ]
        };
        let labels: (&[_], &[_]) = (&["advice"], &["given", "followed", "ignored", "works"]);
        Sheet::new("The coach's advice", labels, counts.iter().map(row))
    }
}

fn words(key: &str) -> String {
    one_line(key, 40).replace('_', " ")
}
