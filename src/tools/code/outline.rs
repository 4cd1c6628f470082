//! `outline`: the functions and types that a file defines, and which nodes those are in each language.

use tree_sitter::Node;

use super::file::{BYTES_PER_STEP, CodeFile, CodeText};
use super::lead::{Lead, LeadReader, LeadStep};
use super::nodes::{Preorder, children, extent, text_of};
use super::{Language, OUTLINE_FIELDS};
use crate::base::{Budget, Value};
use crate::tools::{Context, Result};
use crate::workspace::ReadPath;

/// What a definition takes in memory, besides its name.
const ENTRY_BYTES: usize = 512;

/// A declaration in C of what is defined elsewhere.
pub const PROTOTYPE: &str = "prototype";

/// What only lends its name to the definitions in it, such as an `impl`.
const SCOPE: &str = "impl";
const OBJECT: &str = "object";

/// One entry of an outline.
pub struct Defined<'t> {
    pub kind: &'static str,
    pub name: String,
    pub node: Node<'t>,
    pub lead: Lead,
    /// Whether it stands in the body of a class, where other syntax holds.
    pub is_member: bool,
}

impl Defined<'_> {
    pub fn end_line(&self, text: &str) -> usize {
        let beyond = text.get(extent(self.node, text).end..self.node.end_byte());
        self.node.end_position().row + 1 - beyond.map_or(0, |it| it.matches('\n').count())
    }
}

pub fn outline(cx: &mut Context, path: ReadPath, language: Option<Language>) -> Result<Value> {
    let file = CodeText::read(cx, &path, language)?.parsed(cx)?;
    let record = |it: Defined| {
        let end_line = it.end_line(&file.code.text);
        let values: [Value; 4] = [
            it.kind.into(),
            it.name.into(),
            it.lead.line.into(),
            end_line.into(),
        ];
        Value::record(OUTLINE_FIELDS.into_iter().zip(values))
    };
    let all = definitions(&file, cx.budget)?;
    Ok(Value::List(all.into_iter().map(record).collect()))
}

pub fn definitions<'t>(file: &'t CodeFile, budget: &Budget) -> Result<Vec<Defined<'t>>> {
    let (text, language) = (&*file.code.text, file.code.language);
    let (mut all, mut size) = (Vec::<Defined>::new(), 0);
    // The definitions around the walk's place, and how many of `all` have been given their lead.
    let (mut around, mut led) = (Vec::<usize>::new(), 0);
    let (mut nodes, mut leads) = (Preorder::new(file.tree.root_node()), LeadReader::default());
    while let Some(node) = nodes.next() {
        match leads.read(node, text) {
            LeadStep::Taken => nodes.skip_children(),
            LeadStep::Ended(lead) => {
                all[led..].iter_mut().for_each(|it| it.lead = lead);
                led = all.len();
            }
            LeadStep::Inner => {
                let parent = nodes.parent().unwrap_or(node);
                let Some((kind, name)) = defined_by(node, parent, text, language) else {
                    continue;
                };
                while (around.pop_if(|it| all[*it].node.end_byte() <= node.start_byte())).is_some()
                {
                }
                let outer = around
                    .last()
                    .map(|it| &all[*it])
                    .filter(|_| language != Language::C);
                let is_in_type =
                    outer.is_some_and(|it| matches!(it.kind, "class" | "trait" | SCOPE));
                let name = outer.map_or(String::new(), |it| format!("{}.", it.name)) + &name;
                size += ENTRY_BYTES + name.len();
                budget.fits(size as u64)?;
                budget.charge_steps((name.len() / BYTES_PER_STEP) as u64)?;
                around.push(all.len());
                all.push(Defined {
                    kind: if kind == "function" && is_in_type {
                        "method"
                    } else {
                        kind
                    },
                    name,
                    node,
                    lead: Lead::default(),
                    is_member: match language {
                        Language::Java => parent.kind() != "program",
                        _ => language.is_script() && kind == "method" && node.kind() != "pair",
                    },
                });
            }
        }
    }
    all.truncate(led);
    all.retain(|it| !matches!(it.kind, SCOPE | OBJECT));
    Ok(all)
}

/// The kind and the name of what a node defines.
fn defined_by(
    node: Node,
    parent: Node,
    text: &str,
    language: Language,
) -> Option<(&'static str, String)> {
    if !node.is_named() {
        return None;
    }
    let (kind, name) = match language {
        Language::Python => match node.kind() {
            "function_definition" => named("function", node),
            "class_definition" => named("class", node),
            _ => None,
        },
        Language::JavaScript | Language::TypeScript | Language::Tsx => in_script(node, parent),
        Language::Rust => in_rust(node),
        Language::Go => in_go(node, parent),
        Language::Java => in_java(node),
        Language::C => in_c(node, parent, text),
    }?;
    let name = text_of(name, text).trim_matches(['"', '\'']);
    let receiver = node
        .child_by_field_name("receiver")
        .and_then(|receiver| Preorder::new(receiver).find(|it| it.kind() == "type_identifier"));
    let owner = receiver.map_or(String::new(), |it| format!("{}.", text_of(it, text)));
    Some((kind, owner + name))
}

/// A kind, and the node that is the name.
type KindAndName<'t> = Option<(&'static str, Node<'t>)>;

fn named<'t>(kind: &'static str, node: Node<'t>) -> KindAndName<'t> {
    Some((kind, node.child_by_field_name("name")?))
}

