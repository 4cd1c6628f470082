//! The MCP server, on standard input and output.
//!
//! A call comes in through [`transport`] and [`wire`]. [`client`] gathers what the host says about it,
//! and [`place`] makes of that the root and the scopes, which no argument can change. [`calls`] carries
//! it out, and [`answer`] bounds what comes back. [`catalog`] describes the tools, and [`tasks`] keeps
//! each conversation's mode.

mod answer;
mod arguments;
mod calls;
mod catalog;
mod checkout;
mod client;
mod direct;
mod place;
mod plans;
mod shears;
mod tasks;
mod transport;
mod wire;

use std::sync::{Arc, Mutex, PoisonError};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CustomRequest, CustomResult, ErrorCode,
    Implementation, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use self::calls::Call;
use self::catalog::{Action, Entry, Nature};
use self::client::{Client, Roots};
use self::place::Home;
use self::plans::Plans;
use self::tasks::Tasks;
use self::wire::Spoilt;
use crate::base::{Audience, Cancel, suggest};
use crate::engine::{Kit, RunError, Status};

/// What all requests share.
struct Shared {
    home: Home,
    entries: Vec<Entry>,
    /// Stands for the conversation where the host names none.
    own_id: String,
    /// The conversation that the hook last told of.
    noted: Mutex<Option<String>>,
    plans: Mutex<Plans>,
    tasks: Tasks,
    /// Hosts send calls side by side. Writers take turns in the order of their calls, so that two edits
    /// of a file do not conflict.
    baton: Arc<tokio::sync::Mutex<()>>,
}

struct Server(Arc<Shared>);

/// Why the server did not start, or stopped before the host let it go.
#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    /// A tool of the kit would hide one of the server's.
    #[error("the kit's tool `{0}` has the name of one of the server's own; rename it")]
    NameTaken(String),
    /// The system has no room for the event loop.
    #[error(transparent)]
    Start(#[from] std::io::Error),
    /// The host's first message is not the protocol's.
    #[error(transparent)]
    Handshake(Box<ServerInitializeError>),
    /// The task that serves has failed.
    #[error(transparent)]
    Crash(#[from] tokio::task::JoinError),
}

/// Serves until the host closes standard input.
pub fn serve(kit: Kit) -> Result<(), ServeError> {
    let kit = kit.for_audience(Audience::Mcp);
    let started = jiff::Timestamp::now().as_nanosecond();
    let shared = Arc::new(Shared {
        entries: catalog::entries(&catalog::offered(&kit))?,
        tasks: Tasks::new(kit.clone()),
        home: Home::new(kit),
        own_id: format!("mcp-{}-{started:x}", std::process::id()),
        noted: Mutex::default(),
        plans: Mutex::default(),
        baton: Arc::default(),
    });
    let server = Server(Arc::clone(&shared));
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()?;
    let (stdio, writer) = transport::Stdio::start()?;
    let served = runtime.block_on(async {
        match server.serve(stdio).await {
            Ok(running) => Ok(running.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(ServeError::Handshake(error.into())),
        }
    });
    drop(runtime);
    shared.tasks.end();
    let _ = writer.join();
    served
}

impl Shared {
    fn entry(&self, name: &str) -> Result<&Entry, ErrorData> {
        let found = self.entries.iter().find(|entry| entry.tool.name == name);
        found.ok_or_else(|| {
            let kit = catalog::offered(&self.home.kit);
            let in_whole_kit = || {
                let whole = catalog::entries(&kit.clone().without_mode());
                whole.is_ok_and(|all| all.iter().any(|entry| entry.tool.name == name))
            };
            let found = kit.signatures().iter().find(|tool| tool.answers_to(name));
            let hint = match (found, kit.mode()) {
                (_, Some(mode)) if in_whole_kit() => format!("the mode `{mode}` takes it away"),
                (Some(tool), _) => format!("call {tool} in a program, through run_program"),
                (None, _) => {
                    suggest::hint(name, self.entries.iter().map(|entry| &*entry.tool.name))
                }
            };
            ErrorData::invalid_params(format!("there is no tool `{name}`; {hint}"), None)
        })
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("scantpy", env!("CARGO_PKG_VERSION")))
            .with_instructions(catalog::instructions(&self.0.home.kit))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let (kit, host) = (catalog::offered(&self.0.home.kit), client::host(&context));
        let tools = self.0.entries.iter().map(|entry| entry.listed(&kit, host));
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (entry, home) = (self.0.entry(&request.name)?, &self.0.home);
        let action = entry.action;
        let spoilt = (context.extensions.get::<Spoilt>().cloned())
            .or_else(|| arguments::spoilt(request.arguments.as_ref()?, &entry.tool.input_schema));
        if let Some(Spoilt(name)) = spoilt {
            let why = format!(
                "`{name}` holds half of a surrogate pair, as when an emoji is cut, or bytes that are \
                 not UTF-8; send the whole character, or leave it out"
            );
            return Ok(answer::refusal(action, RunError::new(Status::Usage, why)).into());
        }
        let roots = match home.needs_roots(client::host(&context)) {
            true => match Roots::ask(&request, &context).await {
                Ok(roots) => roots,
                Err(question) => return Ok((*question).into()),
            },
            false => Roots::Unasked,
        };
        let client = {
            let mut noted = self.0.noted.lock().unwrap_or_else(PoisonError::into_inner);
            Client::of(&request.name, &context, roots, &home.started_in, &mut noted)
        };
        let mut arguments = request.arguments.unwrap_or_default();
        arguments::tidy(&mut arguments, &entry.tool.input_schema);
        let baton = match entry.nature != Nature::Reads || action == Action::Log {
            true => Some(Arc::clone(&self.0.baton).lock_owned().await),
            false => None,
        };

        let guard = CancelOnDrop(Cancel::default());
        if context.ct.is_cancelled() {
            guard.0.cancel();
        }
        let (shared, cancel) = (Arc::clone(&self.0), guard.0.clone());
        let mut work = tokio::task::spawn_blocking(move || match shared.home.place(&client) {
            Ok(place) => Call {
                place,
                conversation: client.conversation.unwrap_or(shared.own_id.clone()),
                turn: client.turn,
                cancel,
                plans: &shared.plans,
                tasks: &shared.tasks,
                seen: None,
                baton,
            }
            .carry_out(&request.name, action, arguments),
            Err(why) => answer::refusal(action, why.into()),
        });
        let done = tokio::select! {
            done = &mut work => done,
            () = context.ct.cancelled() => {
                drop(guard);
                work.await
            }
        };
        done.map(Into::into)
            .map_err(|why| ErrorData::internal_error(why.to_string(), None))
    }

    /// rmcp takes a known method with wrong parameters for an unknown one.
    async fn on_custom_request(
        &self,
        request: CustomRequest,
        _: RequestContext<RoleServer>,
    ) -> Result<CustomResult, ErrorData> {
        Err(match &*request.method {
            "tools/call" => ErrorData::invalid_params(
                "tools/call takes a string as `name`, and an object as `arguments`",
                None,
            ),
            _ => ErrorData::new(ErrorCode::METHOD_NOT_FOUND, request.method, None),
        })
    }
}

/// Stops a run when nobody waits for it any more.
struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
