//! Which words of a command are a program, or choose one.
//!
//! In `uv run --with x python tools/gen.py a.json`, `uv run` launches `python`, which launches the
//! script. So the first six words are the [`head`], and no parameter may stand among them. In
//! `uv run python -c TEXT` the launched program is an argument, and there is no head.

use super::step::listed;

/// Commands that take a program's text, or another command, and that no pattern tells apart by it.
const TAKERS: &str = "\
    awk gawk mawk nawk sed gsed sd ed ex vi vim nvim emacs m4 bc dc expect jq gojq jaq yq xq dasel mlr ast-grep sg \
    perl lua luajit rscript r julia tclsh osascript pwsh powershell cmd fish csh tcsh ksh ash nu java jshell \
    groovy scala kotlin clojure bb elixir iex erl ghci runghc racket guile sbcl octave gnuplot irb ipython pypy \
    tsx ts-node zx nodejs timeit pdb code runpy cprofile profile trace \
    sqlite psql pgcli mysql mariadb duckdb mongo mongosh redis-cli clickhouse sqlcmd sqlplus cqlsh \
    env xargs find gfind parallel ssh eval exec command sudo su doas runuser time timeout gtimeout nice nohup watch \
    stdbuf setsid flock chroot unshare nsenter taskset ionice chrt script tmux screen busybox toybox bwrap firejail \
    strace ltrace valgrind gdb lldb perf hyperfine entr watchexec nodemon concurrently cross-env dotenv direnv \
    xvfb-run nix nix-shell rlwrap unbuffer caffeinate faketime wine wasmtime wasmer";
/// Commands that run a script, with the letters of the options that give its text instead.
const INTERPRETERS: [(&str, &str); 8] = [
    ("python", "c"),
    ("node", "ep"),
    ("ruby", "e"),
    ("php", "rBRE"),
    ("bash", "c"),
    ("sh", "c"),
    ("dash", "c"),
    ("zsh", "c"),
];
/// What runs the program that its next operand names, set apart by commas.
const RUNNERS: &str = "npx,pnpx,bunx,uvx,uv run,uv tool run,pipx run,poetry run,pipenv run,pdm run,hatch run,pixi run,\
    conda run,npm exec,npm x,pnpm exec,pnpm dlx,yarn exec,yarn dlx,bun x,bundle exec,composer exec,mise exec,mise x,\
    coverage run,go run,deno run,bun run";
/// The options of interpreters and runners that are known to take no value.
const SWITCHES: &str = "-- -B -m -q -u -y --active --all-extras --all-groups --all-packages --dev --frozen --isolated \
    --locked --no-dev --no-install --no-project --no-sync --offline --quiet --yes";
/// The names of options that take a program, whatever the command.
const OPTIONS: &str = "call checkpoint-action cmd command eval exec execdir execute expr expression node-options \
    pdbcls receive-pack rsh script script-shell sql to-command toolexec upload-pack use-compress-program vettool";
/// Options and subcommands that take a program, after one of these words.
const OWN_WORDS: [(&str, &str); 14] = [
    (
        "git",
        "-c --config-env --exec-path --extcmd bisect difftool filter-branch foreach",
    ),
    ("make gmake", "-E"),
    ("cargo", "--config"),
    ("cmake", "-E -P"),
    ("npx npm pnpm", "-c --shell-mode"),
    ("just", "-c --shell"),
    ("rake", "-e -E -p"),
    ("rails", "runner r"),
    ("manage.py django-admin flask", "shell dbshell"),
    ("artisan", "tinker"),
    ("deno", "eval repl"),
    ("bun", "-e -p --print"),
    ("tox", "exec"),
    ("rustup", "run"),
];
/// Commands whose operands choose tests.
const TEST_RUNNERS: &str = "pytest,unittest,go test,cargo test,cargo nextest run,jest,vitest,mocha,rspec,phpunit,ctest,\
    dotnet test,npm test,npm run test,pnpm test,yarn test,bun test,deno test,node --test,mix test,rails test,bazel test";

/// A program's name without its folder or version: `/usr/bin/python3.12` and `tsx@4` are `python` and `tsx`.
fn bare_name(word: &str) -> String {
    let file = word.rsplit('/').next().unwrap_or(word).to_ascii_lowercase();
    let file = file.split('@').next().unwrap_or_default();
    let file = file.strip_suffix(".exe").unwrap_or(file);
    match listed(TAKERS, file) {
        true => file.to_owned(),
        false => (file.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')).to_owned(),
    }
}

fn code_letters(name: &str) -> Option<&'static str> {
    let row = INTERPRETERS.iter().find(|row| row.0 == name);
    row.map(|row| row.1)
}

/// Whether the word names a command that can be given a program.
pub fn takes_a_program(word: &str) -> bool {
    let name = bare_name(word);
    listed(TAKERS, &name)
        || code_letters(&name).is_some()
        || RUNNERS.split(',').any(|it| it == name)
}