/// The one thing that a declaration declares. It then stands for the whole, with its `const` or `type`.
fn sole(declaration: Node<'_>) -> Option<Node<'_>> {
    (declaration.named_child_count() == 1).then(|| declaration.named_child(0))?
}

fn in_script<'t>(node: Node<'t>, parent: Node<'t>) -> KindAndName<'t> {
    let bound = |node: Node<'t>, name: &str, value: &str, function: &'static str| {
        let kind = match node.child_by_field_name(value)?.kind() {
            "arrow_function" | "function_expression" | "generator_function" => function,
            "class" => "class",
            "object" => OBJECT,
            _ => return None,
        };
        let name = node.child_by_field_name(name)?;
        (!name.kind().ends_with("_pattern")).then_some((kind, name))
    };
    match node.kind() {
        "function_declaration" | "generator_function_declaration" | "function_signature" => {
            named("function", node)
        }
        "class_declaration" | "abstract_class_declaration" => named("class", node),
        "method_definition" | "method_signature" | "abstract_method_signature" => {
            named("method", node)
        }
        "interface_declaration" => named("interface", node),
        "enum_declaration" => named("enum", node),
        "type_alias_declaration" => named("type", node),
        "internal_module" | "module" => named("module", node),
        "lexical_declaration" | "variable_declaration" => {
            bound(sole(node)?, "name", "value", "function")
        }
        "variable_declarator" if sole(parent).is_none() => bound(node, "name", "value", "function"),
        "field_definition" => bound(node, "property", "value", "method"),
        "public_field_definition" => bound(node, "name", "value", "method"),
        "pair" => bound(node, "key", "value", "method"),
        "assignment_expression" => bound(node, "left", "right", "function"),
        // What `export default` gives no name is called `default`.
        "arrow_function" | "function_expression" | "class"
            if parent.kind() == "export_statement" =>
        {
            let default = children(parent)
                .into_iter()
                .find(|it| it.kind() == "default")?;
            Some((
                if node.kind() == "class" {
                    "class"
                } else {
                    "function"
                },
                default,
            ))
        }
        _ => None,
    }
}

fn in_rust(node: Node<'_>) -> KindAndName<'_> {
    let kind = match node.kind() {
        "function_item" | "function_signature_item" => "function",
        "struct_item" => "struct",
        "enum_item" => "enum",
        "union_item" => "union",
        "trait_item" => "trait",
        "type_item" => "type",
        "mod_item" => "module",
        "macro_definition" => "macro",
        "impl_item" => {
            // `&'a shop::Cart<T>` is `Cart`.
            let mut name = node;
            while let Some(inner) = name
                .child_by_field_name("type")
                .or(name.child_by_field_name("name"))
            {
                name = inner;
            }
            return Some((SCOPE, name));
        }
        _ => return None,
    };
    named(kind, node)
}

fn in_go<'t>(node: Node<'t>, parent: Node<'t>) -> KindAndName<'t> {
    let is_group = |declaration: Node| declaration.child(1).is_some_and(|it| it.kind() == "(");
    let spec = match node.kind() {
        "function_declaration" => return named("function", node),
        "method_declaration" | "method_elem" => return named("method", node),
        "type_declaration" if !is_group(node) => node.named_child(0)?,
        "type_spec" | "type_alias" if is_group(parent) => node,
        _ => return None,
    };
    let kind = match spec.child_by_field_name("type")?.kind() {
        "struct_type" => "struct",
        "interface_type" => "interface",
        _ => "type",
    };
    named(kind, spec)
}

fn in_java(node: Node<'_>) -> KindAndName<'_> {
    let kind = match node.kind() {
        "class_declaration" | "record_declaration" => "class",
        "interface_declaration" | "annotation_type_declaration" => "interface",
        "enum_declaration" => "enum",
        "method_declaration" | "constructor_declaration" | "compact_constructor_declaration" => {
            "method"
        }
        _ => return None,
    };
    named(kind, node)
}

fn in_c<'t>(node: Node<'t>, parent: Node<'t>, text: &str) -> KindAndName<'t> {
    let kind = match node.kind() {
        "function_definition" => {
            // Among statements, a macro's `likely(x) {` reads as a function `x` with no parameters.
            let (name, around) = declared(node)?;
            let is_macro =
                parent.kind().ends_with("_statement") && around.kind() != "function_declarator";
            return (!is_macro).then_some(("function", name));
        }
        "declaration" => {
            let (name, around) = declared(node)?;
            let is_sole = node
                .children_by_field_name("declarator", &mut node.walk())
                .count()
                == 1;
            return (is_sole && around.kind() == "function_declarator")
                .then_some((PROTOTYPE, name));
        }
        "type_definition" => {
            // `typedef struct cart cart;` only announces the struct.
            let (name, given) = (declared(node)?.0, node.child_by_field_name("type")?);
            let tag = given
                .child_by_field_name("name")
                .map(|tag| text_of(tag, text));
            let announces =
                tag == Some(text_of(name, text)) && given.child_by_field_name("body").is_none();
            return Some((if announces { PROTOTYPE } else { "type" }, name));
        }
        "preproc_function_def" => return named("macro", node),
        "struct_specifier" => "struct",
        "union_specifier" => "union",
        "enum_specifier" => "enum",
        _ => return None,
    };
    node.child_by_field_name("body")?;
    let (_, tag) = named(kind, node)?;
    let is_listed = parent.kind() == "type_definition"
        && declared(parent).is_some_and(|(name, _)| text_of(name, text) == text_of(tag, text));
    (!is_listed).then_some((kind, tag))
}

/// The name in a C declaration, and the declarator around it: in `int *f(void)`, `f` and `f(void)`.
fn declared(declaration: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let (mut name, mut around) = (declaration.child_by_field_name("declarator")?, declaration);
    while name.kind().ends_with("declarator") {
        name = match name.child_by_field_name("declarator") {
            Some(inner) => {
                around = name;
                inner
            }
            None => name.named_child(0)?,
        };
    }
    Some((name, around))
}
