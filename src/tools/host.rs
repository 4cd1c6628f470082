//! [`Tool`]: a host's own tool, and how it becomes a [`Native`] like scantpy's.

use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::native::expected;
use super::{Arg, Context, Native};
use crate::base::{ErrorClass, Reply, ToolError, Value};
use crate::kit::{Access, Effect, KitError, KitErrorKind, Origin, Reach, Signature, Type};
use crate::workspace::{Workspace, WritePath};

/// A tool that a harness carries out in Rust. Add it with [`crate::Kit::with_tool`].
///
/// scantpy grades it by what its [`Signature`] declares. What it writes through its [`Context`] joins
/// the run: it is in the diff, and lands with the program's writes or not at all. Anything else that it
/// changes makes it an [`crate::Effect::Write`]: the grade lists it under `external`, and a dry run is
/// denied at its call, unless the tool is [deferred](Signature::deferred).
///
/// It is called on the thread that runs the program, with no lock held, so it may itself run programs.
///
/// ```
/// use scantpy::{Context, Effect, ErrorClass, Kit, Program, Signature, Tool, ToolError, Type, Value};
///
/// struct Shout;
///
/// impl Tool for Shout {
///     fn signature(&self) -> Signature {
///         Signature::new("shout", "Puts a file in capitals.")
///             .param("path", Type::Path)
///             .effect(Effect::Pure)
///             .reads("path")
///             .writes("path")
///     }
///
///     fn call_with(&self, cx: &mut Context, args: Vec<Value>) -> Result<Value, ToolError> {
///         let path = args[0].as_str().unwrap_or_default();
///         let text = cx.read_text(path)?;
///         if text.is_empty() {
///             return Err(ToolError::new(ErrorClass::ValueError, format!("{path} is empty")));
///         }
///         cx.write_text(path, &text.to_uppercase())?;
///         Ok(Value::None)
///     }
/// }
///
/// let root = tempfile::tempdir()?;
/// let kit = Kit::load("edit", root.path())?.with_tool(Shout)?;
/// let program = Program::new(&kit, "write_file('a.txt', 'hi')\nshout('a.txt')");
/// assert_eq!(program.grade().writes, ["a.txt"]);
/// assert!(program.run().diff.contains("+HI"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Tool: Send + Sync {
    /// Its name, parameters, effects and documentation.
    ///
    /// A [`Type::Path`] that it declares nothing about counts as read, unless the tool is pure and
    /// touches no file, and as written too if its effect is to write. For a name that the scope has no
    /// say over, use [`Type::Str`].
    fn signature(&self) -> Signature;

    /// Carries out one call. There is an argument of the declared type for each parameter, in order,
    /// and the paths among them are within the scope. If it fails, its writes through `cx` are dropped.
    fn call_with(&self, cx: &mut Context, args: Vec<Value>) -> Result<Value, ToolError> {
        let _ = cx;
        self.call(args).map_err(|error| match error.downcast() {
            Ok(typed) => *typed,
            Err(other) => ToolError::new(ErrorClass::RuntimeError, other.to_string()),
        })
    }

    /// Checks a [deferred](Signature::deferred) call's arguments when it is queued, so that a wrong one
    /// raises in the program, and not after the commit.
    fn admit(&self, args: &[Value]) -> Result<(), ToolError> {
        let _ = args;
        Ok(())
    }

    /// Stands in for [`Tool::call_with`] in a tool that needs no context. Any error but a
    /// [`ToolError`] reaches the program as a `RuntimeError`.
    fn call(&self, args: Vec<Value>) -> Result<Value, Box<dyn Error>> {
        let _ = args;
        let why = format!(
            "the tool {} does not implement `call_with`",
            self.signature().name()
        );
        Err(ToolError::new(ErrorClass::NotImplementedError, why).into())
    }
}