/// A pattern without the runners at its start: `uv run python -m pytest` is `pytest`.
pub fn launched(pattern: &str) -> &str {
    let strip = |runner| pattern.strip_prefix(runner)?.strip_prefix(' ');
    let rest = RUNNERS.split(',').chain(["python -m"]).find_map(strip);
    rest.map_or(pattern, launched)
}

/// Whether the pattern runs the tests that its operands name.
pub fn is_test_runner(pattern: &str) -> bool {
    TEST_RUNNERS.split(',').any(|it| it == launched(pattern))
}

/// How many of the first words say which program runs. The error is what takes a program as its argument.
pub fn head(words: &[&str]) -> Result<usize, String> {
    if let Some(taker) = taking_word(words) {
        return Err(taker);
    }
    let mut at = 0;
    while let Some(word) = words.get(at) {
        let name = bare_name(word);
        let letters = code_letters(&name);
        let last = match (letters, runner_end(words, at, &name)) {
            // `go run ./cmd/script` names a folder.
            _ if listed(TAKERS, &name)
                && (at == 0 || words[at - 1] != "run" || !word.starts_with("./")) =>
            {
                return Err(name);
            }
            _ if name == "node" && words.get(at + 1) == Some(&"--test") => return Ok(at + 2),
            (Some(_), _) => at,
            (None, Some(end)) => end,
            (None, None) => break,
        };
        let launcher = || words[at..=last].join(" ");
        let next = operand(words, last + 1).ok_or_else(launcher)?;
        let gives_text = |word: &&&str| {
            **word == "-" || **word == "--print" || has_letter(word, letters.unwrap_or_default())
        };
        if let Some(option) = words[at + 1..next].iter().find(gives_text) {
            return Err(format!("{name} {option}"));
        }
        at = next;
    }
    Ok(at + 1)
}

/// Whether a word after the head chooses code to run: a makefile, or a variable like `SHELL=`.
pub fn chooses_code(words: &[&str], at: usize) -> bool {
    let name = words[at].split_once('=').map(|(name, _)| name);
    let is_variable = |name: &str| name == "SHELL" || listed(OPTIONS, &name.to_ascii_lowercase());
    let is_makefile = |option: &str| listed("-f --file --makefile --justfile", option);
    name.is_some_and(is_variable)
        || listed("make gmake just", &bare_name(words[0]))
            && is_makefile(name.unwrap_or(words[at - 1]))
}

/// The last word of the runner that starts at `at`. Options may stand between its words.
fn runner_end(words: &[&str], at: usize, name: &str) -> Option<usize> {
    let end_of = |runner: &str| {
        let mut parts = runner.split(' ');
        parts.next().filter(|first| *first == name)?;
        parts.try_fold(at, |last, part| {
            let reach = operand(words, last + 1).map_or(words.len(), |next| next + 1);
            (last + 1..reach).find(|&index| words[index] == part)
        })
    };
    RUNNERS.split(',').find_map(end_of)
}

/// The first word from `start` on that cannot be an option's value. If each may be one, it is the last.
fn operand(words: &[&str], start: usize) -> Option<usize> {
    let operands = || (start..words.len()).filter(|&at| !words[at].starts_with('-'));
    let is_sure = |&at: &usize| {
        let before = words[at - 1];
        !before.starts_with('-') || before.contains('=') || listed(SWITCHES, before)
    };
    operands().find(is_sure).or_else(|| operands().next_back())
}

/// Whether a word like `-lc` holds one of these letters.
fn has_letter(word: &str, letters: &str) -> bool {
    let cluster = word.strip_prefix('-').unwrap_or_default();
    let mut options = cluster.chars().take_while(char::is_ascii_alphabetic);
    // Python's `-Wonce` and `-mcompileall` are each one option, with its value.
    !cluster.starts_with(['W', 'X', 'm']) && options.any(|letter| letters.contains(letter))
}

/// An option or a subcommand that takes a program, after the word that it belongs to.
fn taking_word(words: &[&str]) -> Option<String> {
    let mut own = Vec::new();
    for word in words {
        let name = word.split('=').next().unwrap_or(word);
        if name.starts_with('-') && listed(OPTIONS, name.trim_start_matches('-')) {
            return Some(format!("{} {name}", words[0]));
        }
        let is_it = |known: &str| match known.strip_prefix('-') {
            Some(letter) if letter.len() == 1 => name.starts_with(known),
            _ => known == name,
        };
        let owner = own
            .iter()
            .find(|(_, list): &&(String, &str)| list.split(' ').any(is_it));
        if let Some((owner, _)) = owner {
            return Some(format!("{owner} {name}"));
        }
        let command = bare_name(word);
        if let Some(row) = OWN_WORDS.iter().find(|row| listed(row.0, &command)) {
            own.push((command, row.1));
        } else if own.last().is_some_and(|(owner, _)| owner == "npx") && !word.starts_with('-') {
            // What follows belongs to the program that it starts.
            own.pop();
        }
    }
    None
}
