//! [`Discovery`]: the patterns in the logs, ranked, and how much inline Python and shell editing scantpy would take.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use foldhash::HashMap;
use serde::Serialize;

use super::Error;
use super::cost::{Cost, NO_DATA, level_text};
use super::edits::{EditStudy, Survey};
use super::logs::Input;
use super::pattern::{self, Advice, INLINE_PYTHON, SHELL_LEVEL, Tally};
use super::tables::{Call, Tables, share};
use super::terminal::{SHOWN_CHARS, count, list_blockers, one_line, percent, percent_or_dash};
use crate::engine::{Kit, Program};

const EXAMPLES: usize = 3;
const EXAMPLE_BYTES: usize = 2000;

/// What `discover` found.
#[derive(Serialize)]
pub struct Discovery<'a> {
    schema: u32,
    input: &'a Input,
    calls: u64,
    shell_calls: u64,
    /// With those that are not listed.
    pattern_count: u64,
    patterns: Vec<Finding>,
    inline_python: InlineStudy,
    shell_edits: EditStudy,
}

#[derive(Serialize)]
struct Finding {
    #[serde(flatten)]
    tally: Tally,
    success_rate: Option<f64>,
    score: f64,
    replacement: String,
    examples: Vec<String>,
    level_before: Option<u8>,
    level_after: Option<u8>,
    cost: Vec<Cost>,
}

/// The inline programs, after `fix` and the gate.
#[derive(Default, Serialize)]
struct InlineStudy {
    programs: u64,
    accepted: u64,
    accepted_share: Option<f64>,
    /// Of the accepted, those that name paths outside this root, and so need another.
    need_another_root: u64,
    /// The accepted, by level.
    levels: [u64; 4],
    blockers: Vec<Blocker>,
}

#[derive(Serialize)]
struct Blocker {
    code: String,
    message: String,
    programs: u64,
}

/// What becomes of one program.
enum Fate {
    Accepted {
        level: u8,
        needs_another_root: bool,
    },
    /// By these codes and messages.
    Blocked(BTreeSet<(String, String)>),
}

impl<'a> Discovery<'a> {
    /// Lists the `top` patterns that have `min_calls` or more, and grades inline Python against `kit`.
    /// `survey` judges the shell edits.
    pub fn of(
        tables: &'a Tables,
        kit: &Kit,
        survey: Survey,
        top: usize,
        min_calls: u64,
    ) -> Result<Self, Error> {
        let ranked = Tally::ranked(tables);
        let pattern_count = ranked.len() as u64;
        let listed = ranked
            .into_iter()
            .filter(|tally| tally.calls >= min_calls)
            .take(top);
        Ok(Discovery {
            schema: 1,
            input: &tables.input,
            calls: tables.calls.len() as u64,
            shell_calls: tables.calls.iter().filter(|call| call.is_shell()).count() as u64,
            pattern_count,
            patterns: listed
                .map(|tally| Finding::new(tally, tables))
                .collect::<Result<_, _>>()?,
            inline_python: InlineStudy::of(tables, kit)?,
            shell_edits: EditStudy::of(tables, kit.root(), survey)?,
        })
    }
}

impl Finding {
    /// The examples are the commonest calls. Among equals, those that do least else come first.
    fn new(tally: Tally, tables: &Tables) -> Result<Finding, Error> {
        let mut uses = HashMap::default();
        for call in tables.calls_with(&tally.pattern) {
            uses.entry(call.fingerprint).or_insert((0_i64, call)).0 += 1;
        }
        let mut uses: Vec<_> = uses.into_values().collect();
        uses.sort_by_cached_key(|&(times, call)| {
            (-times, tables.patterns(call).count(), call.fingerprint)
        });
        let mut examples = Vec::new();
        for (_, call) in uses.into_iter().take(EXAMPLES) {
            let mut text = tables.arguments(call)?;
            text.truncate(text.floor_char_boundary(EXAMPLE_BYTES));
            examples.push(text);
        }
        let replacement = match &tally.promoted_to {
            Some(tool) => format!("{tool}(), which it was promoted to"),
            None => Advice::of(&tally.pattern).text(&tally.pattern),
        };
        let promotions = &tables.rows.promotions;
        let promotion = promotions.iter().rfind(|it| it.pattern == tally.pattern);
        let was_in_shell = tables.calls_with(&tally.pattern).any(Call::is_shell);
        let level_before = promotion.and_then(|it| it.level_before);
        Ok(Finding {
            level_before: level_before.or(was_in_shell.then_some(SHELL_LEVEL)),
            level_after: promotion
                .map_or_else(|| Advice::of(&tally.pattern).level(), |it| it.level_after),
            cost: Cost::of(tables, &tally.pattern, promotion),
            success_rate: tally.success_rate(),
            score: tally.score(),
            replacement,
            examples,
            tally,
        })
    }

    fn write_cost(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [before, after] = [self.level_before, self.level_after].map(level_text);
        writeln!(f, "    level before: {before}; after: {after}")?;
        let lines: Vec<String> = self.cost.iter().filter_map(Cost::line).collect();
        match lines.is_empty() {
            true => writeln!(f, "    cost  {NO_DATA}"),
            false => writeln!(f, "    cost  {}", lines.join("\n          ")),
        }
    }
}

