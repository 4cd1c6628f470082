//! [`Address`], a URL in its parts: `scheme://netloc/path;params?query#fragment`.

use std::net::{Ipv4Addr, Ipv6Addr};

use crate::runtime::modules::unicodedata::Normalization;
use crate::runtime::prelude::*;
use crate::runtime::types::text::charge_characters;

/// The schemes under which one URL can be relative to another. Each also has a host.
const RELATIVE: &str = "file ftp gopher http https imap mms nntp prospero rtsp rtsps rtspu sftp \
    shttp svn svn+ssh wais ws wss";
/// The other schemes that have a host.
const HOSTED: &str = "git git+ssh itms-services nfs rsync snews telnet";
/// The schemes in which `;` starts parameters.
const WITH_PARAMS: &str =
    "ftp hdl http https imap mms prospero rtsp rtsps rtspu sftp shttp sip sips tel";

/// Whether a list has the scheme. No scheme at all counts as in every list.
fn lists(schemes: &str, scheme: &str) -> bool {
    scheme.is_empty() || schemes.split(' ').any(|listed| listed == scheme)
}

/// What stands before the first `mark`, and after it if there is one.
pub fn cut(text: &str, mark: char) -> (&str, Option<&str>) {
    match text.split_once(mark) {
        Some((before, after)) => (before, Some(after)),
        None => (text, None),
    }
}

#[derive(Default)]
pub struct Address {
    pub scheme: String,
    pub netloc: String,
    pub path: String,
    pub params: String,
    pub query: String,
    pub fragment: String,
}

impl Address {
    /// Reads a URL, leaving any parameters in its path.
    pub fn split(url: &str, default_scheme: &str, has_fragments: bool) -> Result<Address> {
        charge_characters(url.len() + default_scheme.len())?;
        meter::reserve(3 * (url.len() + default_scheme.len()))?;
        let is_blank = |it: char| it <= ' ';
        let [url, default_scheme] = [
            url.trim_start_matches(is_blank),
            default_scheme.trim_matches(is_blank),
        ]
        .map(|text| text.replace(['\t', '\r', '\n'], ""));
        let is_scheme = |name: &str| {
            name.starts_with(|it: char| it.is_ascii_alphabetic())
                && (name.chars()).all(|it| it.is_ascii_alphanumeric() || "+-.".contains(it))
        };
        let (scheme, rest) = match url.split_once(':') {
            Some((name, rest)) if is_scheme(name) => (name.to_ascii_lowercase(), rest),
            _ => (default_scheme, &*url),
        };
        let (netloc, rest) = match rest.strip_prefix("//") {
            Some(rest) => rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len())),
            None => ("", rest),
        };
        check_brackets(netloc)?;
        check_lookalikes(netloc)?;
        let (rest, fragment) = if has_fragments {
            cut(rest, '#')
        } else {
            (rest, None)
        };
        let (path, query) = cut(rest, '?');
        Ok(Address {
            scheme,
            netloc: netloc.into(),
            path: path.into(),
            params: String::new(),
            query: query.unwrap_or_default().into(),
            fragment: fragment.unwrap_or_default().into(),
        })
    }

    /// Reads a URL, with the parameters of its path's last name.
    pub fn parse(url: &str, default_scheme: &str, has_fragments: bool) -> Result<Address> {
        let mut it = Address::split(url, default_scheme, has_fragments)?;
        let name = it.path.rfind('/').unwrap_or(0);
        if lists(WITH_PARAMS, &it.scheme)
            && let Some(mark) = it.path[name..].find(';')
        {
            it.params = it.path.split_off(name + mark + 1);
            it.path.pop();
        }
        Ok(it)
    }

    /// The URL. An empty part is left out with its punctuation.
    pub fn spell(&self) -> Result<Str> {
        let mark = |mark, part: &str| if part.is_empty() { "" } else { mark };
        let is_rooted =
            self.path.starts_with('/') || self.path.is_empty() && self.params.is_empty();
        let expects_host = !self.scheme.is_empty()
            && (lists(RELATIVE, &self.scheme) || lists(HOSTED, &self.scheme));
        let has_slashes =
            !self.netloc.is_empty() || self.path.starts_with("//") || expects_host && is_rooted;
        Str::concat(&[
            &self.scheme,
            mark(":", &self.scheme),
            if has_slashes { "//" } else { "" },
            &self.netloc,
            if has_slashes && !is_rooted { "/" } else { "" },
            &self.path,
            mark(";", &self.params),
            &self.params,
            mark("?", &self.query),
            &self.query,
            mark("#", &self.fragment),
            &self.fragment,
        ])
    }

    /// Where a link in the page at this address leads.
    pub fn follow(self, link: &Str, has_fragments: bool) -> Result<Str> {
        let mut target = Address::parse(link, &self.scheme, has_fragments)?;
        if target.scheme != self.scheme || !lists(RELATIVE, &self.scheme) {
            return Ok(link.clone());
        }
        if target.netloc.is_empty() {
            target.netloc = self.netloc;
            if target.path.is_empty() && target.params.is_empty() {
                (target.path, target.params) = (self.path, self.params);
                if target.query.is_empty() {
                    target.query = self.query;
                }
            } else {
                target.path = resolve(&self.path, &target.path)?;
            }
        }
        target.spell()
    }
}

