//! `replace_definition`: new text for one entry of an outline.

use super::Language;
use super::block::{
    count_lines, dedented, ends_line, level, line_start, margin, margin_at, push_shifted,
    relevelled, shielded, tidied, unshielded, with_own_lines,
};
use super::file::{CodeFile, CodeText, Splice, tree_of};
use super::lead::{Lead, LeadReader, LeadStep};
use super::nodes::{Preorder, ends_in_line_comment, extent, is_comment, text_of};
use super::outline::{Defined, PROTOTYPE, definitions};
use crate::base::{Budget, ToolError, one_line, suggest};
use crate::tools::{Context, Result};

/// How many candidates an error lists.
const LISTED: usize = 20;

pub fn replace_definition(
    cx: &mut Context,
    path: String,
    name: String,
    text: String,
    language: Option<Language>,
) -> Result<bool> {
    let (target, source) = (cx.workspace.writable(&path)?, cx.workspace.readable(&path)?);
    let file = CodeText::read(cx, &source, language)?.parsed(cx)?;
    let (code, all) = (&file.code, definitions(&file, cx.budget)?);
    let chosen = choose(&all, &name, code)?;
    if chosen.node.has_error()
        || code.language == Language::C && follows_a_stray(chosen, &code.text)
    {
        return Err(ToolError::value(format!(
            "a part of `{}` in {} was not understood, so it is not sure where it starts and ends\nuse edit_file",
            one_line(&chosen.name),
            code.name
        ))
        .with_code("not-parsed"));
    }
    let old = shielded(&code.text, &file.tree, code.language);
    let end = extent(chosen.node, &code.text).end;
    let splice = match tidied(&text) {
        text if text.is_empty() => removal(&old, chosen.lead.comment, end),
        text => {
            let new = NewCode::new(&text, chosen, &old, code.language, cx.budget)?;
            new.fitted(&old, chosen.lead, end, cx.budget)?
        }
    };
    code.write(cx, &target, &[splice])?;
    Ok(true)
}

/// Whether words that were not understood stand right before it, as the macros of `API INLINE int f()` do.
fn follows_a_stray(chosen: &Defined, text: &str) -> bool {
    chosen.node.prev_sibling().is_some_and(|before| {
        before.has_error()
            && !before.kind().starts_with("preproc")
            && !text_of(before, text).ends_with([';', '}'])
    })
}

/// The definition that `Cart.total` or `Cart.total:12` means.
fn choose<'a, 't>(all: &'a [Defined<'t>], asked: &str, code: &CodeText) -> Result<&'a Defined<'t>> {
    let (name, line) = (asked.rsplit_once(':'))
        .and_then(|(name, line)| Some((name, Some(line.parse::<usize>().ok()?))))
        .unwrap_or((asked, None));
    let namesakes = Vec::from_iter(all.iter().filter(|it| it.name == name));
    let mut meant = namesakes.clone();
    match line {
        Some(line) => meant.retain(|it| (it.lead.line..=it.end_line(&code.text)).contains(&line)),
        None if meant.iter().any(|it| it.kind != PROTOTYPE) => {
            meant.retain(|it| it.kind != PROTOTYPE)
        }
        None => {}
    }
    let list = |names: Vec<String>| {
        let more = if names.len() > LISTED { ", ..." } else { "" };
        format!(
            "choose from: {}{more}",
            names[..names.len().min(LISTED)].join(", ")
        )
    };
    let with_lines = || {
        list(Vec::from_iter(
            namesakes
                .iter()
                .map(|it| format!("{}:{}", it.name, it.lead.line)),
        ))
    };
    let (asked, file) = (
        one_line(&asked[..asked.floor_char_boundary(200)]),
        &code.name,
    );
    let hint = match meant[..] {
        [one] => return Ok(one),
        [_, _, ..] => {
            let message = format!(
                "{file} has {} definitions of `{asked}`\n{}",
                meant.len(),
                one_line(&with_lines())
            );
            return Err(ToolError::value(message).with_code("ambiguous-match"));
        }
        [] if !namesakes.is_empty() => with_lines(),
        [] => {
            let (wanted, names) = (last_part(name), all.iter().map(|it| &it.name));
            let alike = Vec::from_iter(names.clone().filter(|it| last_part(it) == wanted).cloned());
            match all.len() {
                _ if !alike.is_empty() => list(alike),
                1..=LISTED => list(names.cloned().collect()),
                _ => suggest::hint(name, names.map(String::as_str)),
            }
        }
    };
    let message = format!("{file} has no definition of `{asked}`\n{}", one_line(&hint));
    Err(ToolError::value(message).with_code("no-match"))
}

fn last_part(name: &str) -> &str {
    name.rsplit(['.', ':']).next().unwrap_or_default()
}

/// The least indentation of a Python definition's body, or of any other line but its first and its `):`.
fn body_depth(code: &[u8]) -> Option<usize> {
    (code.split(|byte| *byte == b'\n').skip(1))
        .filter(|line| !ends_line(line) && !line.trim_ascii_start().starts_with(b")"))
        .map(|line| margin(line).len())
        .min()
}

/// Takes a definition out, with its `;` or `,`, and with its lines if it has them to itself.
fn removal(old: &[u8], start: usize, mut end: usize) -> Splice {
    end += usize::from(matches!(old.get(end), Some(b';' | b',')));
    (with_own_lines(old, start..end), String::new())
}

