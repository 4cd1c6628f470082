//! [`Kind`]: each class of node in CPython 3.13's `ast`, and its [`Shape`].

use std::sync::LazyLock;

/// A class of nodes: its name, its base and its fields.
pub struct Shape {
    pub kind: Kind,
    pub name: &'static str,
    pub base: Option<Kind>,
    pub fields: Vec<(&'static str, Arity)>,
    /// Whether its nodes have a place in the source.
    pub is_placed: bool,
}

/// How many values a field holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arity {
    One,
    /// One or `None`: `?` in the table.
    Optional,
    /// A list: `*` in the table.
    Many,
}

/// The table is one text, parsed at its first use, since pointers would be relocated at each start.
/// A line that starts with `<` names a base, and those after it are its subclasses.
macro_rules! kinds {
    ($($base:ident $fields:literal { $($kind:ident $own:literal)* })*) => {
        #[allow(non_camel_case_types, reason = "CPython's names, where `expr` is not `Expr`")]
        #[allow(dead_code, reason = "the parser does not make every class")]
        #[allow(clippy::upper_case_acronyms, reason = "CPython's names")]
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum Kind { AST, $($base, $($kind,)*)* }

        const ALL: &[Kind] = &[Kind::AST, $(Kind::$base, $(Kind::$kind,)*)*];
        const TABLE: &str = concat!(
            "AST\n",
            $("<", stringify!($base), " ", $fields, "\n", $(stringify!($kind), " ", $own, "\n",)*)*
        );
    };
}

// `@` marks the bases whose nodes have a place.
kinds! {
    r#mod "" {
        Module "body* type_ignores*"
        Interactive "body*"
        Expression "body"
        FunctionType "argtypes* returns"
    }
    stmt "@" {
        FunctionDef "name args body* decorator_list* returns? type_comment? type_params*"
        AsyncFunctionDef "name args body* decorator_list* returns? type_comment? type_params*"
        ClassDef "name bases* keywords* body* decorator_list* type_params*"
        Return "value?"
        Delete "targets*"
        Assign "targets* value type_comment?"
        TypeAlias "name type_params* value"
        AugAssign "target op value"
        AnnAssign "target annotation value? simple"
        For "target iter body* orelse* type_comment?"
        AsyncFor "target iter body* orelse* type_comment?"
        While "test body* orelse*"
        If "test body* orelse*"
        With "items* body* type_comment?"
        AsyncWith "items* body* type_comment?"
        Match "subject cases*"
        Raise "exc? cause?"
        Try "body* handlers* orelse* finalbody*"
        TryStar "body* handlers* orelse* finalbody*"
        Assert "test msg?"
        Import "names*"
        ImportFrom "module? names* level?"
        Global "names*"
        Nonlocal "names*"
        Expr "value"
        Pass "" Break "" Continue ""
    }
    expr "@" {
        BoolOp "op values*"
        NamedExpr "target value"
        BinOp "left op right"
        UnaryOp "op operand"
        Lambda "args body"
        IfExp "test body orelse"
        Dict "keys* values*"
        Set "elts*"
        ListComp "elt generators*"
        SetComp "elt generators*"
        DictComp "key value generators*"
        GeneratorExp "elt generators*"
        Await "value"
        Yield "value?"
        YieldFrom "value"
        Compare "left ops* comparators*"
        Call "func args* keywords*"
        FormattedValue "value conversion format_spec?"
        JoinedStr "values*"
        Constant "value kind?"
        Attribute "value attr ctx"
        Subscript "value slice ctx"
        Starred "value ctx"
        Name "id ctx"
        List "elts* ctx"
        Tuple "elts* ctx"
        Slice "lower? upper? step?"
    }
    expr_context "" { Load "" Store "" Del "" }
    boolop "" { And "" Or "" }
    operator "" {
        Add "" Sub "" Mult "" MatMult "" Div "" Mod "" Pow ""
        LShift "" RShift "" BitOr "" BitXor "" BitAnd "" FloorDiv ""
    }
    unaryop "" { Invert "" Not "" UAdd "" USub "" }
    cmpop "" { Eq "" NotEq "" Lt "" LtE "" Gt "" GtE "" Is "" IsNot "" In "" NotIn "" }
    comprehension "target iter ifs* is_async" {}
    excepthandler "@" { ExceptHandler "type? name? body*" }
    arguments "posonlyargs* args* vararg? kwonlyargs* kw_defaults* kwarg? defaults*" {}
    arg "@ arg annotation? type_comment?" {}
    keyword "@ arg? value" {}
    alias "@ name asname?" {}
    withitem "context_expr optional_vars?" {}
    match_case "pattern guard? body*" {}
    pattern "@" {
        MatchValue "value"
        MatchSingleton "value"
        MatchSequence "patterns*"
        MatchMapping "keys* patterns* rest?"
        MatchClass "cls patterns* kwd_attrs* kwd_patterns*"
        MatchStar "name?"
        MatchAs "pattern? name?"
        MatchOr "patterns*"
    }
    type_ignore "" { TypeIgnore "lineno tag" }
    type_param "@" {
        TypeVar "name bound? default_value?"
        ParamSpec "name default_value?"
        TypeVarTuple "name default_value?"
    }
}

static SHAPES: LazyLock<Vec<Shape>> = LazyLock::new(|| {
    let (mut group, mut is_placed) = (None, false);
    let shape = |(line, &kind): (&'static str, &Kind)| {
        let mut base = group;
        if line.starts_with('<') {
            (base, group, is_placed) = (Some(Kind::AST), Some(kind), line.contains('@'));
        }
        let mut words = line.split(['<', '@', ' ']).filter(|word| !word.is_empty());
        Shape {
            kind,
            name: words.next().unwrap_or_default().trim_start_matches("r#"),
            base,
            fields: words.map(field).collect(),
            is_placed,
        }
    };
    TABLE.lines().zip(ALL).map(shape).collect()
});

fn field(word: &str) -> (&str, Arity) {
    match word.split_at(word.len() - 1) {
        (name, "?") => (name, Arity::Optional),
        (name, "*") => (name, Arity::Many),
        _ => (word, Arity::One),
    }
}

impl Kind {
    pub const COUNT: usize = ALL.len();

    pub fn shape(self) -> &'static Shape {
        &SHAPES[self as usize]
    }

    /// The class that `ast` has under this name.
    pub fn named(name: &str) -> Option<Kind> {
        let shape = SHAPES.iter().find(|shape| shape.name == name)?;
        Some(shape.kind)
    }
}
