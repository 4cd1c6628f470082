//! `rename_symbol`: every name in a file's code that is spelt one way. It knows no scopes.

use std::ops::Range;

use tree_sitter::Node;
use unicode_ident::{is_xid_continue, is_xid_start};

use super::file::{CodeFile, CodeText, Splice, lines};
use super::nodes::{Preorder, is_comment, text_of};
use super::{Language, c_text};
use crate::base::{Budget, ToolError, one_line};
use crate::tools::{Context, Result};

const SCRIPT_KEYWORDS: &str = "await break case catch class const continue debugger default delete do else enum \
    export extends false finally for function if implements import in instanceof interface let new null package \
    private protected public return static super switch this throw true try typeof var void while with yield";
const RUST_KEYWORDS: &str = "_ abstract as async await become box break const continue crate do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self \
    Self static struct super trait true try type typeof unsafe unsized use virtual where while yield";
const GO_KEYWORDS: &str = "break case chan const continue default defer else fallthrough for func go goto if \
    import interface map package range return select struct switch type var";
const JAVA_KEYWORDS: &str = "_ abstract assert boolean break byte case catch char class const continue default do \
    double else enum extends false final finally float for goto if implements import instanceof int interface long \
    native new null package private protected public return short static strictfp super switch synchronized this \
    throw throws transient true try void volatile while";
const C_KEYWORDS: &str = "_Alignas _Alignof _Atomic _Bool _Complex _Generic _Noreturn _Static_assert _Thread_local \
    auto break case char const continue default do double else enum extern float for goto if inline int long \
    register restrict return short signed sizeof static struct switch typedef union unsigned void volatile while";

fn is_keyword(word: &str, language: Language) -> bool {
    let keywords = match language {
        Language::Python => return crate::syntax::is_keyword(word),
        Language::JavaScript | Language::TypeScript | Language::Tsx => SCRIPT_KEYWORDS,
        Language::Rust => RUST_KEYWORDS,
        Language::Go => GO_KEYWORDS,
        Language::Java => JAVA_KEYWORDS,
        Language::C => C_KEYWORDS,
    };
    keywords.split(' ').any(|keyword| keyword == word)
}

fn is_name(word: &str, language: Language) -> bool {
    let prefix = match language {
        Language::Rust => "r#",
        _ if language.is_script() => "#",
        _ => "",
    };
    let has_dollar = language.is_script() || matches!(language, Language::Java | Language::C);
    let is_extra = |c| c == '_' || c == '$' && has_dollar;
    let mut letters = word.strip_prefix(prefix).unwrap_or(word).chars();
    letters
        .next()
        .is_some_and(|c| is_xid_start(c) || is_extra(c))
        && letters.all(|c| is_xid_continue(c) || is_extra(c))
}

fn bad_name(message: String) -> ToolError {
    ToolError::value(message).with_code("bad-name")
}

pub fn rename_symbol(
    cx: &mut Context,
    path: String,
    old: String,
    new: String,
    language: Option<Language>,
) -> Result<usize> {
    let (target, source) = (cx.workspace.writable(&path)?, cx.workspace.readable(&path)?);
    let code = CodeText::read(cx, &source, language)?;
    let language = code.language;
    if let Some(word) = [&old, &new]
        .into_iter()
        .find(|word| !is_name(word, language))
    {
        return Err(bad_name(format!(
            "'{}' is not a name in {}\ngive one identifier, like `total` for `Cart.total`; replace_code rewrites more",
            one_line(&word[..word.floor_char_boundary(80)]),
            language.name()
        )));
    }
    let keyword = || {
        bad_name(format!(
            "'{new}' is a keyword in {}\nchoose another name",
            language.name()
        ))
    };
    if is_keyword(&new, language) && !language.is_script() {
        return Err(keyword());
    }
    let old = old.strip_prefix("r#").unwrap_or(&old);
    if !code.text.contains(old) {
        return Ok(0);
    }
    let (places, code) = if language == Language::C {
        (Places::in_c(&code.text, [old, &new], cx.budget)?, code)
    } else {
        let CodeFile { code, tree } = code.parsed(cx)?;
        let places = Places::find(tree.root_node(), &code.text, [old, &new], language);
        (places, code)
    };
    let name = &code.name;
    if is_keyword(&new, language) && places.has_variable {
        return Err(keyword());
    } else if places.has_component && is_html_tag(&new) {
        return Err(bad_name(format!(
            "{name} has a component <{old}>, and <{new}> would be a tag of HTML\nchoose a name that starts with a capital"
        )));
    }
    let count = places.ranges.len();
    (cx.budget).fits(count.saturating_mul(size_of::<Splice>() + new.len()) as u64)?;
    let splices = Vec::from_iter(places.ranges.into_iter().map(|range| (range, new.clone())));
    code.write(cx, &target, &splices)?;
    if let Some(line) = places.taken_at.filter(|_| count > 0) {
        cx.warn(format!(
            "{name} had a `{new}` already, at line {line}; rename_symbol knows no scopes, so check that the two do not clash"
        ));
    }
    if !places.in_strings.is_empty() {
        cx.warn(format!(
            "{name} still names `{old}` in a string, at {}; rename_symbol changes no string, so use edit_file there",
            lines(&places.in_strings)
        ));
    }
    Ok(count)
}