impl Native {
    /// Checks a host's declaration, and joins it to its code.
    pub fn of_host(tool: impl Tool + 'static) -> Result<Self, KitError> {
        let signature = completed(tool.signature())?;
        let tool = Arc::new((tool, signature.name().to_owned()));
        let twin = Arc::clone(&tool);
        let admit = move |args: &[Value]| guarded(&twin.1, || twin.0.admit(args));
        let run = move |cx: &mut Context, args: Vec<Arg>| {
            let args = args.into_iter().map(|arg| arg.value).collect();
            let ended = cx.workspace.batch(|workspace| {
                let cx = &mut Context {
                    workspace,
                    state: cx.state,
                    budget: cx.budget,
                    can_write: cx.can_write,
                };
                match guarded(&tool.1, || tool.0.call_with(cx, args)) {
                    well @ (Ok(_) | Err(ToolError::Finish(_))) => Ok(well),
                    Err(error) => Err(error),
                }
            });
            ended.flatten().map(Reply::Value)
        };
        Ok(Self {
            signature,
            run: Box::new(run),
            admit: Some(Box::new(admit)),
        })
    }
}

fn guarded<T>(name: &str, call: impl FnOnce() -> Result<T, ToolError>) -> Result<T, ToolError> {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|_| {
        let why = format!("the tool {name} panicked");
        Err(ToolError::new(ErrorClass::RuntimeError, why))
    })
}

fn completed(mut signature: Signature) -> Result<Signature, KitError> {
    signature.origin = Origin::Host;
    if signature.is_deferred {
        signature = signature.effect(Effect::Write);
    }
    let mut names =
        std::iter::once(signature.name()).chain(signature.params.iter().map(|param| &*param.name));
    if let Some(bad) = names.find(|name| !crate::syntax::is_usable_name(name)) {
        return Err(KitError::unwritable_name(bad));
    }
    for (index, param) in signature.params.iter().enumerate() {
        if param.kind == Type::Path && signature.position(&param.name) != Some(index) {
            let why = format!(
                "the tool {} has two parameters `{}`; rename one",
                signature.name, param.name
            );
            return Err(KitErrorKind::Name.because(why));
        }
    }
    for param in signature.touches.iter().map(|touch| &touch.param) {
        if !matches!(
            signature.kind_of(param),
            Some(Type::Path | Type::Str | Type::List)
        ) {
            return Err(KitErrorKind::Invalid.because(format!(
                "the tool {} reads or writes `{param}`, so give it such a parameter, of the type Path or List",
                signature.name
            )));
        }
    }
    let is_declared = |name: &str| signature.touches.iter().any(|touch| touch.param == name);
    let undeclared: Vec<_> = (signature.params.iter())
        .filter(|param| param.kind == Type::Path && !is_declared(&param.name))
        .map(|param| param.name.clone())
        .collect();
    for param in undeclared {
        if signature.d > 0 {
            signature = signature.touches(Access::Read, param.clone(), Reach::Entry);
        }
        if signature.is_external {
            signature = signature.touches(Access::Write, param, Reach::Entry);
        }
    }
    Ok(signature)
}

/// Checks the paths in a call of a host's tool, which may open them without its [`Context`].
/// Returns those that it may change in that way.
pub fn admit_paths(
    workspace: &mut Workspace,
    signature: &Signature,
    args: &[Arg],
) -> Result<Vec<WritePath>, ToolError> {
    let mut written = Vec::new();
    for touch in &signature.touches {
        let is_list = signature.kind_of(&touch.param) == Some(Type::List);
        let paths = match signature
            .position(&touch.param)
            .map(|index| &args[index].value)
        {
            Some(Value::List(paths)) => &paths[..],
            Some(Value::None) if touch.reach == Reach::Subtree && !is_list => &[".".into()],
            None | Some(Value::None) => &[],
            Some(path) => std::slice::from_ref(path),
        };
        for path in paths {
            let path = path.as_str().ok_or_else(|| expected("a path", path))?;
            let admit = |workspace: &mut Workspace| match (touch.access, touch.reach) {
                _ if path.is_empty() => Ok(None),
                // The context checks each file that is written below.
                (Access::Write, Reach::Subtree) if !signature.is_external => Ok(None),
                (Access::Write, _) => workspace.writable(path).map(Some),
                (Access::Read, Reach::File) => workspace.readable(path).map(|_| None),
                (Access::Read, _) => workspace.stat(path, true).map(|_| None),
            };
            admit(workspace)?;
            // A link that the program has deleted or replaced is still on the disk, and leads on.
            match workspace.without_pending(admit) {
                Ok(path) => written.extend(path),
                Err(ToolError::Raise(_)) => {}
                Err(denial) => return Err(denial),
            }
        }
    }
    Ok(written)
}
