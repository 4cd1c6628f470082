//! What each kind of node looks like, and how tightly it binds.

use super::super::node::Node;
use crate::runtime::prelude::*;
use crate::syntax::full::Kind;

/// A larger number binds more tightly.
pub type Binding = u8;

const WALRUS: Binding = 0;
pub const TUPLE: Binding = 1;
const YIELD: Binding = 2;
/// What most places take: `lambda`, `if` with `else`, and all that is tighter.
pub const TEST: Binding = 3;
pub const COMPARISON: Binding = 7;
pub const BIT_OR: Binding = 8;
pub const POWER: Binding = 15;
const AWAIT: Binding = 16;
const ATOM: Binding = 17;

pub fn binding_named(style: &str) -> Binding {
    match style {
        "tuple" => TUPLE,
        "yield" => YIELD,
        "or" => TEST + 1,
        "bits" => BIT_OR,
        "atom" => ATOM,
        _ => TEST,
    }
}

pub fn operator(op: &Value) -> Result<(&'static str, Binding)> {
    Ok(match Node::of(op)?.kind {
        Kind::Or => ("or", 4),
        Kind::And => ("and", 5),
        Kind::Not => ("not ", 6),
        Kind::Eq => ("==", COMPARISON),
        Kind::NotEq => ("!=", COMPARISON),
        Kind::Lt => ("<", COMPARISON),
        Kind::LtE => ("<=", COMPARISON),
        Kind::Gt => (">", COMPARISON),
        Kind::GtE => (">=", COMPARISON),
        Kind::Is => ("is", COMPARISON),
        Kind::IsNot => ("is not", COMPARISON),
        Kind::In => ("in", COMPARISON),
        Kind::NotIn => ("not in", COMPARISON),
        Kind::BitOr => ("|", BIT_OR),
        Kind::BitXor => ("^", 9),
        Kind::BitAnd => ("&", 10),
        Kind::LShift => ("<<", 11),
        Kind::RShift => (">>", 11),
        Kind::Add => ("+", 12),
        Kind::Sub => ("-", 12),
        Kind::Mult => ("*", 13),
        Kind::MatMult => ("@", 13),
        Kind::Div => ("/", 13),
        Kind::FloorDiv => ("//", 13),
        Kind::Mod => ("%", 13),
        Kind::Invert => ("~", 14),
        Kind::UAdd => ("+", 14),
        Kind::USub => ("-", 14),
        Kind::Pow => ("**", POWER),
        _ => return Err(Error::key_error(op.type_name())),
    })
}

/// `None` for what never needs brackets.
pub fn binding(node: &Node) -> Option<Binding> {
    let has = |name| node.get(name).is_some_and(|it| it.truth());
    Some(match node.kind {
        Kind::NamedExpr => WALRUS,
        Kind::Tuple if has("elts") => TUPLE,
        Kind::Yield | Kind::YieldFrom => YIELD,
        Kind::IfExp | Kind::Lambda => TEST,
        Kind::MatchAs if has("pattern") && has("name") => TEST,
        Kind::Compare => COMPARISON,
        Kind::MatchOr => BIT_OR,
        Kind::Await => AWAIT,
        Kind::BoolOp | Kind::BinOp | Kind::UnaryOp => operator(&node.get("op")?).ok()?.1,
        _ => return None,
    })
}

pub fn template(kind: Kind) -> Option<&'static str> {
    macro_rules! def {
        ($keyword:literal) => {
            concat!(
                "\r$decorator_list@decorators\n",
                $keyword,
                " $name`[$type_params]`($args)` -> $returns`:` # type: $type_comment`$body@suite"
            )
        };
    }
    macro_rules! headed {
        ($head:literal $(, $tail:literal)?) => {
            concat!("\n", $head, ":` # type: $type_comment`$body@block" $(, $tail)?)
        };
    }
    Some(match kind {
        Kind::Module => "$body@top",
        Kind::Interactive | Kind::Expression => "$body@tight",
        Kind::FunctionType => "($argtypes) -> $returns",
        Kind::FunctionDef => def!("def"),
        Kind::AsyncFunctionDef => def!("async def"),
        Kind::For => headed!("for $target@tuple in $iter", "`\nelse:$orelse@block`"),
        Kind::AsyncFor => headed!("async for $target@tuple in $iter", "`\nelse:$orelse@block`"),
        Kind::With => headed!("with $items"),
        Kind::AsyncWith => headed!("async with $items"),
        Kind::While => "\nwhile $test:$body@block`\nelse:$orelse@block`",
        Kind::Match => "\nmatch $subject:$cases@block",
        Kind::match_case => "\ncase $pattern` if $guard`:$body@block",
        Kind::Return => "\nreturn` $value`",
        Kind::Delete => "\ndel $targets",
        Kind::Assign => "\n`$targets@targets = `$value` # type: $type_comment`",
        Kind::AugAssign => "\n$target $op@symbol= $value",
        Kind::TypeAlias => "\ntype $name`[$type_params]` = $value",
        Kind::Assert => "\nassert $test`, $msg`",
        Kind::Import => "\nimport $names",
        Kind::Global => "\nglobal $names",
        Kind::Nonlocal => "\nnonlocal $names",
        Kind::Expr => "\n$value@yield",
        Kind::Pass => "\npass",
        Kind::Break => "\nbreak",
        Kind::Continue => "\ncontinue",
        Kind::NamedExpr => "$target@atom := $value@atom",
        Kind::IfExp => "$body@or if $test@or else $orelse",
        Kind::ListComp => "[$elt$generators@tight]",
        Kind::SetComp => "{$elt$generators@tight}",
        Kind::DictComp => "{$key: $value$generators@tight}",
        Kind::GeneratorExp => "($elt$generators@tight)",
        Kind::Await => "await` $value@atom`",
        Kind::Yield => "yield` $value@atom`",
        Kind::Starred => "*$value@bits",
        Kind::Name => "$id",
        Kind::List => "[$elts]",
        Kind::Slice => "`$lower`:`$upper``:$step`",
        Kind::arg => "$arg`: $annotation`",
        Kind::alias => "$name` as $asname`",
        Kind::withitem => "$context_expr` as $optional_vars`",
        Kind::MatchValue => "$value",
        Kind::MatchSequence => "[$patterns]",
        Kind::MatchOr => "$patterns@choices",
        Kind::TypeVar => "$name`: $bound`` = $default_value`",
        Kind::ParamSpec => "**$name` = $default_value`",
        Kind::TypeVarTuple => "*$name` = $default_value`",
        _ => return None,
    })
}