#[derive(Default)]
struct Places {
    ranges: Vec<Range<usize>>,
    /// Whether one of them is no mere property, which in JavaScript may be spelt like a keyword.
    has_variable: bool,
    /// Whether one of them is a tag of JSX.
    has_component: bool,
    /// The first line that has the new name.
    taken_at: Option<usize>,
    /// The lines of strings that the language itself reads the old name in.
    in_strings: Vec<usize>,
}

impl Places {
    fn in_c(text: &str, [old, new]: [&str; 2], budget: &Budget) -> Result<Self> {
        let mut places = Self::default();
        for token in c_text::tokens(text) {
            budget.charge_steps(1)?;
            let word = &text[token.clone()];
            // The `L` of `L"wide"` is a part of the string.
            let is_prefix = matches!(word, "L" | "u" | "U" | "u8")
                && text[token.end..].starts_with(['"', '\'']);
            if word == old && !is_prefix && !is_keyword(word, Language::C) {
                budget.fits((size_of::<Splice>() * places.ranges.len()) as u64)?;
                places.ranges.push(token);
            } else if word == new && places.taken_at.is_none() {
                places.taken_at = Some(1 + text[..token.start].matches('\n').count());
            }
        }
        Ok(places)
    }

    fn find(root: Node, text: &str, [old, new]: [&str; 2], language: Language) -> Self {
        let (mut places, mut nodes) = (Self::default(), Preorder::new(root));
        let formatted = [
            format!("{{{old}}}"),
            format!("{{{old}:"),
            format!("{old}$}}"),
        ];
        let (mut exports_end, mut macro_end) = (0, 0);
        while let Some(node) = nodes.next() {
            let (own, line) = (text_of(node, text), node.start_position().row + 1);
            let parent = nodes.parent().unwrap_or(node);
            match node.kind() {
                _ if is_comment(node) => nodes.skip_children(),
                "expression_statement" if own.starts_with("__all__") => {
                    exports_end = node.end_byte()
                }
                "token_tree" => macro_end = macro_end.max(node.end_byte()),
                "string_content" => {
                    let is_exported = node.start_byte() < exports_end && own == old;
                    let is_formatted = node.start_byte() < macro_end && {
                        let unescaped = own.replace("{{", "");
                        formatted.iter().any(|field| unescaped.contains(field))
                    };
                    places
                        .in_strings
                        .extend((is_exported || is_formatted).then_some(line));
                }
                _ if node.child_count() > 0 => {}
                kind if own.strip_prefix("r#").unwrap_or(own) == old
                    && is_symbol(node, parent, text, language) =>
                {
                    places.ranges.push(node.byte_range());
                    places.has_component |= is_tag(node, parent);
                    places.has_variable |= kind != "property_identifier";
                }
                _ if own == new && is_symbol(node, parent, text, language) => {
                    places.taken_at.get_or_insert(line);
                }
                _ => {}
            }
        }
        places
    }
}

/// Whether a leaf that is spelt like a name is one.
fn is_symbol(leaf: Node, parent: Node, text: &str, language: Language) -> bool {
    let (own, kind) = (text_of(leaf, text), leaf.kind());
    // The grammars take some names for keywords.
    let only_looks_reserved = match language {
        // `type(x).y = 1` and `print >> f`.
        Language::Python => match parent.kind() {
            "type_alias_statement" => text[leaf.end_byte()..].starts_with('('),
            other => other == "print_statement" && kind == "print",
        },
        Language::Go => matches!(kind, "iota" | "nil" | "true" | "false"),
        // `str` or `default` in a macro's arguments. Older code has `gen` as a name.
        Language::Rust => {
            parent.kind().starts_with("token_")
                && kind != "fragment_specifier"
                && (own == "gen" || !is_keyword(own, language))
        }
        _ => false,
    };
    let is_identifier = leaf.is_named() && (kind.contains("identifier") || kind == "label_name");
    is_identifier && !(is_tag(leaf, parent) && is_html_tag(own)) || only_looks_reserved
}

fn is_tag(leaf: Node, parent: Node) -> bool {
    leaf.kind() == "identifier"
        && parent.kind().starts_with("jsx_")
        && parent.kind().ends_with("_element")
}

/// `<label>` is HTML's, whatever variables there are.
fn is_html_tag(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_lowercase())
}