impl InlineStudy {
    fn of(tables: &Tables, kit: &Kit) -> Result<InlineStudy, Error> {
        // The logs come from many folders, and every absolute path lies in this root.
        let anywhere = Kit::new(Path::new("/"), |_| Ok(kit.definition().clone()))?;
        let mut lines = HashMap::default();
        for call in tables.calls_with(INLINE_PYTHON) {
            lines.entry(call.fingerprint).or_insert((0, call)).0 += 1;
        }
        let (mut study, mut blockers) = (InlineStudy::default(), BTreeMap::new());
        for (times, call) in lines.into_values() {
            let steps = pattern::steps(&tables.arguments(call)?).unwrap_or_default();
            for step in steps
                .iter()
                .filter(|step| step.pattern.as_deref() == Some(INLINE_PYTHON))
            {
                study.programs += times;
                match Fate::of(step.program.as_deref(), kit, &anywhere) {
                    Fate::Accepted {
                        level,
                        needs_another_root,
                    } => {
                        study.accepted += times;
                        study.levels[usize::from(level)] += times;
                        study.need_another_root += times * u64::from(needs_another_root);
                    }
                    Fate::Blocked(reasons) => reasons
                        .into_iter()
                        .for_each(|why| *blockers.entry(why).or_default() += times),
                }
            }
        }
        study.accepted_share = share(study.accepted, study.programs);
        study.blockers = blockers
            .into_iter()
            .map(|((code, message), programs)| Blocker {
                code,
                message,
                programs,
            })
            .collect();
        study
            .blockers
            .sort_by_key(|blocker| std::cmp::Reverse(blocker.programs));
        Ok(study)
    }
}

impl Fate {
    fn of(text: Option<&str>, kit: &Kit, anywhere: &Kit) -> Fate {
        let Some(text) = text else {
            return Fate::Blocked(
                [(
                    "shell-expansion".to_owned(),
                    "the shell expands part of its text".to_owned(),
                )]
                .into(),
            );
        };
        let build = |kit| Program::builder(kit).fix(true).build(text);
        let mut program = build(kit);
        let needs_another_root = program.grade().valid && !program.grade().is_allowed();
        if needs_another_root {
            program = build(anywhere);
        }
        let grade = program.grade();
        match grade.level.filter(|_| grade.is_allowed()) {
            Some(level) => Fate::Accepted {
                level,
                needs_another_root,
            },
            None => {
                let errors = grade.diagnostics.iter().filter(|found| found.is_error());
                Fate::Blocked(
                    errors
                        .map(|found| (found.code.clone(), found.message.clone()))
                        .collect(),
                )
            }
        }
    }
}

impl fmt::Display for Discovery<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (calls, patterns) = (
            count(self.calls, "call"),
            count(self.pattern_count, "pattern"),
        );
        writeln!(
            f,
            "{calls}, {} in the shell, with {patterns}.",
            self.shell_calls
        )?;
        for (rank, finding) in (1..).zip(&self.patterns) {
            let tally = &finding.tally;
            let (calls, tasks) = (count(tally.calls, "call"), count(tally.tasks, "task"));
            let success = percent_or_dash(finding.success_rate);
            writeln!(
                f,
                "\n{rank:>2}. {}   {calls} in {tasks}, {success} succeeded",
                one_line(&tally.pattern, SHOWN_CHARS)
            )?;
            writeln!(
                f,
                "    use   {}",
                one_line(&finding.replacement, 2 * SHOWN_CHARS)
            )?;
            finding.write_cost(f)?;
            for (index, example) in finding.examples.iter().enumerate() {
                writeln!(
                    f,
                    "    {:6}{}",
                    if index == 0 { "seen" } else { "" },
                    one_line(example, SHOWN_CHARS)
                )?;
            }
        }
        match self.pattern_count - self.patterns.len() as u64 {
            0 => {}
            more => writeln!(
                f,
                "\n{more} more; raise --top or lower --min-calls to list them."
            )?,
        }
        self.inline_python.fmt(f)?;
        self.shell_edits.fmt(f)
    }
}

impl fmt::Display for InlineStudy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some(share) = self.accepted_share else {
            return writeln!(f, "\nInline Python: none.");
        };
        let programs = count(self.programs, "program");
        writeln!(
            f,
            "\nInline Python: scantpy would take {} of {programs} ({}).",
            self.accepted,
            percent(share)
        )?;
        for (level, programs) in self
            .levels
            .iter()
            .enumerate()
            .filter(|(_, programs)| **programs > 0)
        {
            writeln!(f, "{programs:>7}  at level {level}")?;
        }
        if self.need_another_root > 0 {
            writeln!(
                f,
                "{:>7}  of these only in a root that holds the paths that they name",
                self.need_another_root
            )?;
        }
        let blockers = self.blockers.iter();
        list_blockers(f, blockers.map(|it| (it.programs, &*it.message)))
    }
}