/// The text that a program gave, shielded and without indentation.
struct NewCode {
    /// Other code before it, its comment, its decorators, its `export`, and the definition with the rest.
    parts: [Vec<u8>; 5],
    ends_in_comment: bool,
}

impl NewCode {
    fn new(
        text: &str,
        chosen: &Defined,
        old: &[u8],
        language: Language,
        budget: &Budget,
    ) -> Result<Self> {
        let (before, after) = if chosen.is_member {
            ("class C {\n", "\n}")
        } else {
            ("", "\n")
        };
        let file = format!("{before}{text}{after}");
        let tree = tree_of("the text", &file, language, budget)?;
        let (start, end) = (
            before.len() + margin(text.as_bytes()).len(),
            before.len() + text.len(),
        );
        let (mut nodes, mut reader) = (Preorder::new(tree.root_node()), LeadReader::default());
        let (mut lead, mut ends_in_comment) = (None, false);
        while let Some(node) = nodes.next() {
            if is_comment(node) && extent(node, &file).end == end {
                ends_in_comment = ends_in_line_comment(node, &file);
            }
            match reader.read(node, &file) {
                LeadStep::Taken => nodes.skip_children(),
                LeadStep::Ended(found) if (start..end).contains(&found.core) => {
                    lead = lead.or(Some(found))
                }
                _ => {}
            }
        }
        let code = shielded(&file, &tree, language);
        let parsed = CodeFile {
            code: CodeText::of(file.clone(), language),
            tree: tree.clone(),
        };
        let first = lead.map_or(start, |it| it.core);
        // The old decorators go to the one of the old name, and not to a helper that comes before it.
        let mut reached = 0;
        let namesake = (definitions(&parsed, budget)?.iter())
            .filter(|it| it.lead.core >= first)
            .filter(|it| {
                let is_outermost = it.node.start_byte() >= reached;
                reached = reached.max(it.node.end_byte());
                is_outermost
            })
            .find(|it| last_part(&it.name) == last_part(&chosen.name))
            .map(|it| it.lead);
        let [comment, decorators, export, core] =
            match (namesake.filter(|it| it.core > first), lead) {
                (Some(it), _) => [it.comment, it.decorators, it.export, it.core],
                (None, Some(it)) => [start, it.decorators, it.export, it.core],
                (None, None) => [start; 4],
            };
        // Text that was cut out of the file has lost only the indentation of its first line.
        let own = margin_at(old, chosen.lead.core);
        let is_cut_out = if line_start(&code, core) > start {
            margin_at(&code, core) == own
        } else if language == Language::Python {
            let depth = body_depth(&code[core..end]).filter(|it| *it > own.len());
            depth.is_some() && depth == body_depth(&old[chosen.lead.core..chosen.node.end_byte()])
        } else {
            let last_line = code[line_start(&code, end)..end].strip_prefix(own);
            last_line.is_some_and(|it| it.starts_with(b"}"))
        };
        let from = match margin(text.as_bytes()) {
            [] if is_cut_out => own,
            from => from,
        };
        let cuts = [start, comment, decorators, export, core, end].map(|at| at.clamp(start, end));
        let parts = std::array::from_fn(|part| {
            dedented(&[from, &code[cuts[part]..cuts[part + 1]]].concat())
        });
        Ok(Self {
            parts,
            ends_in_comment,
        })
    }

    /// The splice that puts it in the place of the definition that has this lead and this end.
    fn fitted(mut self, old: &[u8], lead: Lead, mut end: usize, budget: &Budget) -> Result<Splice> {
        let to = margin_at(old, lead.core);
        // Tabs become spaces, or spaces tabs, as the file has it.
        let replaced = dedented(&[to, &old[lead.core..end]].concat());
        let (theirs, ours) = (
            level(&self.parts[4]).map(<[u8]>::to_vec),
            level(&replaced).or_else(|| level(old)),
        );
        if let (Some(theirs), Some(ours)) = (theirs, ours)
            && theirs[0] != ours[0]
        {
            budget.fits(
                self.parts
                    .iter()
                    .map(|it| it.len() * ours.len())
                    .sum::<usize>() as u64,
            )?;
            self.parts = self.parts.map(|part| relevelled(&part, &theirs, ours));
        }
        let size = |part: &Vec<u8>| part.len() + count_lines(part) * to.len();
        budget.fits(2 * self.parts.iter().map(size).sum::<usize>() as u64)?;
        let mut out = Vec::new();
        for (new, kept) in self.parts.iter().zip(
            [None]
                .into_iter()
                .chain(lead.parts().map(Some))
                .chain([None]),
        ) {
            match kept.filter(|_| new.is_empty()) {
                Some(kept) => out.extend(&old[kept]),
                None => push_shifted(&mut out, new, b"", to),
            }
        }
        // Some grammars leave the `;` of a definition outside it.
        end += usize::from(matches!(out.last(), Some(b';' | b',')) && out.last() == old.get(end));
        if self.ends_in_comment && !ends_line(&old[end..]) {
            push_shifted(&mut out, b"\n", b"", to);
        }
        // What is kept is not written again, so its lines keep their own endings.
        let same = out
            .iter()
            .zip(&old[lead.comment..lead.core])
            .take_while(|(a, b)| a == b);
        let same = line_start(&out, same.count());
        Ok((lead.comment + same..end, unshielded(out.split_off(same))))
    }
}
