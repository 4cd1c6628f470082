//! The `ast` module. Every class of node is one Rust type, [`node::Node`], which a table in
//! `syntax::full` describes.

pub mod compile;
mod constants;
mod deprecated;
mod dump;
mod literal;
mod node;
mod parse;
mod places;
mod tree;
mod unparse;
mod visitor;
mod walk;

use crate::runtime::prelude::*;
use crate::syntax::full::Kind;

pub static MODULE: Module = Module {
    functions: natives! {
        "copy_location" => (places::copy_location)(new_node, old_node),
        "dump" => (dump::dump)(
            node, annotate_fields = true, include_attributes = false, *, indent = None, show_empty = false
        ),
        "fix_missing_locations" => (places::fix_missing_locations)(node),
        "get_docstring" => (literal::get_docstring)(vm, node, clean = true),
        "get_source_segment" => (places::get_source_segment)(vm, source, node, *, padded = false),
        "increment_lineno" => (places::increment_lineno)(vm, node, n = Value::Int(1)),
        "iter_child_nodes" => (walk::iter_child_nodes)(node),
        "iter_fields" => (walk::iter_fields)(node),
        "literal_eval" => (literal::literal_eval)(vm, node_or_string),
        "parse" => (parse::parse)(
            source, filename = "<unknown>".into(), mode = "exec", *,
            type_comments = false, feature_version = None, optimize = -1
        ),
        "unparse" => (unparse::unparse)(ast_obj),
        "walk" => (walk::walk)(node),
    },
    values: natives! { "PyCF_ONLY_AST" => (|| compile::ONLY_AST)() },
    types: &[&visitor::VISITOR, &visitor::TRANSFORMER],
    more: Some(class_named),
    ..Module::named("ast")
};

fn class_named(name: &str) -> Option<Value> {
    let class = Kind::named(name).map(node::class_of);
    class
        .or_else(|| deprecated::class_named(name))
        .map(Value::Type)
}