/// `path` as seen from the folder of `base`, with `.` and `..` worked out. From `/a/b/c`, `../d//e` is
/// `/a/d/e`: a relative path loses its empty names too.
fn resolve(base: &str, path: &str) -> Result<String> {
    meter::reserve_values(2 * (base.len() + path.len()))?;
    let is_relative = !path.starts_with('/');
    let folder = base.rsplit_once('/').map(|(folder, _)| folder);
    let folder = folder.or(base.is_empty().then_some(""));
    let folder = folder.filter(|_| is_relative).into_iter();
    let names = folder.chain([path]).flat_map(|part| part.split('/'));
    let mut names = names.enumerate().peekable();
    let mut kept = Vec::new();
    while let Some((position, name)) = names.next() {
        let is_last = names.peek().is_none();
        match name {
            "." | ".." => {
                kept.truncate(kept.len().saturating_sub(name.len() - 1));
                kept.extend(is_last.then_some(""));
            }
            "" if is_relative && position > 0 && !is_last => {}
            _ => kept.push(name),
        }
    }
    Ok(Some(kept.join("/"))
        .filter(|path| !path.is_empty())
        .unwrap_or_else(|| "/".into()))
}

/// The parts of a netloc: `user:password@host:port`.
pub struct Authority<'a> {
    pub user: Option<&'a str>,
    pub password: Option<&'a str>,
    pub host: &'a str,
    pub port: Option<&'a str>,
    /// Whether a host in brackets has anything but a port around it.
    has_stray_text: bool,
}

impl Authority<'_> {
    pub fn of(netloc: &str) -> Authority<'_> {
        let (login, place) = match netloc.rsplit_once('@') {
            Some((login, place)) => (Some(cut(login, ':')), place),
            None => (None, netloc),
        };
        let ((host, port), has_stray_text) = match place.split_once('[') {
            Some((before, bracketed)) => {
                let (host, after) = cut(bracketed, ']');
                let (between, port) = cut(after.unwrap_or_default(), ':');
                ((host, port), !before.is_empty() || !between.is_empty())
            }
            None => (cut(place, ':'), false),
        };
        Authority {
            user: login.map(|(user, _)| user),
            password: login.and_then(|(_, password)| password),
            host,
            port: port.filter(|port| !port.is_empty()),
            has_stray_text,
        }
    }
}

/// Brackets must hold an IPv6 address, or one of a later version.
fn check_brackets(netloc: &str) -> Result<()> {
    if !netloc.contains(['[', ']']) {
        return Ok(());
    }
    let Authority {
        host,
        has_stray_text,
        ..
    } = Authority::of(netloc);
    let is_later = |name: &str| {
        name.split_once('.').is_some_and(|(version, address)| {
            let is_number = !version.is_empty() && version.chars().all(|it| it.is_ascii_hexdigit());
            is_number && !address.is_empty()
        })
    };
    let (address, zone) = cut(host, '%');
    let has_good_zone = zone.is_none_or(|zone| !zone.is_empty() && !zone.contains('%'));
    Err(Error::value_error(match host.strip_prefix(['v', 'V']) {
        _ if has_stray_text || netloc.contains('[') != netloc.contains(']') => {
            "Invalid IPv6 URL".into()
        }
        Some(name) if is_later(name) => return Ok(()),
        Some(_) => "IPvFuture address is invalid".into(),
        None if has_good_zone && address.parse::<Ipv6Addr>().is_ok() => return Ok(()),
        None if host.parse::<Ipv4Addr>().is_ok() => "An IPv4 address cannot be in brackets".into(),
        None => {
            let shown = Value::from(host).repr()?;
            format!("{shown} does not appear to be an IPv4 or IPv6 address")
        }
    }))
}

/// A character like `℀` would move the end of the host, once a resolver had turned it into `a/c`.
fn check_lookalikes(netloc: &str) -> Result<()> {
    let others: String = netloc.chars().filter(|it| !it.is_ascii()).collect();
    if (Normalization::Nfkc.apply(&others)?).contains(['/', '?', '#', '@', ':']) {
        return Err(Error::value_error(format!(
            "netloc '{netloc}' contains invalid characters under NFKC normalization"
        )));
    }
    Ok(())
}
