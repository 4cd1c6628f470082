//! [`Connection`]: the client's side of MCP, one request at a time. It needs three methods and no
//! async runtime, so the library has it without the `cli` feature.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::{Map, Value as Json, json};

use super::fault::Fault;
use super::launch::Launch;
use super::process::Process;
use crate::base::{Budget, Value};
use crate::kit::Listing;

/// A server answers with the version that it speaks, and these methods are the same in each.
const PROTOCOL: &str = "2025-06-18";

const NO_SUCH_METHOD: i32 = -32601;

/// About what one item of JSON weighs, parsed and then as a program's value.
const ITEM_WEIGHT: u64 = 128;

/// The most characters of a server's junk that an error shows, and the most names of its tools.
const SHOWN: usize = 200;

/// How many lines of banner or log may come before an answer. Other clients pass over them too.
const STRAY_LINES: usize = 1000;

type Object = Map<String, Json>;

pub struct Connection {
    process: Process,
    timeout: Duration,
    /// When the start or the call began that is waited for.
    since: Instant,
    last_id: u64,
    /// Names of the tools that the server has and the kit does not offer.
    pub others: BTreeSet<String>,
}

#[derive(Serialize)]
struct Request<T> {
    jsonrpc: &'static str,
    id: u64,
    method: &'static str,
    params: T,
}

impl Connection {
    /// Starts a server, and gives what it lists of the tools that the kit offers.
    pub fn open(
        launch: &Launch,
        budget: &Budget,
    ) -> Result<(Self, BTreeMap<String, Listing>), Fault> {
        let command = launch.command()?;
        let program = command.get_program().display().to_string();
        let mut connection = Self {
            process: Process::start(command).map_err(|why| Fault::Unstarted(program, why))?,
            timeout: launch.server.timeout,
            since: Instant::now(),
            last_id: 0,
            others: BTreeSet::new(),
        };
        let client = json!({"name": "scantpy", "version": env!("CARGO_PKG_VERSION")});
        let hello = json!({"protocolVersion": PROTOCOL, "capabilities": {}, "clientInfo": client});
        connection.request("initialize", hello, budget)?;
        connection.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;

        let (mut listed, mut place) = (BTreeMap::new(), json!({}));
        loop {
            let page = Json::Object(connection.request("tools/list", place, budget)?);
            for tool in page["tools"]
                .as_array()
                .ok_or_else(|| junk(page.to_string().as_bytes()))?
            {
                let name = tool["name"].as_str().unwrap_or_default();
                if launch
                    .server
                    .offers
                    .iter()
                    .any(|offer| offer.remote == name)
                {
                    let listing =
                        Listing::of(tool).ok_or_else(|| junk(tool.to_string().as_bytes()))?;
                    listed.insert(name.to_owned(), listing);
                } else if connection.others.len() < SHOWN && name.len() < SHOWN {
                    connection.others.insert(name.to_owned());
                }
            }
            match page["nextCursor"]
                .as_str()
                .filter(|cursor| !cursor.is_empty())
            {
                Some(cursor) => place = json!({"cursor": cursor}),
                None => return Ok((connection, listed)),
            }
        }
    }

    pub fn call(
        &mut self,
        name: &str,
        arguments: BTreeMap<String, Value>,
        budget: &Budget,
    ) -> Result<Object, Fault> {
        /// A detour through [`Json`] would round a large integer.
        #[derive(Serialize)]
        struct Call<'a> {
            name: &'a str,
            arguments: BTreeMap<String, Value>,
        }
        self.since = Instant::now();
        self.request("tools/call", Call { name, arguments }, budget)
    }

    fn request(
        &mut self,
        method: &'static str,
        params: impl Serialize,
        budget: &Budget,
    ) -> Result<Object, Fault> {
        self.last_id += 1;
        let request = Request {
            jsonrpc: "2.0",
            id: self.last_id,
            method,
            params,
        };
        let answer = self.send(&request).and_then(|()| self.answer(budget));
        if answer.as_ref().is_err_and(Fault::is_fatal) {
            self.process.kill();
        }
        answer
    }

    fn send(&self, message: &impl Serialize) -> Result<(), Fault> {
        let mut line = serde_json::to_vec(message).unwrap_or_default();
        line.push(b'\n');
        self.process.send(line)
    }

    /// Waits for the answer to the last request, and deals with what comes before it.
    fn answer(&mut self, budget: &Budget) -> Result<Object, Fault> {
        let mut strays = 0;
        loop {
            budget.check()?;
            if self.since.elapsed() > self.timeout {
                return Err(Fault::Silent(self.timeout, self.process.last_words()));
            }
            let Some(line) = self
                .process
                .receive()?
                .filter(|line| !line.trim_ascii().is_empty())
            else {
                continue;
            };
            budget
                .fits(2 * line.len() as u64 + ITEM_WEIGHT * bytecount::count(&line, b',') as u64)?;
            let mut message: Object = serde_json::from_slice(&line).unwrap_or_default();
            let is_stray = !message.contains_key("id")
                && memchr::memmem::find(&line, b"\"jsonrpc\"").is_none();
            if is_stray && strays < STRAY_LINES {
                strays += 1;
                self.process.log(&line);
                continue;
            }
            let mut take = |key| message.remove(key).filter(|value| !value.is_null());
            match (take("method"), take("id"), take("result"), take("error")) {
                (Some(_), None, ..) => {}
                (Some(method), Some(id), ..) if method == "ping" => {
                    self.send(&json!({"jsonrpc": "2.0", "id": id, "result": {}}))?;
                }
                (Some(_), Some(id), ..) => {
                    let error =
                        json!({"code": NO_SUCH_METHOD, "message": "scantpy takes no requests"});
                    self.send(&json!({"jsonrpc": "2.0", "id": id, "error": error}))?;
                }
                (None, Some(id), Some(Json::Object(result)), None) if id == self.last_id => {
                    return Ok(result);
                }
                // A server that could not read the request does not know its number.
                (None, id, None, Some(error))
                    if id.as_ref().is_none_or(|id| *id == self.last_id) =>
                {
                    let message = error["message"]
                        .as_str()
                        .map_or_else(|| error.to_string(), str::to_owned);
                    return Err(Fault::Refused(message));
                }
                _ => return Err(junk(&line)),
            }
        }
    }
}

fn junk(line: &[u8]) -> Fault {
    Fault::Junk(
        String::from_utf8_lossy(line.trim_ascii())
            .chars()
            .take(SHOWN)
            .collect(),
    )
}
